<?php
// Stands in for `composer install`: Guzzle comes from the system's packages.
require 'GuzzleHttp/autoload.php';

spl_autoload_register(function (string $class) {
    $prefix = 'OpenAPI\\Client\\';
    if (str_starts_with($class, $prefix)) {
        require __DIR__ . '/../lib/' . strtr(substr($class, strlen($prefix)), '\\', '/') . '.php';
    }
});

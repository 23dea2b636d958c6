<?php
// Makes one call with the generated PHP client. GeneratedClientsIT describes the arguments and the output.
require __DIR__ . '/client/vendor/autoload.php';

use OpenAPI\Client\{Api\PublishingApi, ApiException, Configuration};
use OpenAPI\Client\Model\{Batch, BatchItem, Confirmation, Problem};

[, $url, $key, $call, $exchange, $queue] = $argv;
$api = new PublishingApi(config: (new Configuration())->setHost($url)->setAccessToken($key));

$order = ['note' => 'é <&> "☃"', 'amount' => 199.5, 'lines' => [1, ['gift' => true]], 'coupon' => null, 'extras' => new stdClass()];
$headers = ['tenant' => 'a&b=c +é%', 'retries' => 3, 'ratio' => 0.5, 'urgent' => true, 'tags' => ['a', 1]];
$events = [['id' => 'e-1', 'kind' => 'created', 'coupon' => null], ['id' => 2, 'kind' => 'paid']];
$batch = new Batch(['messages' => [
    new BatchItem([
        'exchange' => $exchange, 'routing_key' => 'created', 'message_id' => 'b-1',
        'json' => $order, 'headers' => $headers, 'persistent' => false,
    ]),
    new BatchItem(['queue' => $queue, 'message_id' => 'b-2', 'base64' => 'AP+A', 'content_type' => 'image/png']),
    new BatchItem(['queue' => $queue, 'message_id' => 'b-3', 'text' => 'héllo']),
]]);

function show(...$values)
{
    echo json_encode($values), "\n";
}

try {
    $answer = match ($call) {
        'message' => $api->publishToExchange(
            $exchange, routing_key: 'a b+é', idempotency_key: 'm-1', headers: json_encode($headers),
            priority: 0, ttl_ms: 315360000000, persistent: false, republish: false, body: $order),
        'no-options' => $api->publishToQueue($queue, body: $order),
        'bytes' => $api->publishToQueue($queue, body: "\x00\xff\x80", contentType: 'image/png'),
        'batch' => $api->publishBatch($batch),
        'batch-again' => $api->publishBatch($batch, republish: true),
        'events' => $api->publishEventsToExchange(
            $exchange, $events, message_id_from: '/id', routing_key_from: '/kind', headers: json_encode($headers)),
        'queue-events' => $api->publishEventsToQueue($queue, $events, message_id_from: '/id'),
    };
} catch (ApiException $failure) {
    $answer = $failure->getResponseObject() ?? throw $failure;
}

if ($answer instanceof Problem) {
    show($answer->getStatus(), $answer->getOutcome(), $answer->getRetryable(), $answer->getMessageId());
} elseif ($answer instanceof Confirmation) {
    show($answer->getOutcome(), $answer->getMessageId(), $answer->getDuplicate());
} else {
    show($answer->getOutcome());
}
foreach ($answer->getResults() ?? [] as $result) {
    show($result->getStatus(), $result->getOutcome(), $result->getMessageId(), $result->getDuplicate(), $result->getRetryable());
}

<?php
// A Symfony application with one message and its handler. PROJECT names a folder that has its messenger.yaml.

namespace App\Message {
    final class SendReceipt
    {
        public function __construct(public string $orderId)
        {
        }
    }
}

namespace App {
    use Symfony\Bundle\FrameworkBundle\Console\Application;
    use Symfony\Bundle\FrameworkBundle\FrameworkBundle;
    use Symfony\Component\Config\Loader\LoaderInterface;
    use Symfony\Component\DependencyInjection\ContainerBuilder;

    require 'Symfony/Bundle/FrameworkBundle/autoload.php';
    foreach (['Console', 'Messenger', 'Messenger/Bridge/Amqp', 'PropertyAccess', 'Serializer', 'Yaml'] as $component) {
        require_once "Symfony/Component/$component/autoload.php";
    }

    final class SendReceiptHandler
    {
        public function __invoke(Message\SendReceipt $message): void
        {
            echo "handled $message->orderId\n";
        }
    }

    final class Kernel extends \Symfony\Component\HttpKernel\Kernel
    {
        public function registerBundles(): iterable
        {
            return [new FrameworkBundle()];
        }

        public function getProjectDir(): string
        {
            return getenv('PROJECT');
        }

        public function registerContainerConfiguration(LoaderInterface $loader): void
        {
            $loader->load($this->getProjectDir() . '/messenger.yaml');
            $loader->load(function (ContainerBuilder $container) {
                $container->loadFromExtension('framework', ['serializer' => true, 'property_access' => true]);
                $container->register(SendReceiptHandler::class)->addTag('messenger.message_handler');
            });
        }
    }

    (new Application(new Kernel('prod', false)))->run();
}

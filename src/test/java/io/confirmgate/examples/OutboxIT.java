package io.confirmgate.examples;

import static io.confirmgate.examples.SqliteOutboxIT.sql;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Child;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Slow;
import io.confirmgate.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The outbox relay, the gateway and the consumer together. */
@Slow
class OutboxIT {
    private static final int ORDERS = 10_000;
    private static final int WAVE = ORDERS / 5;

    private final String python = Tools.find("python3", "pika", "1.3");
    private final Path shop = Tools.scratch("outbox").resolve("shop.db");
    private final Path warehouse = shop.resolveSibling("warehouse.db");
    private Route route;
    private int placed;

    @Test
    void tenThousandOrdersAreShippedExactlyOnceThoughRelayGatewayAndBrokerAreKilled() throws Exception {
        try (Broker broker = Broker.start();
                FaultProxy proxy = FaultProxy.to(broker);
                Gateway gateway = Gateway.on(proxy).set("confirmgate.publish.timeout", "1s")) {
            route = broker.route("classic", "order.#");
            broker.saveDefinitions();
            gateway.start();
            sql(shop, Files.readString(Path.of("examples/outbox.sql")));
            sql(shop, """
                    INSERT INTO outbox (exchange, routing_key, body) VALUES ('%s', 'unbound', '{"orderId": "lost"}')
                    """.formatted(route.exchange()));
            Child relay = relay(gateway);
            placeOrders();
            awaitSent(relay);

            // Each kill comes at the worst moment: the broker has a batch that the outbox does not know it has.
            try (Fault held = strandABatch(proxy, gateway)) {
                relay.close();
            }
            relay = relay(gateway);
            awaitSent(relay);
            assertThat(broker.depth(route.queue()))
                    .as("the gateway recognised the repeated batch")
                    .isEqualTo(placed);

            try (Fault held = strandABatch(proxy, gateway)) {
                gateway.kill();
            }
            gateway.start();
            awaitSent(relay);
            assertThat(broker.depth(route.queue()))
                    .as("a new gateway published it again, so the consumer has repeats to drop")
                    .isGreaterThan(placed);

            try (Child consumer = example("consumer.py", warehouse.toString(), broker.uri(), route.queue())) {
                try (Fault held = strandABatch(proxy, gateway)) {
                    broker.kill();
                    proxy.cut();
                }
                broker.restart();
                placeOrders();
                awaitSent(relay);
                relay.close();
                consumer.await("an empty queue", () -> isEmptyWithNothingUnacked(broker));
            }
        }

        assertThat(sql(warehouse, "SELECT count(*), count(DISTINCT order_id) FROM shipments"))
                .isEqualTo(ORDERS + " " + ORDERS);
        assertThat(sql(shop, "SELECT routing_key, refusal IS NOT NULL FROM outbox WHERE sent_at IS NULL"))
                .isEqualTo("unbound 1");
    }

    @Test
    void theConsumerTakesEventsThatShareAnIdAndDropsOnlyTrueRepeats() {
        Broker broker = Broker.shared();
        route = broker.route();
        for (String key : List.of("eu", "us", "eu")) {
            Gateway.shared()
                    .post(route.path("messageId=1&republish=true&routingKey=" + key), "{\"orderId\": \"" + key + "\"}");
        }
        broker.onChannel(channel -> {
            channel.basicPublish(
                    "",
                    route.queue(),
                    new AMQP.BasicProperties.Builder().messageId("1").build(),
                    "{\"orderId\": \"unstamped\"}".getBytes(UTF_8));
            return null;
        });

        try (Child consumer = example("consumer.py", warehouse.toString(), broker.uri(), route.queue())) {
            consumer.await("an empty queue", () -> broker.depth(route.queue()) == 0);
            consumer.await(
                    "the last order",
                    () -> sql(warehouse, "SELECT order_id FROM shipments").contains("unstamped"));
        }

        assertThat(sql(warehouse, "SELECT order_id FROM shipments").lines()).containsExactly("eu", "us", "unstamped");
    }

    /** Places orders with the broker's confirms held back, until the relay has had a 504 and marked none of them. */
    private Fault strandABatch(FaultProxy proxy, Gateway gateway) {
        double timeouts = gateway.metric("confirmgate_messages_total", "outcome=unknown");
        Fault held = proxy.holdReplies();
        placeOrders();
        Tools.eventually().until(() -> gateway.metric("confirmgate_messages_total", "outcome=unknown") > timeouts);
        assertThat(sent()).isEqualTo(placed - WAVE);
        return held;
    }

    private void placeOrders() {
        sql(shop, """
                WITH RECURSIVE orders(n) AS (SELECT %d UNION ALL SELECT n + 1 FROM orders LIMIT %d)
                INSERT INTO outbox (exchange, routing_key, body)
                SELECT '%s', 'order.created', json_object('orderId', 'ORD-' || n) FROM orders
                """.formatted(placed, WAVE, route.exchange()));
        placed += WAVE;
    }

    private void awaitSent(Child relay) {
        relay.await(placed + " sent rows", () -> sent() == placed);
    }

    private int sent() {
        return Integer.parseInt(sql(shop, "SELECT count(sent_at) FROM outbox"));
    }

    private boolean isEmptyWithNothingUnacked(Broker broker) {
        return broker.depth(route.queue()) == 0
                && broker.ctl("list_queues", "messages", "--silent").strip().equals("0");
    }

    private Child relay(Gateway gateway) {
        return example("outbox_relay.py", shop.toString(), gateway.url());
    }

    private Child example(String file, String... arguments) {
        var command = new ArrayList<>(List.of(python, "examples/" + file));
        command.addAll(List.of(arguments));
        return Child.start(command, Map.of("no_proxy", Tools.LOOPBACK));
    }
}

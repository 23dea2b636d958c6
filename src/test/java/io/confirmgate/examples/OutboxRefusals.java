package io.confirmgate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Child;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What the relay does with refusals, which is the same on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OutboxRefusals {
    static final String KEY = "a-key-for-this-test";

    final Broker broker = Broker.shared();
    final Route route = broker.route("classic", "order.#");
    final Gateway gateway = Gateway.on(broker)
            .client("shop", KEY, "exchange:" + route.exchange() + ":#,exchange:undeclared:#")
            .set("confirmgate.publish.max-message-size", "1K")
            .set("confirmgate.batch.max-size", "64K")
            .set("confirmgate.batch.max-messages", 40);

    abstract Outbox newOutbox();

    /** An SQL expression for a text of this length. */
    abstract String textOf(int length);

    @BeforeAll
    void startGateway() {
        gateway.start();
    }

    @AfterAll
    void stopGateway() {
        gateway.close();
    }

    @Test
    void refusedRowsAreSetAsideAndTheRestGoInBatchesThatFit() {
        Outbox outbox = newOutbox();
        outbox.add(route.exchange(), 1, 300);
        outbox.sql("""
                UPDATE outbox SET exchange = 'mistyped' WHERE position IN (1, 150);
                UPDATE outbox SET exchange = 'undeclared' WHERE position = 20;
                UPDATE outbox SET routing_key = 'unbound' WHERE position = 21;
                UPDATE outbox SET routing_key = %s WHERE position = 70;
                UPDATE outbox SET message_id = 'twice' WHERE position IN (2, 3);
                UPDATE outbox SET body = %s WHERE position = 200;
                UPDATE outbox SET body = %s WHERE position = 300;
                """.formatted(textOf(256), textOf(2000), textOf(30_000_000)));
        List<Integer> refused = List.of(1, 3, 20, 21, 70, 150, 200, 300);

        try (Child relay = outbox.relay(gateway.url(), KEY)) {
            outbox.awaitNoneWaiting(relay);
            assertThat(drain())
                    .isEqualTo(IntStream.rangeClosed(1, 300)
                            .filter(n -> !refused.contains(n))
                            .boxed()
                            .toList());
            assertThat(outbox.sql("SELECT position FROM outbox WHERE sent_at IS NULL ORDER BY 1")
                            .lines()
                            .map(Integer::valueOf))
                    .isEqualTo(refused);
            assertThat(outbox.sql("SELECT refusal FROM outbox WHERE position = 150"))
                    .contains("mistyped");
            assertThat(relay.output()).contains("row 150 is set aside");

            outbox.sql("UPDATE outbox SET exchange = '%s', refusal = NULL WHERE exchange = 'mistyped'"
                    .formatted(route.exchange()));
            outbox.awaitNoneWaiting(relay);
            assertThat(drain()).containsExactly(1, 150);
        }
    }

    @Test
    void aWrongKeyOrUrlStopsTheRelayAndSetsNoRowAside() {
        Outbox outbox = newOutbox();
        outbox.add(route.exchange(), 1, 1);

        try (Child wrongKey = outbox.relay(gateway.url(), "another-key");
                Child wrongUrl = outbox.relay(gateway.url() + "/mistyped", KEY)) {
            assertThat(wrongKey.awaitExit(Duration.ofMinutes(1))).isNotZero();
            assertThat(wrongKey.output()).startsWith("401 ");
            assertThat(wrongUrl.awaitExit(Duration.ofMinutes(1))).isNotZero();
            assertThat(wrongUrl.output()).startsWith("404 ");
        }

        assertThat(outbox.count("sent_at IS NULL AND refusal IS NULL")).isOne();
        assertThat(drain()).isEmpty();
    }

    List<Integer> drain() {
        return broker.drain(route.queue()).stream()
                .map(message -> Integer.valueOf(new String(message.getBody(), UTF_8)))
                .toList();
    }
}

package io.confirmgate.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Child;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.NeedsOutsideTools;
import io.confirmgate.testing.Postgres;
import io.confirmgate.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@NeedsOutsideTools
class PostgresOutboxIT extends OutboxRefusals {
    @AutoClose
    private Postgres postgres;

    @BeforeAll
    void startPostgres() {
        postgres = Postgres.start();
    }

    @Override
    Outbox newOutbox() {
        String uri = postgres.database();
        var outbox = new Outbox(postgres.python(), uri, text -> postgres.sql(uri, text));
        outbox.sql(Tools.unchecked(() -> Files.readString(Path.of("examples/outbox_postgresql.sql"))));
        return outbox;
    }

    @Override
    String textOf(int length) {
        return "repeat('0', " + length + ")";
    }

    @Test
    void threeRelaysShareTheRowsAndTakeOverThoseOfOneThatIsKilled() {
        Outbox outbox = newOutbox();
        outbox.add(route.exchange(), 1, 5000);

        try (Gateway roomy = Gateway.on(broker).start();
                FaultProxy proxy = FaultProxy.to(roomy.port());
                Fault held = proxy.holdReplies();
                Child doomed = outbox.relay("http://" + Tools.LOOPBACK + ":" + proxy.port(), "")) {
            doomed.await("a batch whose answer it never gets", () -> broker.depth(route.queue()) == 100);
            try (Child second = outbox.relay(roomy.url(), "");
                    Child third = outbox.relay(roomy.url(), "")) {
                second.await("all other rows", () -> outbox.count("sent_at IS NOT NULL") >= 4900);
                assertThat(outbox.count("sent_at IS NULL AND position <= 100")).isEqualTo(100);

                doomed.close();
                outbox.awaitNoneWaiting(third);
            }
            assertThat(roomy.metric("confirmgate_messages_total"))
                    .as("only the killed relay's rows were sent twice")
                    .isEqualTo(5100);
        }

        assertThat(outbox.count("sent_at IS NULL")).isZero();
        assertThat(drain().stream().sorted())
                .isEqualTo(IntStream.rangeClosed(1, 5000).boxed().toList());
    }

    @Test
    void aRelayConnectsAgainWhenTheDatabaseDropsIt() {
        Outbox outbox = newOutbox();
        outbox.add(route.exchange(), 1, 1);

        try (Child relay = outbox.relay(gateway.url(), KEY)) {
            outbox.awaitNoneWaiting(relay);
            outbox.sql("""
                    SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity
                    WHERE datname = current_database() AND pid <> pg_backend_pid()
                    """);
            outbox.add(route.exchange(), 2, 2);
            outbox.awaitNoneWaiting(relay);
            assertThat(relay.output()).contains("reconnecting");
        }

        assertThat(drain()).containsExactly(1, 2);
    }
}

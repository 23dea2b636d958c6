package io.confirmgate.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Child;
import io.confirmgate.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SqliteOutboxIT extends OutboxRefusals {
    @Override
    Outbox newOutbox() {
        Path file = Tools.scratch("outbox").resolve("shop.db");
        var outbox = new Outbox(Tools.find("python3"), file.toString(), text -> sql(file, text));
        outbox.sql(Tools.unchecked(() -> Files.readString(Path.of("examples/outbox.sql"))));
        return outbox;
    }

    @Override
    String textOf(int length) {
        return "hex(zeroblob(" + length / 2 + "))";
    }

    @Test
    void aBlobIsSentAsTextUnlessItIsNotUtf8() {
        Outbox outbox = newOutbox();
        outbox.add(route.exchange(), 1, 3);
        outbox.sql("UPDATE outbox SET body = CASE position WHEN 2 THEN x'ff' ELSE CAST(body AS BLOB) END");

        try (Child relay = outbox.relay(gateway.url(), KEY)) {
            outbox.awaitNoneWaiting(relay);
        }

        assertThat(drain()).containsExactly(1, 3);
        assertThat(outbox.sql("SELECT position FROM outbox WHERE refusal IS NOT NULL"))
                .isEqualTo("2");
    }

    @Test
    void twoRelaysOnOneGatewayQueueEachRowOnce() {
        Outbox outbox = newOutbox();
        outbox.add(route.exchange(), 1, 2000);

        try (Child one = outbox.relay(gateway.url(), KEY);
                Child other = outbox.relay(gateway.url(), KEY)) {
            outbox.awaitNoneWaiting(one);
            assertThat(other.isAlive()).as(other.output()).isTrue();
        }

        assertThat(drain().stream().sorted())
                .isEqualTo(IntStream.rangeClosed(1, 2000).boxed().toList());
    }

    /** Runs statements, or prints the rows of one SELECT. */
    static String sql(Path database, String statements) {
        return Tools.run(Tools.find("python3"), "-c", """
                import sqlite3, sys
                db, sql = sqlite3.connect(sys.argv[1], timeout=30), sys.argv[2]
                for row in db.execute(sql) if sql.startswith("SELECT") else db.executescript(sql):
                    print(*row)
                """, database.toString(), statements)
                .strip();
    }
}

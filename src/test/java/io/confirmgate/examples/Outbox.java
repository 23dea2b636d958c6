package io.confirmgate.examples;

import io.confirmgate.testing.Child;
import io.confirmgate.testing.Tools;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** An outbox table in either database, with the Python that can reach it. */
record Outbox(String python, String database, UnaryOperator<String> statements) {
    String sql(String text) {
        return statements.apply(text);
    }

    /** Adds rows whose bodies are the numbers from first to last. */
    void add(String exchange, int first, int last) {
        sql("""
                WITH RECURSIVE numbers(n) AS (SELECT %d UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
                INSERT INTO outbox (exchange, routing_key, body) SELECT '%s', 'order.created', n FROM numbers
                """.formatted(first, last, exchange));
    }

    int count(String condition) {
        return Integer.parseInt(sql("SELECT count(*) FROM outbox WHERE " + condition));
    }

    Child relay(String url, String key) {
        return Child.start(
                List.of(python, "examples/outbox_relay.py", database, url),
                Map.of("CONFIRMGATE_KEY", key, "no_proxy", Tools.LOOPBACK));
    }

    void awaitNoneWaiting(Child relay) {
        relay.await("every row's verdict", () -> count("sent_at IS NULL AND refusal IS NULL") == 0);
    }
}

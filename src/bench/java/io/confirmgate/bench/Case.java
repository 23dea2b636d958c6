package io.confirmgate.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** One row of the benchmark: who serves, what is sent, and by how many callers. Rows that are compared run close together. */
enum Case {
    PLUGIN("Management plugin", Server.PLUGIN, Traffic.PLUGIN_CALL, 64),
    TEXTBOOK("Textbook design", Server.TEXTBOOK, Traffic.PLAIN, 256),
    PLAIN("Gateway", Server.DEFAULT, Traffic.PLAIN, 256),
    AGAINST("Gateway, the other commit", Server.OTHER_COMMIT, Traffic.PLAIN, 256),
    COLD("Gateway, a new JVM's first seconds", Server.COLD, Traffic.PLAIN, 256),
    SCHEMA("Gateway, a schema", Server.WITH_SCHEMA, Traffic.PLAIN, 256),
    WEBHOOK("Gateway, a signed webhook", Server.WITH_WEBHOOK, Traffic.WEBHOOK, 256),
    CLOUDEVENTS("Gateway, binary CloudEvents", Server.FOR_FORMATS, Traffic.CLOUD_EVENT, 256),
    KEYED("Gateway, API key and Idempotency-Key", Server.WITH_CLIENT, Traffic.KEYED, 256),
    ONE_OF_MANY("Gateway, both keys, one of 1,000 clients", Server.WITH_MANY_CLIENTS, Traffic.MANY_KEYS, 256),
    MANY_CLIENTS("Gateway, both keys, 1,000 clients in turn", Server.WITH_MANY_CLIENTS, Traffic.MANY_KEYS, 256),
    RATE_LIMITED("Gateway, API key and a rate limit", Server.WITH_RATE_LIMIT, Traffic.API_KEY, 256),
    AUDITED("Gateway, API key and the audit log", Server.WITH_AUDIT, Traffic.API_KEY, 256),
    REDIS("Gateway, both keys and Redis", Server.WITH_REDIS, Traffic.KEYED, 256),
    COMPAT("Gateway, compatible call", Server.FOR_FORMATS, Traffic.PLUGIN_CALL, 256),
    DIRECT("Direct AMQP", Server.NONE, Traffic.CONFIRMS, 256),
    TRANSACTIONS("Direct AMQP, a transaction each", Server.NONE, Traffic.TRANSACTIONS, 64),
    HTTP2("Gateway, HTTP/2", Server.FOR_FORMATS, Traffic.HTTP2, 256),
    TOPOLOGY("Gateway, topology file", Server.WITH_TOPOLOGY, Traffic.PLAIN, 256),
    SPREAD("Gateway, 100 exchanges", Server.FOR_FORMATS, Traffic.SPREAD, 256),
    BATCH("Gateway, batches of 100", Server.FOR_FORMATS, Traffic.BATCH, 8),
    EVENTS("Gateway, plain events in batches of 100", Server.FOR_FORMATS, Traffic.EVENTS, 8),
    DIRECT_800("Direct AMQP, 800 in flight", Server.NONE, Traffic.CONFIRMS, 800),
    ONE("Gateway, one caller", Server.DEFAULT, Traffic.PLAIN, 1),
    DIRECT_ONE("Direct AMQP, one caller", Server.NONE, Traffic.CONFIRMS, 1),
    QUORUM("Gateway, quorum queue", Server.DEFAULT, Traffic.PLAIN, 256),
    DIRECT_QUORUM("Direct AMQP, quorum queue", Server.NONE, Traffic.CONFIRMS, 256),
    BODY_64K("Gateway, 64 KiB", Server.FOR_LARGE_BODIES, Traffic.PLAIN, 64, 64 << 10),
    DIRECT_64K("Direct AMQP, 64 KiB", Server.NONE, Traffic.CONFIRMS, 64, 64 << 10),
    BODY_1M("Gateway, 1 MiB", Server.FOR_LARGE_BODIES, Traffic.PLAIN, 16, 1 << 20),
    DIRECT_1M("Direct AMQP, 1 MiB", Server.NONE, Traffic.CONFIRMS, 16, 1 << 20),
    // One exchange may hold three quarters of the queue, so these are the most callers that are never refused.
    PEAK("Gateway, queue of 256, just full", Server.WITH_SMALL_QUEUE, Traffic.PLAIN, Server.SMALL_QUEUE * 3 / 4),
    OVERLOAD("Gateway, queue of 256, overloaded", Server.WITH_SMALL_QUEUE, Traffic.PLAIN, Server.SMALL_QUEUE * 10),
    BESIDE_LARGEST("Gateway, beside 16 callers of 10 MiB batches", Server.FOR_LARGE_BODIES, Traffic.PLAIN, 4),
    BESIDE_FLOOD("Gateway, a quiet client beside another's flood", Server.WITH_NOISY_CLIENT, Traffic.KEYED, 4),
    FAR("Far broker: gateway", Server.FAR, Traffic.PLAIN, 800),
    FAR_BATCH("Far broker: batches of 100", Server.FAR, Traffic.BATCH, 8),
    FAR_LONG_BATCH("Far broker: batches of 1,000", Server.FAR, Traffic.LONG_BATCH, 6),
    DIRECT_FAR("Far broker: direct AMQP", Server.NONE_FAR, Traffic.CONFIRMS, 800),
    FAR_ONE("Far broker: one caller", Server.FAR, Traffic.PLAIN, 1),
    FAR_BESIDE_MISSING("Far broker: one caller, beside 60 missing exchanges", Server.FAR, Traffic.PLAIN, 1),
    FAR_BESIDE_BATCHES("Far broker: one caller, beside 6 callers of batches of 1,000", Server.FAR, Traffic.PLAIN, 1);

    static final int SMALL_BODY = 200;

    final String label;
    final Server server;
    final Traffic traffic;
    final int callers;
    final int bodyBytes;

    Case(String label, Server server, Traffic traffic, int callers) {
        this(label, server, traffic, callers, SMALL_BODY);
    }

    Case(String label, Server server, Traffic traffic, int callers, int bodyBytes) {
        this.label = label;
        this.server = server;
        this.traffic = traffic;
        this.callers = callers;
        this.bodyBytes = bodyBytes;
    }

    /** The queue that must hold the messages afterwards, which is also their routing key. */
    String queue() {
        return this == QUORUM || this == DIRECT_QUORUM ? Queues.QUORUM : Queues.CLASSIC;
    }

    List<Background> backgrounds() {
        return switch (this) {
            case BESIDE_LARGEST -> List.of(Background.LARGEST_BATCHES);
            case BESIDE_FLOOD ->
                List.of(Background.STUCK_QUEUE, Background.MISSING_EXCHANGES, Background.LARGEST_BATCHES);
            case FAR_BESIDE_MISSING -> List.of(Background.MISSING_EXCHANGES);
            case FAR_BESIDE_BATCHES -> List.of(Background.LONG_BATCHES);
            default -> List.of();
        };
    }

    String body() {
        return body(bodyBytes);
    }

    /** A JSON document of exactly this size. */
    static String body(int bodyBytes) {
        String start = "{\"orderId\":\"ORD-1\",\"amount\":199.00,\"note\":\"";
        return start + "x".repeat(bodyBytes - start.length() - 2) + "\"}";
    }

    String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static List<String> ids() {
        return Arrays.stream(values()).map(Case::id).toList();
    }

    static Case withId(String id) {
        int index = ids().indexOf(id);
        if (index < 0) {
            throw new IllegalArgumentException("There is no case '" + id + "'.");
        }
        return values()[index];
    }
}

package io.confirmgate.bench;

/** What stands between the load and the broker. Cases that name the same server share one process. */
enum Server {
    NONE,
    NONE_FAR,
    PLUGIN,
    TEXTBOOK,
    /** Default settings, and only plain small messages, so that its resident memory is that of the plain load. */
    DEFAULT,
    OTHER_COMMIT,
    /** A new process for each run. */
    COLD,
    WITH_SCHEMA,
    WITH_WEBHOOK,
    FOR_LARGE_BODIES,
    FOR_FORMATS,
    WITH_CLIENT,
    WITH_MANY_CLIENTS,
    WITH_RATE_LIMIT,
    WITH_AUDIT,
    WITH_NOISY_CLIENT,
    WITH_REDIS,
    WITH_TOPOLOGY,
    WITH_SMALL_QUEUE,
    FAR;

    static final int SMALL_QUEUE = 256;

    static final int MANY_CLIENTS = 1000;

    boolean isDirect() {
        return this == NONE || this == NONE_FAR;
    }

    boolean isGateway() {
        return !isDirect() && this != PLUGIN && this != TEXTBOOK;
    }
}

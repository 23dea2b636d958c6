package io.confirmgate.bench;

/** How a case's messages are sent. */
enum Traffic {
    PLAIN,
    API_KEY,
    KEYED,
    MANY_KEYS,
    WEBHOOK,
    EVENTS,
    BATCH,
    LONG_BATCH,
    CLOUD_EVENT,
    PLUGIN_CALL,
    SPREAD,
    HTTP2,
    CONFIRMS,
    TRANSACTIONS;

    int messagesPerRequest() {
        return switch (this) {
            case BATCH, EVENTS -> 100;
            case LONG_BATCH -> 1000;
            default -> 1;
        };
    }
}

package io.confirmgate.bench;

/** How a case's messages are sent. */
enum Traffic {
    PLAIN,
    KEYED,
    BATCH,
    CLOUD_EVENT,
    PLUGIN_CALL,
    SPREAD,
    HTTP2,
    CONFIRMS,
    TRANSACTIONS;

    int messagesPerRequest() {
        return this == BATCH ? 100 : 1;
    }
}

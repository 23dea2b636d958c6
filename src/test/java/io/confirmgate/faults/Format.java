package io.confirmgate.faults;

import java.util.stream.IntStream;

/** The ways in which callers send a message, and the body that each leaves in a queue. */
enum Format {
    MESSAGE,
    BINARY_EVENT,
    STRUCTURED_EVENT,
    BATCH,
    PLAIN_EVENTS,
    WEBHOOK;

    private static final String PADDING = ".".repeat(150);
    private static final String SENDER = "\"from\":\"";

    boolean isBatch() {
        return this == BATCH || this == PLAIN_EVENTS;
    }

    /** Only a webhook's body depends on how many deliveries came before it. */
    String body(Letter letter, int delivery) {
        String data = "{" + SENDER + letter.client + "\",\"id\":\"" + letter.id + "\",\"delivery\":"
                + (this == WEBHOOK ? delivery : 0) + ",\"padding\":\"" + PADDING + "\"}";
        return this == STRUCTURED_EVENT
                ? "{\"specversion\":\"1.0\",\"source\":\"/soak\",\"type\":\"soaked\",\"id\":\"" + letter.id
                        + "\",\"data\":" + data + "}"
                : data;
    }

    boolean wasSent(Letter letter, String body) {
        return IntStream.range(0, letter.requests.size()).anyMatch(delivery -> body.equals(body(letter, delivery)));
    }

    /** From the body, since the gateway's own stamps are under test. */
    static String senderOf(String text) {
        int start = text.indexOf(SENDER) + SENDER.length();
        int end = text.indexOf('"', start);
        return end < 0 ? "" : text.substring(start, end);
    }
}

package io.confirmgate.idempotency;

import java.util.Locale;

/**
 * What the replicas' store said of an id.
 *
 * @param detail the other attempt's token where the id is held, and its content where a look finds it confirmed
 */
record Found(State state, String detail) {
    /** Without an answer the gateway publishes. */
    static final Found NO_ANSWER = new Found(State.FREE, "");

    enum State {
        FREE,
        /** Free to claim, but a queue may hold an earlier attempt. */
        DOUBTED,
        CONFIRMED,
        /** In use for a different message. */
        CONFLICT,
        /** Another attempt at the same message is under way. */
        HELD,
        /** The attempt that was waited for ended so. */
        NACKED,
        LOST
    }

    static Found parse(String answer) {
        if (answer.equals("free")) {
            return NO_ANSWER;
        }
        String[] words = answer.split(" ", 2);
        return new Found(State.valueOf(words[0].toUpperCase(Locale.ROOT)), words.length > 1 ? words[1] : "");
    }

    boolean isDoubt() {
        return state != State.FREE && state != State.CONFIRMED && state != State.CONFLICT;
    }

    boolean grantsTheClaim() {
        return state == State.FREE || state == State.DOUBTED;
    }
}

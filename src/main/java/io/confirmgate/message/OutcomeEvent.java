package io.confirmgate.message;

import org.jspecify.annotations.Nullable;

/**
 * An outcome, for the meters and the logs.
 *
 * @param envelope null if the request was refused before its message was known
 * @param message null if it was refused before its body had been decoded
 * @param late whether the caller already had its reply
 */
public record OutcomeEvent(
        Caller caller,
        @Nullable Envelope envelope,
        @Nullable Message message,
        Outcome outcome,
        boolean late) {
    public static OutcomeEvent of(Caller caller, Message message, Outcome outcome, boolean late) {
        return new OutcomeEvent(caller, message.envelope(), message, outcome, late);
    }
}

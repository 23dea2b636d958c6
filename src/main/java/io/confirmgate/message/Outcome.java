package io.confirmgate.message;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What is proved about one attempt to publish one message.
 *
 * @param detail the cause and what to do next, for a person
 * @param reason set only when not sent
 * @param returned set only when unroutable
 * @param badInput set only for some refusals
 * @param retryAfterSeconds how long a retry should wait, where the kind is retryable
 */
public record Outcome(
        Kind kind,
        String detail,
        boolean duplicate,
        @Nullable Reason reason,
        @Nullable Returned returned,
        @Nullable BadInput badInput,
        long retryAfterSeconds) {
    public enum Kind {
        CONFIRMED,
        UNROUTABLE,
        NACKED,
        UNKNOWN,
        NOT_SENT,
        RATE_LIMITED,
        EXCHANGE_NOT_FOUND,
        FORBIDDEN,
        UNAUTHENTICATED,
        CONFLICT,
        INVALID,
        TOO_LARGE;

        private final String label = Labels.of(this);

        public String label() {
            return label;
        }

        public boolean retryable() {
            return this == NACKED || this == UNKNOWN || this == NOT_SENT || this == RATE_LIMITED;
        }
    }

    public enum Reason {
        OVERLOADED,
        BROKER_UNAVAILABLE,
        BROKER_BLOCKED,
        SHUTTING_DOWN,
        TOPOLOGY_INCOMPLETE,
        SLOW_UPLOAD;

        private final String label = Labels.of(this);

        public String label() {
            return label;
        }
    }

    /** The broker's reply to an unroutable message. {@code parking} is null where parking is off. */
    public record Returned(
            int replyCode, String replyText, @Nullable Parking parking) {}

    /** How the copy of a returned message fared. {@code failure} says why it was not confirmed, if it was not. */
    public record Parking(@Nullable String failure) {
        public static final Parking PARKED = new Parking(null);

        public boolean parked() {
            return failure == null;
        }
    }

    public static final Outcome CONFIRMED = of(Kind.CONFIRMED, "");
    public static final Outcome DUPLICATE = new Outcome(Kind.CONFIRMED, "", true, null, null, null, 1);
    public static final Outcome NACKED = of(
            Kind.NACKED,
            "A queue refused the message, most often because it is full; other queues may hold it."
                    + " Retry with the same messageId.");

    public static final Outcome CONFLICT = of(
            Kind.CONFLICT,
            "This messageId is in use for a different message to the same destination."
                    + " Use a new id, or republish=true to send it anyway.");
    public static final Outcome GATEWAY_FAILED = unknown("The gateway failed; its log has the cause.");

    public static Outcome of(Kind kind, String detail) {
        return refused(kind, detail, null);
    }

    static Outcome refused(Kind kind, String detail, @Nullable BadInput badInput) {
        return new Outcome(kind, detail, false, null, null, badInput, 1);
    }

    public static Outcome unknown(String cause) {
        return of(Kind.UNKNOWN, cause + " A queue may or may not hold the message. Retry with the same messageId.");
    }

    public static Outcome notSent(Reason reason, String cause) {
        return notSent(reason, cause, "Retry later.");
    }

    public static Outcome notSent(Reason reason, String cause, String advice) {
        return new Outcome(Kind.NOT_SENT, cause + " Nothing was sent. " + advice, false, reason, null, null, 1);
    }

    public static Outcome rateLimited(String cause, long seconds) {
        return new Outcome(
                Kind.RATE_LIMITED,
                cause + " Nothing was sent. Retry in " + seconds + " s.",
                false,
                null,
                null,
                null,
                seconds);
    }

    public static Outcome unroutable(Returned returned) {
        String detail =
                "No queue matches this exchange and routing key. Correct the key or bind a queue, then send again.";
        String notParked = returned.parking == null || returned.parking.parked() ? "" : " " + returned.parking.failure;
        return new Outcome(Kind.UNROUTABLE, detail + notParked, false, null, returned, null, 1);
    }

    /** Whether the attempt was not published, though nothing is wrong with it. */
    public boolean isTurnedAway() {
        return kind == Kind.NOT_SENT || kind == Kind.RATE_LIMITED;
    }

    /** What is true of an attempt that was turned away when an earlier one may have been stored. */
    public Outcome inDoubt() {
        Outcome unknown = unknown("This attempt published nothing (" + (reason == null ? kind.label() : reason.label())
                + "), but an earlier one with this id may have.");
        return new Outcome(Kind.UNKNOWN, unknown.detail, false, null, null, null, retryAfterSeconds);
    }

    /** Whether a queue may hold the message although it was not confirmed. */
    public boolean leavesDoubt() {
        return kind == Kind.UNKNOWN || kind == Kind.NACKED;
    }

    public boolean is(Kind other) {
        return kind == other;
    }

    /** Whether the broker routed the message, which proves that its exchange exists and takes it. */
    public boolean passedTheExchange() {
        return kind == Kind.CONFIRMED || kind == Kind.UNROUTABLE || kind == Kind.NACKED;
    }

    // A class of its own: calling into Outcome would create its constants while their kinds are still null.
    private static final class Labels {
        static String of(Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}

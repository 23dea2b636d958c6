package io.confirmgate.message;

import org.jspecify.annotations.Nullable;

/** Ends a request before anything of it is published. It is no fault, so it has no stack trace. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_QUOTE = 80;

    private final transient Outcome outcome;

    private final transient @Nullable Envelope envelope;

    public Refusal(Outcome outcome) {
        this(outcome, null);
    }

    private Refusal(Outcome outcome, @Nullable Envelope envelope) {
        super(outcome.detail(), null, false, false);
        this.outcome = outcome;
        this.envelope = envelope;
    }

    public static Refusal invalid(String detail) {
        return new Refusal(Outcome.of(Outcome.Kind.INVALID, detail));
    }

    public static Refusal tooLarge(String detail) {
        return new Refusal(Outcome.of(Outcome.Kind.TOO_LARGE, detail));
    }

    /** A caller's text, short enough to show in a detail. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        text.codePoints()
                .limit(LONGEST_QUOTE)
                .forEach(c -> quoted.appendCodePoint(Character.getType(c) == Character.SURROGATE ? '?' : c));
        return quoted.append(quoted.length() <= text.length() ? "...'" : "'").toString();
    }

    /** The same refusal, saying which part of the request it is about. */
    public Refusal at(String place) {
        // Having no room for an item is no fault of that item.
        return outcome.is(Outcome.Kind.NOT_SENT)
                ? this
                : new Refusal(Outcome.of(outcome.kind(), place + ": " + outcome.detail()));
    }

    /** The same refusal, naming the request's one message. */
    public Refusal about(Envelope message) {
        return new Refusal(outcome, message);
    }

    public @Nullable Envelope envelope() {
        return envelope;
    }

    public Outcome outcome() {
        return outcome;
    }
}

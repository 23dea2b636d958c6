package io.confirmgate.message;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Ends a request before anything of it is published. It is no fault, so it has no stack trace. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_QUOTE = 80;

    private final transient Outcome outcome;

    private final transient @Nullable Envelope envelope;

    private final boolean ofWholeRequest;

    // Having no room for an item is no fault of that item.
    public Refusal(Outcome outcome) {
        this(outcome, null, outcome.isTurnedAway());
    }

    private Refusal(Outcome outcome, @Nullable Envelope envelope, boolean ofWholeRequest) {
        super(outcome.detail(), null, false, false);
        this.outcome = outcome;
        this.envelope = envelope;
        this.ofWholeRequest = ofWholeRequest;
    }

    public static Refusal invalid(String detail) {
        return new Refusal(Outcome.of(Outcome.Kind.INVALID, detail));
    }

    public static Refusal unauthenticated(String detail) {
        return new Refusal(Outcome.of(Outcome.Kind.UNAUTHENTICATED, detail));
    }

    public static Refusal tooLarge(String detail) {
        return new Refusal(Outcome.of(Outcome.Kind.TOO_LARGE, detail));
    }

    /** For a request that is too large as a whole, whichever item took it past the limit. */
    public static Refusal tooLargeInAll(String detail) {
        return new Refusal(Outcome.of(Outcome.Kind.TOO_LARGE, detail), null, true);
    }

    public static Refusal bySchema(String schema, String detail, List<BadInput.Violation> errors) {
        return new Refusal(Outcome.refused(Outcome.Kind.INVALID, detail, new BadInput(null, schema, errors)));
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
        return placed(place, outcome.badInput());
    }

    /** The same refusal, naming a batch's item and its {@code position} in the body. */
    public Refusal inItem(int index, String position) {
        return placed(
                "Item " + index + position,
                Objects.requireNonNullElse(outcome.badInput(), BadInput.UNPLACED)
                        .inItem(index));
    }

    /** The same refusal, naming the request's one message. */
    public Refusal about(Envelope message) {
        return new Refusal(outcome, message, ofWholeRequest);
    }

    public @Nullable Envelope envelope() {
        return envelope;
    }

    public Outcome outcome() {
        return outcome;
    }

    private Refusal placed(String place, @Nullable BadInput badInput) {
        return ofWholeRequest
                ? this
                : new Refusal(Outcome.refused(outcome.kind(), place + ": " + outcome.detail(), badInput));
    }
}

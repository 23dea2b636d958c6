package io.confirmgate.message;

/**
 * Which message this is and where it goes. A request may be refused when only this much of it is known.
 *
 * @param source widens the scope of the id; empty unless the message is a CloudEvent
 */
public record Envelope(Destination destination, String id, String source, Repeats repeats) {
    /** How later messages with the same id are treated. */
    public enum Repeats {
        /** The caller chose the id: a repeat is recognised, and a different message under it is a conflict. */
        RECOGNISED,
        /** As above, but a different message under the id is published. */
        RECOGNISED_IF_SAME,
        /** A provider chose the id, and changes the body between deliveries: whatever has the id is a repeat. */
        RECOGNISED_BY_ID,
        /** The gateway chose the id, so the caller has cause to repeat it only after an outcome that leaves doubt. */
        EXPECTED_IF_IN_DOUBT,
        /** Always published. */
        IGNORED
    }

    public Envelope {
        if (id.isEmpty()) {
            throw Refusal.invalid("messageId (Idempotency-Key) must not be empty. Leave it out to have one generated.");
        }
        MessageIds.requireUsable("messageId (Idempotency-Key)", id);
    }

    public boolean callerChoseId() {
        return repeats == Repeats.RECOGNISED || repeats == Repeats.RECOGNISED_BY_ID || mayChange();
    }

    public boolean mayChange() {
        return repeats == Repeats.RECOGNISED_IF_SAME;
    }

    public int textLength() {
        return destination.exchange().length() + destination.routingKey().length() + id.length() + source.length();
    }
}

package io.confirmgate.idempotency;

import io.confirmgate.idempotency.RetryTable.Decision;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Sender;
import java.util.List;
import java.util.function.Supplier;

/**
 * Decides whether "not sent" or "rate-limited" may be told. Both say that no queue has the message, so where an earlier
 * attempt may have been stored the caller hears "unknown" instead. There is one method for each amount of a request that
 * can be known.
 */
public final class Doubts {
    private final RetryTable table;

    public Doubts(RetryTable table) {
        this.table = table;
    }

    /** For a whole message, which can also turn out to be a duplicate or a conflict. */
    public Outcome review(Sender sender, Message message, Outcome outcome) {
        if (!isInDoubt(sender, message.envelope(), outcome)) {
            return outcome;
        }
        Decision decision = table.decide(sender, Hashes.of(sender, message));
        if (decision == Decision.DUPLICATE) {
            return Outcome.DUPLICATE;
        }
        return decision == Decision.CONFLICT && !message.envelope().mayChange() ? Outcome.CONFLICT : outcome.inDoubt();
    }

    /** For a message whose body has not been read. */
    public Outcome review(Sender sender, Envelope message, Outcome outcome) {
        return isInDoubt(sender, message, outcome) ? outcome.inDoubt() : outcome;
    }

    /**
     * For a request whose ids are in a body that has not been read. It is known by the digest of its head, so another
     * request with the same head gets "unknown" too, which claims less.
     */
    public Outcome review(Sender sender, Supplier<Digest> head, Outcome outcome) {
        return outcome.isTurnedAway() && table.mayBeStored(sender, head.get()) ? outcome.inDoubt() : outcome;
    }

    /** Takes note of a request that has its ids in its body, in case it is repeated and turned away unread. */
    public void remember(Sender sender, Supplier<Digest> head, List<Outcome> outcomes) {
        if (outcomes.stream().anyMatch(Outcome::leavesDoubt)) {
            table.doubt(sender, head.get());
        }
    }

    private boolean isInDoubt(Sender sender, Envelope message, Outcome outcome) {
        return outcome.isTurnedAway()
                && message.callerChoseId()
                && table.mayBeStored(sender, Hashes.keyOf(sender, message));
    }
}

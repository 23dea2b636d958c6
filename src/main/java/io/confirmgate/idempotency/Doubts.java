package io.confirmgate.idempotency;

import io.confirmgate.idempotency.RetryTable.Decision;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Decides whether "not sent" may be told. It says that no queue has the message, so where an earlier attempt may have
 * been stored the caller hears "unknown" instead. There is one method for each amount of a request that can be known.
 */
public final class Doubts {
    private final RetryTable table;
    private final String vhost;

    public Doubts(RetryTable table, String vhost) {
        this.table = table;
        this.vhost = vhost;
    }

    /** For a whole message, which can also turn out to be a duplicate or a conflict. */
    public Outcome review(String client, Message message, Outcome outcome) {
        if (!isInDoubt(client, message.envelope(), outcome)) {
            return outcome;
        }
        Decision decision = table.decide(Hashes.of(vhost, client, message), null);
        if (decision == Decision.DUPLICATE) {
            return Outcome.DUPLICATE;
        }
        return decision == Decision.CONFLICT && !message.envelope().mayChange() ? Outcome.CONFLICT : unknown(outcome);
    }

    /** For a message whose body has not been read. */
    public Outcome review(String client, Envelope message, Outcome outcome) {
        return isInDoubt(client, message, outcome) ? unknown(outcome) : outcome;
    }

    /**
     * For a request whose ids are in a body that has not been read. It is known by the digest of its head, so another
     * request with the same head gets "unknown" too, which claims less.
     */
    public Outcome review(String client, Digest head, Outcome outcome) {
        return outcome.is(Kind.NOT_SENT) && table.mayBeStored(keyOf(client, head)) ? unknown(outcome) : outcome;
    }

    /** Takes note of a request that has its ids in its body, in case it is repeated and turned away unread. */
    public void remember(String client, Supplier<Digest> head, List<Outcome> outcomes) {
        if (outcomes.stream().anyMatch(Outcome::leavesDoubt)) {
            table.doubt(keyOf(client, head.get()));
        }
    }

    private boolean isInDoubt(String client, Envelope message, Outcome outcome) {
        return outcome.is(Kind.NOT_SENT)
                && message.callerChoseId()
                && table.mayBeStored(Hashes.keyOf(vhost, client, message));
    }

    private static Digest keyOf(String client, Digest head) {
        return Digest.begin().add(client).add(head).finish();
    }

    private static Outcome unknown(Outcome notSent) {
        return Outcome.unknown("This attempt published nothing ("
                + Objects.requireNonNull(notSent.reason()).label() + "), but an earlier one with this id may have.");
    }
}

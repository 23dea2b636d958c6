package io.confirmgate.idempotency;

import io.confirmgate.idempotency.RetryTable.Decision;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Sender;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether "not sent" or "rate-limited" may be told. Both say that no queue has the message, so where an earlier
 * attempt, on any replica, may have been stored the caller hears "unknown" instead. There is one method for each amount of a
 * request that can be known. Redis is asked only about what would otherwise be turned away, and its answer comes on
 * {@code loop}.
 */
public final class Doubts {
    private final RetryTable table;
    private final @Nullable SharedIds shared;
    private final Function<String, Digest> brokers;

    /** {@code shared} is null without Redis. {@code brokers} gives a broker's identity by its name. */
    public Doubts(RetryTable table, @Nullable SharedIds shared, Function<String, Digest> brokers) {
        this.table = table;
        this.shared = shared;
        this.brokers = brokers;
    }

    /** For whole messages, which can also turn out to be duplicates or conflicts. */
    public Future<List<Outcome>> review(Sender sender, List<Message> messages, List<Outcome> outcomes, Executor loop) {
        List<Integer> questioned = new ArrayList<>(0);
        List<Digest> keys = new ArrayList<>(0);
        for (int i = 0; i < messages.size(); i++) {
            if (outcomes.get(i).isTurnedAway() && messages.get(i).envelope().callerChoseId()) {
                questioned.add(i);
                keys.add(Hashes.keyOf(sender, messages.get(i).envelope()));
            }
        }
        if (keys.isEmpty()) {
            return Future.succeededFuture(outcomes);
        }
        return look(sender, keys, loop).map(found -> {
            List<Outcome> told = new ArrayList<>(outcomes);
            for (int k = 0; k < keys.size(); k++) {
                int i = questioned.get(k);
                if (mayBeStored(sender, keys.get(k), found.get(k))) {
                    told.set(i, compare(sender, messages.get(i), outcomes.get(i), found.get(k)));
                }
            }
            return told;
        });
    }

    /**
     * For a request whose body has not been read. Without {@code message}, its ids are in that body, and it is known by the
     * digest of its {@code head}. So another request with the same head gets "unknown" too, which claims less.
     */
    public Future<Outcome> reviewUnread(
            Sender sender, @Nullable Envelope message, Supplier<Digest> head, Outcome outcome, Executor loop) {
        if (!outcome.isTurnedAway() || (message != null && !message.callerChoseId())) {
            return Future.succeededFuture(outcome);
        }
        Digest key = message == null ? keyOf(sender, head) : Hashes.keyOf(sender, message);
        return look(sender, List.of(key), loop)
                .map(found -> mayBeStored(sender, key, found.get(0)) ? outcome.inDoubt() : outcome);
    }

    /** Takes note of a request that has its ids in its body, in case it is repeated and turned away unread. */
    public Future<List<Outcome>> remember(Sender sender, Supplier<Digest> head, List<Outcome> outcomes, Executor loop) {
        if (outcomes.stream().noneMatch(Outcome::leavesDoubt)) {
            return Future.succeededFuture(outcomes);
        }
        Digest key = keyOf(sender, head);
        table.doubt(sender, key);
        if (shared == null) {
            return Future.succeededFuture(outcomes);
        }
        return Future.future(noted ->
                shared.doubt(brokers.apply(sender.broker()), key, () -> loop.execute(() -> noted.complete(outcomes))));
    }

    private Outcome compare(Sender sender, Message message, Outcome outcome, Found found) {
        Hashes hashes = Hashes.of(sender, message);
        Decision decision = table.decide(sender, hashes);
        if (decision != Decision.DUPLICATE && found.state() == Found.State.CONFIRMED) {
            decision = found.detail().equals(hashes.content().hex()) ? Decision.DUPLICATE : Decision.CONFLICT;
        }
        if (decision == Decision.DUPLICATE) {
            return Outcome.DUPLICATE;
        }
        return decision == Decision.CONFLICT && !message.envelope().mayChange() ? Outcome.CONFLICT : outcome.inDoubt();
    }

    private boolean mayBeStored(Sender sender, Digest key, Found found) {
        return found.state() != Found.State.FREE || table.mayBeStored(sender, key);
    }

    private Future<List<Found>> look(Sender sender, List<Digest> keys, Executor loop) {
        if (shared == null) {
            return Future.succeededFuture(Collections.nCopies(keys.size(), Found.NO_ANSWER));
        }
        return Future.future(answered -> shared.look(
                brokers.apply(sender.broker()), keys, found -> loop.execute(() -> answered.complete(found))));
    }

    private static Digest keyOf(Sender sender, Supplier<Digest> head) {
        Digest request = head.get();
        return Digest.begin()
                .add(sender.vhost())
                .add(sender.client())
                .add(request)
                .finish();
    }
}

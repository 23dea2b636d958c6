package io.confirmgate.idempotency;

import io.confirmgate.idempotency.RetryTable.Decision;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Envelope.Repeats;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows one attempt, and keeps this replica's table and the shared ids in step with it before the caller hears anything. */
final class Tracker implements Attempt.Listener {
    private static final Outcome LOST_ELSEWHERE =
            Outcome.unknown("An earlier attempt, which this one waited for, lost its channel.");

    /** What is to happen to the attempt. With an {@code outcome}, it is over. */
    record Next(Action action, @Nullable Outcome outcome) {
        static final Next PUBLISH = new Next(Action.PUBLISH, null);
        static final Next CLAIM_AGAIN = new Next(Action.CLAIM_AGAIN, null);
        static final Next POLL = new Next(Action.POLL, null);
        static final Next WAIT = new Next(Action.NOTHING, null);

        static Next settle(Outcome outcome) {
            return new Next(Action.NOTHING, outcome);
        }
    }

    enum Action {
        PUBLISH,
        /** At once, under another key. */
        CLAIM_AGAIN,
        POLL,
        NOTHING
    }

    /** Where ids are kept. {@code shared} is null without Redis. */
    record Stores(RetryTable table, @Nullable SharedIds shared, Supplier<Digest> broker) {}

    final Attempt attempt;
    private final Attempt.Listener caller;
    private final Stores stores;
    private @Nullable Hashes hashes;
    private @Nullable Hashes contentScoped;
    private SharedIds.@Nullable Claim claim;
    private String awaited = Step.NONE;
    private @Nullable Decision decision;
    private @Nullable Outcome settledAs;

    Tracker(Attempt attempt, Attempt.Listener caller, Stores stores) {
        this.attempt = attempt;
        this.caller = caller;
        this.stores = stores;
    }

    /** What to ask Redis before the next {@link #decide}, if anything. */
    synchronized @Nullable Step request() {
        if (stores.shared == null
                || decision != null
                || settledAs != null
                || !envelope().callerChoseId()) {
            return null;
        }
        return claim(stores.shared).request(awaited);
    }

    synchronized Next decide(Found found) {
        if (!envelope().callerChoseId() || decision == Decision.PUBLISH) {
            return Next.PUBLISH;
        }
        if (found.state() == Found.State.DOUBTED) {
            // Redis has granted this content, and knows of later attempts than this replica's.
            stores.table.freeForAnyContent(attempt.sender(), entry().key());
        }
        Decision own = settledAs != null ? Decision.WAIT : stores.table.enter(entry(), attempt, found.grantsTheClaim());
        if (own == Decision.PUBLISH && found.isDoubt()) {
            // If this attempt is not sent after all, its caller must not hear that no queue has the message.
            stores.table.doubt(attempt.sender(), hashes().key());
        }
        if (own == Decision.PUBLISH && !found.grantsTheClaim()) {
            return follow(found);
        }
        if (own == Decision.PUBLISH) {
            decision = own;
            if (claim != null) {
                claim.keep();
            }
            return Next.PUBLISH;
        }
        if (claim != null && found.grantsTheClaim()) {
            claim.withdraw();
        }
        if (own == Decision.WAIT) {
            decision = own;
            return Next.WAIT;
        }
        return own == Decision.DUPLICATE || found.state() == Found.State.CONFIRMED
                ? Next.settle(Outcome.DUPLICATE)
                : conflict();
    }

    @Override
    public synchronized void overdue(Outcome provisional) {
        if (settledAs != null) {
            caller.overdue(settledAs);
        } else if (enterGeneratedId() && stores.shared != null) {
            // The caller is about to learn the id, and may send it to another replica.
            claim(stores.shared).keep();
            stores.shared.ask(List.of(claim(stores.shared).request(Step.NONE)), unused -> caller.overdue(provisional));
        } else {
            caller.overdue(provisional);
        }
    }

    @Override
    public synchronized void settled(Outcome outcome) {
        settledAs = outcome;
        if (outcome.leavesDoubt()) {
            var unused = enterGeneratedId();
        }
        if (decision == Decision.PUBLISH) {
            record(outcome);
        } else if (decision == Decision.WAIT) {
            stores.table.stopWaiting(entry().key(), attempt);
        }
        if (decision == Decision.PUBLISH && stores.shared != null) {
            // The caller's next request may go to another replica.
            claim(stores.shared).end(outcome, () -> caller.settled(outcome));
        } else {
            caller.settled(outcome);
        }
    }

    /** For an id that this replica would publish, and another has or had. */
    private Next follow(Found found) {
        return switch (found.state()) {
            case CONFIRMED -> Next.settle(Outcome.DUPLICATE);
            case NACKED -> Next.settle(Outcome.NACKED);
            case LOST -> Next.settle(LOST_ELSEWHERE);
            case HELD -> {
                awaited = found.detail();
                yield Next.POLL;
            }
            default -> conflict();
        };
    }

    private Next conflict() {
        if (contentScoped != null || !envelope().mayChange()) {
            return Next.settle(Outcome.CONFLICT);
        }
        contentScoped = hashes().withContentScopedKey();
        claim = null;
        return Next.CLAIM_AGAIN;
    }

    private void record(Outcome outcome) {
        if (contentScoped != null && outcome.leavesDoubt()) {
            // A repeat that is turned away unread is known only by its plain key.
            stores.table.doubt(attempt.sender(), hashes().key());
            if (stores.shared != null) {
                stores.shared.doubt(stores.broker.get(), hashes().key(), () -> {});
            }
        }
        stores.table
                .recordOutcome(attempt.sender(), entry(), outcome)
                .forEach(repeat -> repeat.settle(outcome.is(Kind.CONFIRMED) ? Outcome.DUPLICATE : outcome));
    }

    // Until its caller has reason to repeat it, a generated id costs no hash and no entry.
    private boolean enterGeneratedId() {
        if (decision != null || envelope().repeats() != Repeats.EXPECTED_IF_IN_DOUBT) {
            return false;
        }
        decision = stores.table.enter(hashes(), attempt, true);
        return decision == Decision.PUBLISH;
    }

    private SharedIds.Claim claim(SharedIds shared) {
        if (claim == null) {
            claim = shared.claimOn(stores.broker, entry());
        }
        return claim;
    }

    private Hashes hashes() {
        if (hashes == null) {
            hashes = Hashes.of(attempt.sender(), attempt.message());
        }
        return hashes;
    }

    private Hashes entry() {
        return contentScoped == null ? hashes() : contentScoped;
    }

    private Envelope envelope() {
        return attempt.message().envelope();
    }
}

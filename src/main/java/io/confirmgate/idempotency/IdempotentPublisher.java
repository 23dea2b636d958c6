package io.confirmgate.idempotency;

import io.confirmgate.idempotency.RetryTable.Decision;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Envelope.Repeats;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Publisher;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes it safe to repeat a message under the same id. When in doubt, it publishes. */
public final class IdempotentPublisher implements Publisher {

    private final Publisher inner;

    private final RetryTable table;
    private final @Nullable SharedIds shared;

    public IdempotentPublisher(Publisher inner, RetryTable table, @Nullable SharedIds shared) {
        this.inner = inner;

        this.table = table;
        this.shared = shared;
    }

    @Override
    public void publish(List<Attempt> attempts) {
        List<Tracker> trackers = new ArrayList<>(attempts.size());
        List<Digest> keys = new ArrayList<>();
        for (Attempt attempt : attempts) {
            attempt.intercept(caller -> {
                Tracker tracker = new Tracker(attempt, caller);
                trackers.add(tracker);
                if (shared != null && tracker.callerChoseId) {
                    keys.add(tracker.hashes().key());
                    if (attempt.message().envelope().mayChange()) {
                        keys.add(tracker.hashes().withContentScopedKey().key());
                    }
                }
                return tracker;
            });
        }
        if (shared == null || keys.isEmpty()) {
            publishNew(trackers, Map.of());
        } else {
            shared.lookUp(keys, confirmed -> publishNew(trackers, confirmed));
        }
    }

    private void publishNew(List<Tracker> trackers, Map<Digest, Digest> confirmedElsewhere) {
        List<Attempt> fresh = new ArrayList<>(trackers.size());
        for (Tracker tracker : trackers) {
            switch (tracker.decide(confirmedElsewhere)) {
                case PUBLISH -> fresh.add(tracker.attempt);
                case DUPLICATE -> tracker.attempt.settle(Outcome.DUPLICATE);
                case CONFLICT -> tracker.attempt.settle(Outcome.CONFLICT);
                case WAIT -> {}
            }
        }
        if (!fresh.isEmpty()) {
            inner.publish(fresh);
        }
    }

    /** Follows one attempt, and keeps the table in step with it before the caller hears anything. */
    private final class Tracker implements Attempt.Listener {
        final Attempt attempt;
        final boolean callerChoseId;
        private final Attempt.Listener caller;

        private @Nullable Hashes hashes;
        private @Nullable Hashes contentScoped;
        private @Nullable Decision decision;
        private @Nullable Outcome settledAs;

        Tracker(Attempt attempt, Attempt.Listener caller) {
            this.attempt = attempt;
            this.caller = caller;
            this.callerChoseId = attempt.message().envelope().callerChoseId();
        }

        synchronized Decision decide(Map<Digest, Digest> confirmedElsewhere) {
            if (!callerChoseId) {
                return Decision.PUBLISH;
            }
            if (settledAs != null) {
                return Decision.WAIT;
            }
            decision = table.enter(hashes(), attempt, confirmedElsewhere.get(hashes().key()));
            if (decision == Decision.CONFLICT && attempt.message().envelope().mayChange()) {
                contentScoped = hashes().withContentScopedKey();
                decision = table.enter(contentScoped, attempt, confirmedElsewhere.get(contentScoped.key()));
            }
            return decision;
        }

        @Override
        public synchronized void overdue(Outcome provisional) {
            if (settledAs == null) {
                enterGeneratedId();
            }
            caller.overdue(settledAs == null ? provisional : settledAs);
        }

        @Override
        public synchronized void settled(Outcome outcome) {
            settledAs = outcome;
            if (outcome.leavesDoubt()) {
                enterGeneratedId();
            }

            boolean published = decision == Decision.PUBLISH;
            boolean confirmed = outcome.is(Kind.CONFIRMED);
            if (published) {
                if (contentScoped != null && outcome.leavesDoubt()) {
                    // A repeat that is turned away unread is known only by its plain key.
                    table.doubt(attempt.sender(), hashes().key());
                }
                table.recordOutcome(attempt.sender(), entry(), outcome)
                        .forEach(repeat -> repeat.settle(confirmed ? Outcome.DUPLICATE : outcome));
            } else if (decision == Decision.WAIT) {
                table.stopWaiting(entry().key(), attempt);
            }

            if (published && confirmed && shared != null) {
                // The caller's next request may go to another replica.
                shared.remember(entry(), () -> caller.settled(outcome));
            } else {
                caller.settled(outcome);
            }
        }

        Hashes hashes() {
            if (hashes == null) {
                hashes = Hashes.of(attempt.sender(), attempt.message());
            }
            return hashes;
        }

        private Hashes entry() {
            return contentScoped == null ? hashes() : contentScoped;
        }

        // Until its caller has reason to repeat it, a generated id costs no hash and no entry.
        private void enterGeneratedId() {
            if (decision == null && attempt.message().envelope().repeats() == Repeats.EXPECTED_IF_IN_DOUBT) {
                decision = table.enter(hashes(), attempt, null);
            }
        }
    }
}

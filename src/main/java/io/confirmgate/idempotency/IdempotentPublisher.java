package io.confirmgate.idempotency;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Publisher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes it safe to repeat a message under the same id. When in doubt, it publishes. */
public final class IdempotentPublisher implements Publisher {
    private static final Duration FIRST_POLL = Duration.ofMillis(5);
    private static final Duration SLOWEST_POLL = Duration.ofMillis(200);

    private final Publisher inner;
    private final Tracker.Stores stores;

    /** {@code shared} is null without Redis. {@code broker} tells this broker from any other that uses the same one. */
    public IdempotentPublisher(Publisher inner, RetryTable table, @Nullable SharedIds shared, Supplier<Digest> broker) {
        this.inner = inner;
        this.stores = new Tracker.Stores(table, shared, broker);
    }

    @Override
    public void publish(List<Attempt> attempts) {
        List<Tracker> trackers = new ArrayList<>(attempts.size());
        for (Attempt attempt : attempts) {
            attempt.intercept(caller -> {
                Tracker tracker = new Tracker(attempt, caller, stores);
                trackers.add(tracker);
                return tracker;
            });
        }
        claim(trackers, FIRST_POLL);
    }

    private void claim(List<Tracker> trackers, Duration pause) {
        List<Step> requests = new ArrayList<>(0);
        BitSet asking = new BitSet();
        for (int i = 0; i < trackers.size(); i++) {
            Step request = trackers.get(i).request();
            if (request != null) {
                requests.add(request);
                asking.set(i);
            }
        }
        if (requests.isEmpty()) {
            act(trackers, asking, List.of(), pause);
        } else {
            shared().ask(requests, answers -> act(trackers, asking, answers, pause));
        }
    }

    private void act(List<Tracker> trackers, BitSet asked, List<Found> answers, Duration pause) {
        List<Tracker> ready = new ArrayList<>(trackers.size());
        List<Tracker> polling = new ArrayList<>(0);
        boolean again = false;
        for (int i = 0, answer = 0; i < trackers.size(); i++) {
            Tracker tracker = trackers.get(i);
            Tracker.Next next = tracker.decide(asked.get(i) ? answers.get(answer++) : Found.NO_ANSWER);
            if (next.outcome() != null) {
                tracker.attempt.settle(next.outcome());
            } else if (next.action() != Tracker.Action.NOTHING) {
                (next.action() == Tracker.Action.POLL ? polling : ready).add(tracker);
                again |= next.action() == Tracker.Action.CLAIM_AGAIN;
            }
        }
        if (!polling.isEmpty()) {
            shared().later(pause, () -> claim(polling, Collections.min(List.of(pause.multipliedBy(2), SLOWEST_POLL))));
        }
        if (again) {
            // The others wait for it, to keep their order.
            claim(ready, pause);
        } else if (!ready.isEmpty()) {
            List<Attempt> attempts = new ArrayList<>(ready.size());
            ready.forEach(tracker -> attempts.add(tracker.attempt));
            inner.publish(attempts);
        }
    }

    private SharedIds shared() {
        return Objects.requireNonNull(stores.shared());
    }
}

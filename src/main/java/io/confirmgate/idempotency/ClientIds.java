package io.confirmgate.idempotency;

import io.confirmgate.idempotency.RetryTable.Decision;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What this replica knows about one client's ids: in flight, confirmed or in doubt. Any other is free. Not thread-safe. */
final class ClientIds {

    private static final class InFlight {
        final Digest content;

        @Nullable
        Set<Attempt> repeats;

        InFlight(Digest content) {
            this.content = content;
        }

        void add(Attempt repeat) {
            if (repeats == null) {
                repeats = new LinkedHashSet<>();
            }
            repeats.add(repeat);
        }
    }

    private final Duration window;
    private final ExpiringIds confirmed;
    /** The ids that a queue may hold. */
    private final ExpiringIds doubted;

    private final Map<Digest, InFlight> inFlight = new HashMap<>();
    /** Until then, any id may be one whose doubt had to make room for another. */
    private long doubtsMissingUntil = System.nanoTime();

    ClientIds(Duration window) {
        this.window = window;
        this.confirmed = new ExpiringIds(window, System::nanoTime);
        this.doubted = new ExpiringIds(window, System::nanoTime);
    }

    Decision decide(Hashes hashes) {
        InFlight earlier = inFlight.get(hashes.key());
        if (earlier != null) {
            return earlier.content.equals(hashes.content()) ? Decision.WAIT : Decision.CONFLICT;
        }
        ExpiringIds.Entry stored = confirmed.get(hashes.key());
        if (stored != null) {
            return hashes.content().equals(stored.content()) ? Decision.DUPLICATE : Decision.CONFLICT;
        }
        ExpiringIds.Entry doubt = doubted.get(hashes.key());
        return doubt == null || doubt.content() == null || hashes.content().equals(doubt.content())
                ? Decision.PUBLISH
                : Decision.CONFLICT;
    }

    Decision enter(Hashes hashes, Attempt attempt, boolean mayPublish) {
        Decision decision = decide(hashes);
        if (decision == Decision.PUBLISH && mayPublish) {
            inFlight.put(hashes.key(), new InFlight(hashes.content()));
        } else if (decision == Decision.WAIT) {
            Objects.requireNonNull(inFlight.get(hashes.key())).add(attempt);
        }
        return decision;
    }

    // Only a confirm ends the doubt about an earlier attempt.
    List<Attempt> recordOutcome(Hashes hashes, Outcome outcome) {
        if (outcome.is(Kind.CONFIRMED)) {
            doubted.remove(hashes.key());
            confirmed.put(hashes.key(), hashes.content());
        } else if (outcome.is(Kind.UNKNOWN)) {
            doubted.put(hashes.key(), hashes.content());
        } else if (outcome.is(Kind.NACKED) || (!outcome.is(Kind.NOT_SENT) && doubted.get(hashes.key()) != null)) {
            doubted.put(hashes.key(), null);
        }
        InFlight ended = inFlight.remove(hashes.key());
        return ended == null || ended.repeats == null ? List.of() : List.copyOf(ended.repeats);
    }

    void doubt(Digest key) {
        ExpiringIds.Entry earlier = doubted.get(key);
        doubted.put(key, earlier == null ? null : earlier.content());
    }

    void freeForAnyContent(Digest key) {
        if (doubted.get(key) != null) {
            doubted.put(key, null);
        }
    }

    void stopWaiting(Digest key, Attempt repeat) {
        InFlight earlier = inFlight.get(key);
        if (earlier != null && earlier.repeats != null) {
            earlier.repeats.remove(repeat);
        }
    }

    boolean mayBeStored(Digest key) {
        return inFlight.containsKey(key) || confirmed.get(key) != null || doubted.get(key) != null || lacksDoubts();
    }

    int inFlight() {
        return inFlight.size();
    }

    long remembered() {
        return (long) confirmed.size() + doubted.size();
    }

    /** Drops what has expired, and returns whether that leaves nothing to know. */
    boolean expire() {
        confirmed.removeExpired();
        doubted.removeExpired();
        return remembered() == 0 && inFlight.isEmpty() && !lacksDoubts();
    }

    // Forgetting a confirm costs a second copy. Forgetting a doubt would cost the truth.
    void evictOne() {
        if (confirmed.size() > 0) {
            confirmed.removeOldest();
        } else {
            doubted.removeOldest();
            doubtsMissingUntil = System.nanoTime() + window.toNanos();
        }
    }

    private boolean lacksDoubts() {
        return System.nanoTime() - doubtsMissingUntil < 0;
    }
}

package io.confirmgate.idempotency;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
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
    /** An id that a queue may hold. Without {@code content}, it is free for any message all the same. */
    private record Doubt(@Nullable Digest content) {
        static final Doubt FREE = new Doubt(null);
    }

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
    private final Cache<Digest, Digest> confirmed;
    private final Cache<Digest, Doubt> doubted;
    private final Map<Digest, InFlight> inFlight = new HashMap<>();
    /** Until then, any id may be one whose doubt had to make room for another. */
    private long doubtsMissingUntil = System.nanoTime();

    ClientIds(Duration window) {
        this.window = window;
        Caffeine<Object, Object> expiring =
                Caffeine.newBuilder().expireAfterWrite(window).executor(Runnable::run);
        this.confirmed = expiring.build();
        this.doubted = expiring.build();
    }

    Decision decide(Hashes hashes) {
        InFlight earlier = inFlight.get(hashes.key());
        if (earlier != null) {
            return earlier.content.equals(hashes.content()) ? Decision.WAIT : Decision.CONFLICT;
        }
        Digest stored = confirmed.getIfPresent(hashes.key());
        if (stored != null) {
            return stored.equals(hashes.content()) ? Decision.DUPLICATE : Decision.CONFLICT;
        }
        Doubt doubt = doubted.getIfPresent(hashes.key());
        return doubt == null || doubt.content == null || doubt.content.equals(hashes.content())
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
            doubted.invalidate(hashes.key());
            confirmed.put(hashes.key(), hashes.content());
        } else if (outcome.is(Kind.UNKNOWN)) {
            doubted.put(hashes.key(), new Doubt(hashes.content()));
        } else if (outcome.is(Kind.NACKED)
                || (!outcome.is(Kind.NOT_SENT) && doubted.getIfPresent(hashes.key()) != null)) {
            doubted.put(hashes.key(), Doubt.FREE);
        }
        InFlight ended = inFlight.remove(hashes.key());
        return ended == null || ended.repeats == null ? List.of() : List.copyOf(ended.repeats);
    }

    void doubt(Digest key) {
        doubted.put(key, Objects.requireNonNullElse(doubted.getIfPresent(key), Doubt.FREE));
    }

    void freeForAnyContent(Digest key) {
        doubted.asMap().replace(key, Doubt.FREE);
    }

    void stopWaiting(Digest key, Attempt repeat) {
        InFlight earlier = inFlight.get(key);
        if (earlier != null && earlier.repeats != null) {
            earlier.repeats.remove(repeat);
        }
    }

    boolean mayBeStored(Digest key) {
        return inFlight.containsKey(key)
                || confirmed.getIfPresent(key) != null
                || doubted.getIfPresent(key) != null
                || lacksDoubts();
    }

    int inFlight() {
        return inFlight.size();
    }

    long remembered() {
        return confirmed.estimatedSize() + doubted.estimatedSize();
    }

    /** Drops what has expired, and returns whether that leaves nothing to know. */
    boolean expire() {
        confirmed.cleanUp();
        doubted.cleanUp();
        return remembered() == 0 && inFlight.isEmpty() && !lacksDoubts();
    }

    // Forgetting a confirm costs a second copy. Forgetting a doubt would cost the truth.
    void evictOne() {
        boolean onlyDoubts = confirmed.estimatedSize() == 0;
        Cache<Digest, ?> cache = onlyDoubts ? doubted : confirmed;
        // Caffeine's own size bound favours what was used before, and would drop the newest ids: those about to be
        // retried.
        cache.invalidateAll(
                cache.policy().expireAfterWrite().orElseThrow().oldest(1).keySet());
        if (onlyDoubts) {
            doubtsMissingUntil = System.nanoTime() + window.toNanos();
        }
    }

    private boolean lacksDoubts() {
        return System.nanoTime() - doubtsMissingUntil < 0;
    }
}

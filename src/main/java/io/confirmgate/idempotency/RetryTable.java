package io.confirmgate.idempotency;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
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

/** What this replica knows about each id: in flight, confirmed or in doubt. Any other id is free. */
public final class RetryTable {
    enum Decision {
        PUBLISH,
        WAIT,
        DUPLICATE,
        CONFLICT
    }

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

    private final int maxIds;
    private final Duration window;
    private final Cache<Digest, Digest> confirmed;
    private final Cache<Digest, Doubt> doubted;
    private final Map<Digest, InFlight> inFlight = new HashMap<>();
    private long evictions;

    /** Until then, any id may be one whose doubt had to make room for another. */
    private long doubtsMissingUntil = System.nanoTime();

    public RetryTable(Duration window, int maxIds) {
        this.maxIds = maxIds;
        this.window = window;
        Caffeine<Object, Object> expiring =
                Caffeine.newBuilder().expireAfterWrite(window).executor(Runnable::run);
        this.confirmed = expiring.build();
        this.doubted = expiring.build();
    }

    /** Changes nothing. {@code shared} is the content that another replica had confirmed under this key, if any. */
    synchronized Decision decide(Hashes hashes, @Nullable Digest shared) {
        InFlight earlier = inFlight.get(hashes.key());
        if (earlier != null) {
            return earlier.content.equals(hashes.content()) ? Decision.WAIT : Decision.CONFLICT;
        }
        Digest own = confirmed.getIfPresent(hashes.key());
        Digest stored = own == null ? shared : own;
        if (stored != null) {
            return stored.equals(hashes.content()) ? Decision.DUPLICATE : Decision.CONFLICT;
        }
        Doubt doubt = doubted.getIfPresent(hashes.key());
        return doubt == null || doubt.content == null || doubt.content.equals(hashes.content())
                ? Decision.PUBLISH
                : Decision.CONFLICT;
    }

    /** Decides, and takes note of an attempt that is to publish or to wait. */
    synchronized Decision enter(Hashes hashes, Attempt attempt, @Nullable Digest shared) {
        Decision decision = decide(hashes, shared);
        if (decision == Decision.PUBLISH) {
            inFlight.put(hashes.key(), new InFlight(hashes.content()));
        } else if (decision == Decision.WAIT) {
            Objects.requireNonNull(inFlight.get(hashes.key())).add(attempt);
        }
        return decision;
    }

    /**
     * Records the outcome of an attempt that was told to publish, and returns the repeats that waited for it. Only a
     * confirm ends the doubt about an earlier attempt.
     */
    synchronized List<Attempt> recordOutcome(Hashes hashes, Outcome outcome) {
        if (outcome.is(Kind.CONFIRMED)) {
            doubted.invalidate(hashes.key());
            put(confirmed, hashes.key(), hashes.content());
        } else if (outcome.is(Kind.UNKNOWN)) {
            put(doubted, hashes.key(), new Doubt(hashes.content()));
        } else if (outcome.is(Kind.NACKED)
                || (!outcome.is(Kind.NOT_SENT) && doubted.getIfPresent(hashes.key()) != null)) {
            put(doubted, hashes.key(), Doubt.FREE);
        }
        InFlight ended = inFlight.remove(hashes.key());
        return ended == null || ended.repeats == null ? List.of() : List.copyOf(ended.repeats);
    }

    /** Starts or prolongs a doubt, and leaves alone what may be published under the key. */
    synchronized void doubt(Digest key) {
        put(doubted, key, Objects.requireNonNullElse(doubted.getIfPresent(key), Doubt.FREE));
    }

    synchronized void stopWaiting(Digest key, Attempt repeat) {
        InFlight earlier = inFlight.get(key);
        if (earlier != null && earlier.repeats != null) {
            earlier.repeats.remove(repeat);
        }
    }

    /** Whether a queue may hold, or may yet get, a message with this key. */
    synchronized boolean mayBeStored(Digest key) {
        return inFlight.containsKey(key)
                || confirmed.getIfPresent(key) != null
                || doubted.getIfPresent(key) != null
                || System.nanoTime() - doubtsMissingUntil < 0;
    }

    public synchronized long size() {
        return cleanedSize() + inFlight.size();
    }

    /** How many ids were forgotten before their window had passed. */
    public synchronized long evictions() {
        return evictions;
    }

    // Caffeine's own size bound favours what was used before, and would drop the newest ids: those about to be retried.
    private <T> void put(Cache<Digest, T> cache, Digest key, T value) {
        cache.put(key, value);
        if (confirmed.estimatedSize() + doubted.estimatedSize() > maxIds && cleanedSize() > maxIds) {
            // Forgetting a confirm costs a second copy. Forgetting a doubt would cost the truth.
            boolean onlyDoubts = confirmed.estimatedSize() == 0;
            evictOldest(onlyDoubts ? doubted : confirmed);
            if (onlyDoubts) {
                doubtsMissingUntil = System.nanoTime() + window.toNanos();
            }
        }
    }

    private void evictOldest(Cache<Digest, ?> cache) {
        Set<Digest> oldest = cache.policy()
                .expireAfterWrite()
                .orElseThrow()
                .oldest(1 + maxIds / 1000)
                .keySet();
        cache.invalidateAll(oldest);
        evictions += oldest.size();
    }

    private long cleanedSize() {
        confirmed.cleanUp();
        doubted.cleanUp();
        return confirmed.estimatedSize() + doubted.estimatedSize();
    }
}

package io.confirmgate.idempotency;

import io.confirmgate.message.Digest;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Ids with their content, each kept for one window after it was last put. Not thread-safe. */
final class ExpiringIds {
    /** Without {@code content}, the id is free for any message. */
    record Entry(@Nullable Digest content, long until) {}

    private final long windowNanos;
    /** All have the same window, so the oldest comes first and also expires first. */
    private final Map<Digest, Entry> entries = new LinkedHashMap<>();

    ExpiringIds(Duration window) {
        this.windowNanos = window.toNanos();
    }

    @Nullable
    Entry get(Digest key) {
        Entry entry = entries.get(key);
        return entry == null || hasExpired(entry, System.nanoTime()) ? null : entry;
    }

    void put(Digest key, @Nullable Digest content) {
        long now = System.nanoTime();
        removeExpired(now);
        entries.remove(key);
        entries.put(key, new Entry(content, now + windowNanos));
    }

    void remove(Digest key) {
        entries.remove(key);
    }

    void removeOldest() {
        entries.remove(entries.keySet().iterator().next());
    }

    void removeExpired(long now) {
        for (Iterator<Entry> each = entries.values().iterator(); each.hasNext() && hasExpired(each.next(), now); ) {
            each.remove();
        }
    }

    /** With those that have expired since {@link #removeExpired}. */
    int size() {
        return entries.size();
    }

    private static boolean hasExpired(Entry entry, long now) {
        return now - entry.until >= 0;
    }
}

package io.confirmgate.idempotency;

import io.confirmgate.message.Digest;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Ids with their content, each kept for one window after it was last put. Not thread-safe.
 *
 * <p>They are rows of numbers in a ring, oldest first, with a chain of rows for each hash. As objects in a map they
 * would take twice the room, and the garbage collector would copy each of them.
 */
final class ExpiringIds {
    /** Without {@code content}, the id is free for any message. */
    record Entry(@Nullable Digest content) {}

    private static final int KEY = 0;
    private static final int CONTENT = 2;
    private static final int UNTIL = 4;
    private static final int WIDTH = 5;
    private static final Digest NO_CONTENT = new Digest(-1, -1);

    private static final int END = -1;
    private static final int REMOVED = -2;

    private final long windowNanos;
    private final LongSupplier nanoTime;
    /** So that a caller cannot choose ids that share a chain. */
    private final long salt = ThreadLocalRandom.current().nextLong() | 1;

    private long[] rows = new long[WIDTH];
    private int[] firstInChain = {END};
    private int[] nextInChain = {END};
    private int oldest;
    private int usedRows;
    private int size;

    ExpiringIds(Duration window, LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.windowNanos = window.toNanos();
    }

    @Nullable
    Entry get(Digest key) {
        int row = find(key);
        if (row == END || hasExpired(row, nanoTime.getAsLong())) {
            return null;
        }
        Digest content = digestAt(rows, row, CONTENT);
        return new Entry(content.equals(NO_CONTENT) ? null : content);
    }

    void put(Digest key, @Nullable Digest content) {
        remove(key);
        removeExpired();
        if (usedRows == capacity()) {
            resize();
        }
        append(key, content == null ? NO_CONTENT : content, nanoTime.getAsLong() + windowNanos);
    }

    void remove(Digest key) {
        int row = find(key);
        if (row != END) {
            remove(row);
        }
    }

    void removeOldest() {
        remove(oldest);
    }

    void removeExpired() {
        long now = nanoTime.getAsLong();
        while (size > 0 && hasExpired(oldest, now)) {
            remove(oldest);
        }
        if (size < capacity() / 8) {
            resize();
        }
    }

    /** With those that have expired since {@link #removeExpired}. */
    int size() {
        return size;
    }

    private int find(Digest key) {
        int row = size == 0 ? END : firstInChain[chainOf(key)];
        while (row != END && !digestAt(rows, row, KEY).equals(key)) {
            row = nextInChain[row];
        }
        return row;
    }

    private void append(Digest key, Digest content, long until) {
        int row = (oldest + usedRows++) % capacity();
        int start = row * WIDTH;
        rows[start + KEY] = key.high();
        rows[start + KEY + 1] = key.low();
        rows[start + CONTENT] = content.high();
        rows[start + CONTENT + 1] = content.low();
        rows[start + UNTIL] = until;
        nextInChain[row] = firstInChain[chainOf(key)];
        firstInChain[chainOf(key)] = row;
        size++;
    }

    private void remove(int row) {
        int chain = chainOf(digestAt(rows, row, KEY));
        if (firstInChain[chain] == row) {
            firstInChain[chain] = nextInChain[row];
        } else {
            int before = firstInChain[chain];
            while (nextInChain[before] != row) {
                before = nextInChain[before];
            }
            nextInChain[before] = nextInChain[row];
        }
        nextInChain[row] = REMOVED;
        size--;
        for (; usedRows > 0 && nextInChain[oldest] == REMOVED; usedRows--) {
            oldest = (oldest + 1) % capacity();
        }
    }

    private void resize() {
        long[] oldRows = rows;
        int[] oldNext = nextInChain;
        int from = oldest;
        int count = usedRows;
        int capacity = size + size / 2 + 1;
        rows = new long[capacity * WIDTH];
        firstInChain = new int[capacity];
        nextInChain = new int[capacity];
        Arrays.fill(firstInChain, END);
        oldest = usedRows = size = 0;
        for (int i = 0; i < count; i++) {
            int row = (from + i) % oldNext.length;
            if (oldNext[row] != REMOVED) {
                append(digestAt(oldRows, row, KEY), digestAt(oldRows, row, CONTENT), oldRows[row * WIDTH + UNTIL]);
            }
        }
    }

    private int capacity() {
        return nextInChain.length;
    }

    private int chainOf(Digest key) {
        return (int) ((key.low() * salt) >>> 33) % capacity();
    }

    private static Digest digestAt(long[] rows, int row, int column) {
        return new Digest(rows[row * WIDTH + column], rows[row * WIDTH + column + 1]);
    }

    private boolean hasExpired(int row, long now) {
        return now - rows[row * WIDTH + UNTIL] >= 0;
    }
}

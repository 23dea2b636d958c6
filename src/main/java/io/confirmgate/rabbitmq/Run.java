package io.confirmgate.rabbitmq;

import io.confirmgate.message.Attempt;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The messages that one request has for one destination. Order holds only within a channel, so a run keeps to one for
 * as long as any of it is unconfirmed.
 */
final class Run {
    final RequestQuota quota;
    final long since;
    final ArrayDeque<Attempt> unwritten = new ArrayDeque<>(1);

    /** Null while nothing of the run is unconfirmed. */
    @Nullable
    PooledChannel channel;

    private int length;
    private int unconfirmed;
    private Share share = Share.REGULAR;

    Run(RequestQuota quota, long since) {
        this.quota = quota;
        this.since = since;
    }

    void add(Attempt attempt) {
        unwritten.add(attempt);
        length++;
    }

    /** Whether it needs more than one round trip, and so would keep a channel full. */
    boolean isLong() {
        return length > PooledChannel.WINDOW;
    }

    /** The next message. Those that missed their deadline are dropped, from either end since it takes the last first. */
    @Nullable
    Attempt head() {
        while (!unwritten.isEmpty() && !unwritten.getLast().isWaiting()) {
            unwritten.removeLast();
        }
        while (!unwritten.isEmpty() && !unwritten.getFirst().isWaiting()) {
            unwritten.removeFirst();
        }
        return unwritten.peek();
    }

    void written(PooledChannel on, Share of) {
        if (unconfirmed++ == 0) {
            channel = on;
            share = of;
            quota.count(share, 1);
        }
    }

    void settled() {
        if (--unconfirmed == 0) {
            channel = null;
            quota.count(share, -1);
        }
    }
}

package io.confirmgate.rabbitmq;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps one request to half of a share of the channels, however many destinations it names. */
final class RequestQuota {
    private int regularRuns;
    private int trialRuns;
    private @Nullable Map<Share, Set<DestinationQueue>> waiting;

    void count(Share share, int runs) {
        if (share == Share.REGULAR) {
            regularRuns += runs;
        } else {
            trialRuns += runs;
        }
    }

    boolean allows(Share share, ChannelPool pool) {
        return (share == Share.REGULAR ? regularRuns : trialRuns) < Math.max(1, pool.sizeOf(share) / 2);
    }

    void await(Share share, DestinationQueue queue) {
        if (waiting == null) {
            waiting = new EnumMap<>(Share.class);
        }
        waiting.computeIfAbsent(share, unused -> new LinkedHashSet<>()).add(queue);
    }

    boolean isAwaited() {
        return waiting != null;
    }

    /** Takes out the first destination that waits for quota which is now free. */
    @Nullable
    DestinationQueue nextToServe(ChannelPool pool) {
        for (Share share : Share.values()) {
            Set<DestinationQueue> queues = waiting == null ? null : waiting.get(share);
            if (queues != null && !queues.isEmpty() && allows(share, pool)) {
                return ChannelPool.removeFirst(queues);
            }
        }
        return null;
    }
}

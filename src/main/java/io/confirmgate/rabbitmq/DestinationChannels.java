package io.confirmgate.rabbitmq;

import io.confirmgate.message.Outcome;
import io.confirmgate.message.Sender;
import io.confirmgate.rabbitmq.ChannelPool.Need;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The channels lent to one exchange, or to one queue of the default exchange. No other destination shares them, so one
 * that fails or gets stuck does so alone. All clients do share them, since the broker pays for each channel in use.
 */
final class DestinationChannels {
    /** Not counting stuck ones. With full windows, they keep a broker 100 ms away as busy as a near one. */
    static final int MAX_CHANNELS = 16;

    final History history;
    final List<PooledChannel> channels = new ArrayList<>(1);
    final Map<Sender, DestinationQueue> queues = new LinkedHashMap<>(2);
    /** The queues that have set a run aside, starting with the one that has gone longest without a write. */
    final Set<DestinationQueue> waiting = new LinkedHashSet<>(2);

    private final ChannelPool pool;
    private @Nullable PooledChannel lastChannel;

    DestinationChannels(History history, ChannelPool pool) {
        this.history = history;
        this.pool = pool;
    }

    /** With no channel to be had, the queue is put down for the next. */
    @Nullable
    PooledChannel borrow(Need need, DestinationQueue queue) {
        PooledChannel channel = pool.lend(need, queue, lastChannel);
        if (channel != null) {
            channel.owner = this;
            channels.add(channel);
            lastChannel = channel;
        }
        return channel;
    }

    void giveBack(PooledChannel channel) {
        channels.remove(channel);
        channel.owner = null;
        channel.probing = false;
        channel.draining = false;
        channel.stuckKeys = Set.of();
        pool.giveBack(channel);
    }

    boolean mayHaveMoreChannels() {
        return channels.size() < MAX_CHANNELS
                || channels.stream().filter(channel -> !channel.isStuck()).count() < MAX_CHANNELS;
    }

    boolean hasStuckChannel() {
        for (PooledChannel channel : channels) {
            if (channel.isStuck()) {
                return true;
            }
        }
        return false;
    }

    /** Ends, unwritten, every message that has waited since {@code time} or longer, or those with one routing key. */
    void endWaiting(long time, @Nullable String routingKey, Outcome outcome, List<Settlement> settlements) {
        queues.values().forEach(queue -> queue.endWaiting(time, routingKey, outcome, settlements));
    }

    /** Forgets the queues that hold nothing, and returns whether that leaves nothing at all. */
    boolean dropIdleQueues() {
        queues.values().forEach(DestinationQueue::dropExpiredRuns);
        queues.values().removeIf(queue -> !queue.hasRuns());
        waiting.clear();
        return queues.isEmpty() && channels.isEmpty();
    }
}

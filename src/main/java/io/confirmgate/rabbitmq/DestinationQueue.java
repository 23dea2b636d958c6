package io.confirmgate.rabbitmq;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Sender;
import io.confirmgate.rabbitmq.ChannelPool.Need;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One client's unwritten messages for one destination. A run that cannot go on is set aside, and holds up no other.
 */
final class DestinationQueue {
    private static final int MOST_STUCK_PROBES = 4;

    /** A message that is claimed for a channel. */
    record Placement(Run run, Attempt attempt, PooledChannel channel) {}

    final Sender sender;
    final DestinationChannels destination;
    boolean hasTurn;

    private final History history;

    private final ChannelPool pool;
    private final SizeGuard sizes;
    private final List<PooledChannel> channels;
    /** Runs that have not been looked at yet. */
    private final ArrayDeque<Run> arrived = new ArrayDeque<>(1);

    /** Runs that were set aside and are due for another look. */
    private final ArrayDeque<Run> ready = new ArrayDeque<>(0);

    /** Runs that lack only room. While the first finds none, neither would the others. */
    private final ArrayDeque<Run> awaitingRoom = new ArrayDeque<>(0);

    /** Runs that the next confirm may let go on. */
    private final ArrayDeque<Run> awaitingConfirm = new ArrayDeque<>(0);

    /** Runs that wait for something rarer, and may be too many to look at after each confirm. */
    private final ArrayDeque<Run> held = new ArrayDeque<>(0);

    DestinationQueue(Sender sender, DestinationChannels destination, ChannelPool pool, SizeGuard sizes) {
        this.sender = sender;
        this.destination = destination;
        this.history = destination.history;
        this.channels = destination.channels;
        this.pool = pool;
        this.sizes = sizes;
    }

    void add(Run run) {
        arrived.add(run);
    }

    boolean hasReadyRuns() {
        return !arrived.isEmpty() || !ready.isEmpty() || !awaitingRoom.isEmpty();
    }

    boolean hasRuns() {
        return hasReadyRuns() || hasRunsSetAside();
    }

    boolean hasRunsSetAside() {
        return !awaitingRoom.isEmpty() || !awaitingConfirm.isEmpty() || !held.isEmpty();
    }

    /** Claims the oldest message that a channel can take now. */
    @Nullable
    Placement place(long now) {
        Placement placed = placeFrom(ready, now);
        placed = placed == null ? placeFrom(awaitingRoom, now) : placed;
        placed = placed == null ? placeFrom(arrived, now) : placed;
        if (placed != null) {
            destination.waiting.remove(this);
        }
        if (hasRunsSetAside()) {
            destination.waiting.add(this);
        }
        return placed;
    }

    /** Gives the runs that were set aside another try. */
    void retry(boolean heldToo) {
        if (heldToo) {
            putBack(arrived);
            putBack(awaitingRoom);
            putBack(held);
        }
        putBack(awaitingConfirm);
    }

    void dropExpiredRuns() {
        retry(true);
        ready.removeIf(run -> run.head() == null);
    }

    void endWaiting(long time, @Nullable String routingKey, Outcome outcome, List<Settlement> settlements) {
        retry(true);
        for (Run run : ready) {
            for (Iterator<Attempt> each = run.unwritten.iterator(); run.since - time <= 0 && each.hasNext(); ) {
                Attempt attempt = each.next();
                if (routingKey == null || routingKey.equals(keyOf(attempt.message()))) {
                    each.remove();
                    settlements.add(new Settlement(attempt, outcome, run, time));
                }
            }
        }
    }

    private @Nullable Placement placeFrom(ArrayDeque<Run> runs, long now) {
        for (Run run = runs.poll(); run != null; run = runs.poll()) {
            Attempt next = run.head();
            if (next == null) {
                continue;
            }
            Message message = next.message();
            boolean probe = history.needsProbe(keyOf(message), now) || sizes.mightBeRefused(message.body().length);
            Need need = pool.needOf(probe || destination.hasStuckChannel(), history.wasGivenUp());
            PooledChannel channel = channelFor(run, message, probe, need, now);
            if (channel == null) {
                if (runs == awaitingRoom && runs.peekLast() == run) {
                    // It still lacks room, and keeps its place.
                    runs.addFirst(runs.removeLast());
                    return null;
                }
                continue;
            }
            if (next.claim()) {
                run.unwritten.remove();
                if (!run.unwritten.isEmpty()) {
                    ready.addFirst(run);
                }
                run.written(channel, need.share());
                channel.probing = probe;
                return new Placement(run, next, channel);
            }
            // Its deadline came first.
            runs.addFirst(run);
            if (channel.ledger.isEmpty()) {
                destination.giveBack(channel);
            }
        }
        return null;
    }

    /** Null if the run must wait, and has been set aside. */
    private @Nullable PooledChannel channelFor(Run run, Message message, boolean probe, Need need, long now) {
        if (run.channel != null) {
            return !probe && run.channel.accepts(run, message) ? run.channel : setAside(run, awaitingConfirm);
        }
        if (!run.quota.allows(need.share(), pool)) {
            run.quota.await(need.share(), this);
            return setAside(run, held);
        }
        if (probe) {
            return channelForProbe(run, keyOf(message), need, now);
        }
        if (destination.hasStuckChannel()
                && channels.stream().anyMatch(channel -> channel.stuckKeys.contains(keyOf(message)))) {
            // It will be stuck as well, and must not use up the room of the exchange's other queues.
            return channels.stream()
                    .filter(channel -> channel.stuckKeys.contains(keyOf(message)) && channel.accepts(run, message))
                    .findFirst()
                    .orElseGet(() -> setAside(run, held));
        }
        return sharedChannelFor(run, message, need);
    }

    private @Nullable PooledChannel channelForProbe(Run run, String key, Need need, long now) {
        List<PooledChannel> alike = channels.stream()
                .filter(channel -> channel.probing && (history.wasRefused() || channel.ledger.holdsKey(key)))
                .toList();
        if (!history.mayProbe(key, now)
                || alike.size() >= MOST_STUCK_PROBES
                || !alike.stream().allMatch(PooledChannel::isStuck)) {
            return setAside(run, held);
        }
        if (!destination.mayHaveMoreChannels()) {
            return setAside(run, awaitingConfirm);
        }
        PooledChannel channel = destination.borrow(need, this);
        return channel == null ? setAside(run, held) : channel;
    }

    // Work is packed onto few channels, since the broker confirms each channel's messages together.
    private @Nullable PooledChannel sharedChannelFor(Run run, Message message, Need need) {
        PooledChannel tight = null;
        boolean roomForOthers = run.isLong();
        for (PooledChannel channel : channels) {
            if (!channel.isStuck() && channel.accepts(run, message)) {
                if (channel.suits(run)) {
                    return channel;
                }
                tight = tight == null || channel.roomFor(run) > tight.roomFor(run) ? channel : tight;
            }
            roomForOthers |= !channel.isStuck() && channel.roomFor(run) > 0;
        }
        PooledChannel channel = destination.mayHaveMoreChannels() ? destination.borrow(need, this) : null;
        if (channel != null || tight != null) {
            return channel == null ? tight : channel;
        }
        return setAside(run, roomForOthers ? awaitingConfirm : awaitingRoom);
    }

    private static @Nullable PooledChannel setAside(Run run, ArrayDeque<Run> with) {
        with.add(run);
        return null;
    }

    private void putBack(ArrayDeque<Run> runs) {
        while (!runs.isEmpty()) {
            ready.addFirst(runs.removeLast());
        }
    }

    private static String keyOf(Message message) {
        return message.destination().routingKey();
    }
}

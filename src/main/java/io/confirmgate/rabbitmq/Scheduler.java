package io.confirmgate.rabbitmq;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Sender;
import io.confirmgate.message.Turns;
import io.confirmgate.rabbitmq.DestinationQueue.Placement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one connection, which message is written next and on which channel. Events come in as calls and
 * {@link Effects} come out. It does no I/O, reads no clock and settles no attempt itself, so a model can drive it.
 */
final class Scheduler {
    private static final int MOST_HISTORIES = 10_000;

    /** A blocked broker still confirms what it holds once the alarm clears, so it gets this many times longer. */
    private static final int PATIENCE_WHILE_BLOCKED = 10;

    private final Object lock = new Object();
    private final Patience patience;

    @GuardedBy("lock")
    private final ChannelPool pool;

    @GuardedBy("lock")
    private final SizeGuard sizes = new SizeGuard();

    @GuardedBy("lock")
    private final Map<Destination.Group, DestinationChannels> destinations = new LinkedHashMap<>();

    @GuardedBy("lock")
    private final Map<Destination.Group, History> histories = History.leastRecentlyUsed(MOST_HISTORIES);

    /** Clients take turns, one message each, and so do a client's destinations. */
    @GuardedBy("lock")
    private final Turns<Sender, DestinationQueue> turns = new Turns<>();

    @GuardedBy("lock")
    private final Set<RequestQuota> freedQuotas = new LinkedHashSet<>();

    @GuardedBy("lock")
    private int unconfirmed;

    @GuardedBy("lock")
    private int enqueuedSinceFlush;

    @GuardedBy("lock")
    private boolean gathering;

    @GuardedBy("lock")
    private long unblockedAt;

    /** When the broker last replied, or was first asked to open or close a channel. */
    @GuardedBy("lock")
    private long heardAt;

    // Written under the lock.
    private volatile @Nullable Outcome blocked;
    private volatile @Nullable Outcome ended;

    Scheduler(int maxChannels, Patience patience, long now) {
        this.patience = patience;
        this.pool = new ChannelPool(maxChannels);
        this.unblockedAt = now;
        this.heardAt = now;
    }

    /** Why nothing can be sent now, if that is so. */
    @Nullable
    Outcome obstacle() {
        return ended != null ? ended : blocked;
    }

    boolean hasEnded() {
        return ended != null;
    }

    int openChannels() {
        synchronized (lock) {
            return hasEnded() ? 0 : pool.openChannels();
        }
    }

    /** The messages of one request. */
    Effects enqueued(List<Attempt> attempts, long now) {
        RequestQuota quota = new RequestQuota();
        Map<Destination.Group, Run> runs = new LinkedHashMap<>(2);
        for (Attempt attempt : attempts) {
            Run run = runs.computeIfAbsent(attempt.message().destination().group(), group -> new Run(quota, now));
            run.add(attempt);
            attempt.onWithdrawal(() -> expired(run));
        }
        Effects effects = new Effects();
        synchronized (lock) {
            Outcome obstacle = obstacle();
            for (Map.Entry<Destination.Group, Run> entry : runs.entrySet()) {
                Run run = entry.getValue();
                if (obstacle == null) {
                    DestinationQueue queue = queueOf(attempts.get(0).sender(), entry.getKey());
                    queue.add(run);
                    giveTurn(queue);
                } else {
                    run.unwritten.forEach(
                            attempt -> effects.settlements.add(new Settlement(attempt, obstacle, run, now)));
                }
            }
            enqueuedSinceFlush += attempts.size();
            return complete(effects, now);
        }
    }

    /**
     * The writer is free. If there is nothing to write it flushes, and if it {@code wrote} before, it then lets the next
     * messages gather for a moment: it is woken from that only if the broker would otherwise be idle.
     */
    Effects writerReady(boolean wrote, long now) {
        Effects effects = new Effects();
        synchronized (lock) {
            gathering = wrote;
            while (effects.write == null) {
                DestinationQueue queue = nextTurn();
                if (queue == null) {
                    enqueuedSinceFlush = 0;
                    break;
                }
                Placement placed = queue.place(now);
                if (placed != null) {
                    effects.write = record(placed, now);
                    giveTurn(queue);
                }
            }
            complete(effects, now).wakeWriter = false;
            return effects;
        }
    }

    /** An ack or a nack. */
    Effects confirmed(PooledChannel channel, long sequence, boolean multiple, Outcome outcome, long now) {
        synchronized (lock) {
            return replied(channel, channel.ledger.settle(sequence, multiple, outcome), now);
        }
    }

    Effects returned(PooledChannel channel, @Nullable String id, String routingKey, Outcome unroutable, long now) {
        synchronized (lock) {
            List<Settlement> settled = channel.ledger.returned(id, routingKey, unroutable);
            if (!settled.isEmpty()) {
                return replied(channel, settled, now);
            }
            // It belongs to some message on this channel, whose ack must not pass for a confirm.
            Effects effects = new Effects();
            giveUp(channel, "the broker returned a message that the gateway was not waiting for", effects, now);
            return complete(effects, now);
        }
    }

    /** The client library would not write the message, and has used no sequence number for it. */
    Effects notWritten(Effects.Write write, Outcome outcome, long now) {
        synchronized (lock) {
            write.channel().nextSequence--;
            return replied(write.channel(), write.channel().ledger.settle(write.sequence(), false, outcome), now);
        }
    }

    Effects opened(PooledChannel channel, long now) {
        synchronized (lock) {
            pool.opened(channel);
            heardAt = now;
            return complete(new Effects(), now);
        }
    }

    /** The broker closed the channel over a publish. */
    Effects refused(PooledChannel channel, BrokerRefusal refusal, long now) {
        Effects effects = new Effects();
        synchronized (lock) {
            heardAt = now;
            DestinationChannels destination = channel.owner;
            List<Settlement> settled = channel.ledger.refused(refusal);
            remove(channel, settled, effects);
            if (destination != null) {
                learnFrom(refusal, destination, settled, effects, now);
            }
            return complete(effects, now);
        }
    }

    /** The broker closed the channel for another reason. */
    Effects closed(PooledChannel channel, String cause, long now) {
        Effects effects = new Effects();
        synchronized (lock) {
            heardAt = now;
            abandon(channel, cause, false, effects);
            return complete(effects, now);
        }
    }

    /** A channel that was given up is gone, and no longer counts against the limit. */
    Effects closeFinished(long now) {
        synchronized (lock) {
            pool.countClosing(-1);
            heardAt = now;
            return complete(new Effects(), now);
        }
    }

    Effects blocked(Outcome notSent, long now) {
        Effects effects = new Effects();
        synchronized (lock) {
            blocked = notSent;
            destinations
                    .values()
                    .forEach(destination -> destination.endWaiting(now, null, notSent, effects.settlements));
            return effects;
        }
    }

    Effects unblocked(long now) {
        synchronized (lock) {
            blocked = null;
            unblockedAt = now;
            heardAt = now;
            return complete(new Effects(), now);
        }
    }

    /** The connection is over. Null if that was known. */
    @Nullable
    Effects ended(Outcome notSent, Outcome unknown, long now) {
        Effects effects = new Effects();
        synchronized (lock) {
            if (hasEnded()) {
                return null;
            }
            ended = notSent;
            destinations
                    .values()
                    .forEach(destination -> destination.endWaiting(now, null, notSent, effects.settlements));
            for (PooledChannel channel : pool.lentChannels()) {
                remove(channel, channel.ledger.abandon(unknown), effects);
            }
            effects.wakeWriter = true;
            return effects;
        }
    }

    /** Time has passed. {@code maxChannels} may have risen. */
    Effects ticked(int maxChannels, long now) {
        Effects effects = new Effects();
        synchronized (lock) {
            pool.raiseLimit(maxChannels);
            // Callers can name any number of exchanges, so queues that hold nothing must go.
            destinations.values().removeIf(DestinationChannels::dropIdleQueues);
            for (DestinationChannels destination : destinations.values()) {
                for (DestinationQueue queue : destination.queues.values()) {
                    giveTurn(queue);
                }
            }
            pool.forgetIdleWaiters();
            long limit = patience.giveUpAfter() * (blocked == null ? 1 : PATIENCE_WHILE_BLOCKED);
            expireStuckChannels(limit, effects, now);
            if (pool.awaitsTheBroker() && now - heardAt > limit / 2) {
                effects.connectionFailure = "the broker has not replied for " + seconds(limit / 2);
            }
            return complete(effects, now);
        }
    }

    private void expired(Run run) {
        synchronized (lock) {
            var unused = run.head();
        }
    }

    @GuardedBy("lock")
    private DestinationQueue queueOf(Sender sender, Destination.Group group) {
        DestinationChannels destination = destinations.get(group);
        if (destination == null) {
            destination = new DestinationChannels(histories.computeIfAbsent(group, unused -> new History()), pool);
            destinations.put(group, destination);
        }
        DestinationQueue queue = destination.queues.get(sender);
        if (queue == null) {
            queue = new DestinationQueue(sender, destination, pool, sizes);
            destination.queues.put(sender, queue);
        }
        return queue;
    }

    /** Gives the runs that were set aside another try. */
    @GuardedBy("lock")
    private void retry(DestinationChannels destination, boolean heldToo) {
        for (Iterator<DestinationQueue> each = destination.waiting.iterator(); each.hasNext(); ) {
            DestinationQueue queue = each.next();
            queue.retry(heldToo);
            giveTurn(queue);
            if (!queue.hasRunsSetAside()) {
                each.remove();
            }
        }
    }

    @GuardedBy("lock")
    private void giveTurn(DestinationQueue queue) {
        if (!queue.hasTurn && queue.hasReadyRuns()) {
            queue.hasTurn = true;
            turns.add(queue.sender, queue);
        }
    }

    // Whoever has waited for a channel or for quota goes first, or a busy destination would take it again and again.
    @GuardedBy("lock")
    private @Nullable DestinationQueue nextTurn() {
        DestinationQueue queue = pool.nextToServe();
        while (queue == null && !freedQuotas.isEmpty()) {
            queue = freedQuotas.iterator().next().nextToServe(pool);
            if (queue == null) {
                ChannelPool.removeFirst(freedQuotas);
            }
        }
        if (queue != null) {
            retry(queue.destination, true);
            return queue;
        }
        queue = turns.poll();
        if (queue != null) {
            queue.hasTurn = false;
        }
        return queue;
    }

    @GuardedBy("lock")
    private Effects.Write record(Placement placed, long now) {
        PooledChannel channel = placed.channel();
        long sequence = channel.nextSequence++;
        channel.ledger.record(sequence, placed.attempt(), placed.run(), now);
        unconfirmed++;
        return new Effects.Write(channel, sequence, placed.attempt());
    }

    @GuardedBy("lock")
    private Effects replied(PooledChannel channel, List<Settlement> settled, long now) {
        Effects effects = new Effects();
        heardAt = now;
        DestinationChannels destination = channel.owner;
        if (destination != null && !settled.isEmpty()) {
            channel.lastSettledAt = now;
            for (Settlement settlement : settled) {
                if (settlement.outcome().passedTheExchange()) {
                    passed(settlement.attempt().message(), channel, destination.history);
                }
            }
            release(settled, effects);
            retry(destination, channel.probing || channel.isStuck());
            if (channel.ledger.isEmpty()) {
                destination.giveBack(channel);
            } else {
                channel.draining |= pool.isWantedElsewhere(channel);
                if (channel.isStuck()) {
                    channel.stuckKeys = channel.ledger.keysWrittenBy(now - patience.stuckAfter());
                }
            }
        }
        return complete(effects, now);
    }

    @GuardedBy("lock")
    private void passed(Message message, PooledChannel channel, History history) {
        boolean newSize = channel.probing && sizes.mightBeRefused(message.body().length);
        sizes.taken(message.body().length);
        if (channel.probing) {
            history.probePassed(message.destination().routingKey());
        }
        if (newSize) {
            for (DestinationChannels any : destinations.values()) {
                retry(any, true);
            }
        }
    }

    // The refusal held at a time when these were already waiting, so it is as true of them as of the probe.
    @GuardedBy("lock")
    private void learnFrom(
            BrokerRefusal refusal,
            DestinationChannels destination,
            List<Settlement> settled,
            Effects effects,
            long now) {
        Settlement oldest = settled.get(0);
        long probeAgainAt = now + patience.betweenProbes();
        switch (refusal.scope()) {
            case SIZE -> sizes.refused();
            case EXCHANGE -> {
                destination.history.exchangeRefused(probeAgainAt);
                destination.endWaiting(oldest.writtenAt(), null, refusal.outcome(), effects.settlements);
            }
            case ROUTING_KEY -> {
                String key = settled.size() == 1
                        ? oldest.attempt().message().destination().routingKey()
                        : null;
                destination.history.keyRefused(key, now, probeAgainAt);
                if (key != null) {
                    destination.endWaiting(oldest.writtenAt(), key, refusal.outcome(), effects.settlements);
                }
            }
        }
    }

    /** Marks stuck channels. Gives up those that are too old, and those whose share others are short of. */
    @GuardedBy("lock")
    private void expireStuckChannels(long limit, Effects effects, long now) {
        List<PooledChannel> lent = new ArrayList<>(pool.lentChannels());
        lent.sort(Comparator.comparingLong(channel -> channel.ledger.oldestWrittenAt() - now));
        for (PooledChannel channel : lent) {
            long waited = Math.min(now - channel.ledger.oldestWrittenAt(), now - unblockedAt);
            channel.stuckKeys = waited > patience.stuckAfter()
                    ? channel.ledger.keysWrittenBy(now - patience.stuckAfter())
                    : Set.of();
            if (waited > limit) {
                giveUp(channel, "no confirm for " + seconds(limit), effects, now);
            } else if (channel.isStuck()
                    && now - channel.lastSettledAt > patience.stuckAfter()
                    && pool.isShortOf(channel.share)) {
                giveUp(
                        channel,
                        "no confirm for " + seconds(waited) + ", and another destination needs a channel",
                        effects,
                        now);
            }
        }
    }

    @GuardedBy("lock")
    private void giveUp(PooledChannel channel, String cause, Effects effects, long now) {
        if (abandon(channel, cause, true, effects) && !hasEnded()) {
            heardAt = pool.awaitsTheBroker() ? heardAt : now;
            pool.countClosing(1);
            effects.channelsToClose.put(channel, cause);
        }
    }

    @GuardedBy("lock")
    private boolean abandon(PooledChannel channel, String cause, boolean byGivingUp, Effects effects) {
        if (channel.owner != null) {
            channel.owner.history.channelLost(byGivingUp);
        }
        return remove(
                channel,
                channel.ledger.abandon(Outcome.unknown("The channel ended before a confirm (" + cause + ").")),
                effects);
    }

    @GuardedBy("lock")
    private boolean remove(PooledChannel channel, List<Settlement> settled, Effects effects) {
        release(settled, effects);
        DestinationChannels destination = channel.owner;
        if (destination != null) {
            destination.giveBack(channel);
            retry(destination, true);
        }
        return pool.remove(channel);
    }

    @GuardedBy("lock")
    private void release(List<Settlement> written, Effects effects) {
        unconfirmed -= written.size();
        effects.settlements.addAll(written);
        for (Settlement settlement : written) {
            settlement.run().settled();
            if (settlement.run().quota.isAwaited()) {
                freedQuotas.add(settlement.run().quota);
            }
        }
    }

    @GuardedBy("lock")
    private Effects complete(Effects effects, long now) {
        if (obstacle() == null) {
            boolean awaited = pool.awaitsTheBroker();
            effects.channelsToOpen = pool.startOpening();
            heardAt = awaited || effects.channelsToOpen == 0 ? heardAt : now;
        }
        boolean work = !turns.isEmpty() || !freedQuotas.isEmpty() || pool.canServeAWaiter();
        effects.wakeWriter = work && !(gathering && unconfirmed > enqueuedSinceFlush);
        return effects;
    }

    private static String seconds(long nanos) {
        return Duration.ofNanos(nanos).toSeconds() + " s";
    }
}

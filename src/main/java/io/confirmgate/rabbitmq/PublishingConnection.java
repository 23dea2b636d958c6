package io.confirmgate.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Reason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The life of one publishing connection. It turns what the broker says into the {@link Scheduler}'s events, and carries
 * out their effects. Channels are opened and closed on threads of their own, so the writer never waits for a reply.
 */
final class PublishingConnection {
    private static final Logger LOG = Logger.getLogger(PublishingConnection.class);

    private final BrokerConnection connection;
    private final ChannelLimit limit;
    private final LongConsumer confirmNanos;
    private final Scheduler scheduler;
    private final Writer writer;
    private final ExecutorService openers = Threads.pool("opener", ChannelPool.MOST_OPENING);
    private final ExecutorService closers = Threads.pool("closer", ChannelPool.MOST_OPENING);

    /** As the broker counts them: from its open-ok on. */
    private final AtomicInteger channelsGranted = new AtomicInteger();

    PublishingConnection(
            BrokerConnection connection, ChannelLimit limit, Patience patience, LongConsumer confirmNanos) {
        this.connection = connection;
        this.limit = limit;
        this.confirmNanos = confirmNanos;
        this.scheduler = new Scheduler(maxChannels(), patience, System.nanoTime());
        this.writer = new Writer(connection.socket(), scheduler, this);
    }

    void start() {
        connection.amqp().addBlockedListener(this::block, this::unblock);
        connection.amqp().addShutdownListener(this::lost);
        writer.start();
    }

    void publish(List<Attempt> attempts) {
        apply(scheduler.enqueued(attempts, System.nanoTime()));
    }

    void tick() {
        apply(scheduler.ticked(maxChannels(), System.nanoTime()));
    }

    @Nullable
    Outcome obstacle() {
        return scheduler.obstacle();
    }

    BrokerAddress address() {
        return connection.address();
    }

    boolean isLost() {
        return scheduler.hasEnded();
    }

    int openChannels() {
        return scheduler.openChannels();
    }

    void close() {
        end(Outcome.notSent(Reason.SHUTTING_DOWN, "The gateway is stopping."), "the gateway stopped");
        connection.close();
    }

    // Several threads hear of one loss, and the limit must be lowered before any of them lets the next connection
    // start.
    synchronized void drop(String cause) {
        if (!isLost()) {
            // The broker's limit also covers other connections, so this one may have reached it with fewer.
            Amqp.channelLimitIn(connection.amqp().getCloseReason())
                    .ifPresent(stated -> limit.lowerTo(Math.min(stated, channelsGranted.get())));
        }
        if (end(Outcome.notSent(Reason.BROKER_UNAVAILABLE, "The connection to the broker was lost."), cause)) {
            LOG.warnf("Lost the connection to %s: %s", connection.address(), cause);
            connection.socket().cut();
        }
    }

    private void channelClosed(PooledChannel channel, ShutdownSignalException signal) {
        BrokerRefusal refusal = Amqp.refusalIn(signal);
        if (signal.isHardError()) {
            lost(signal);
        } else if (refusal != null) {
            apply(scheduler.refused(channel, refusal, System.nanoTime()));
        } else {
            apply(scheduler.closed(channel, Amqp.causeOf(signal), System.nanoTime()));
        }
    }

    void apply(Effects effects) {
        if (effects.wakeWriter) {
            writer.wake();
        }
        for (int i = 0; i < effects.channelsToOpen; i++) {
            openers.execute(this::openChannel);
        }
        effects.channelsToClose.forEach(this::closeChannel);
        if (!effects.settlements.isEmpty()) {
            deliver(effects.settlements);
        }
        if (effects.connectionFailure != null) {
            drop(effects.connectionFailure);
        }
    }

    private int maxChannels() {
        return limit.within(connection.amqp().getChannelMax());
    }

    private void openChannel() {
        try {
            Channel amqp = connection.amqp().openChannel().orElseThrow(() -> new IOException("no channel is left"));
            channelsGranted.incrementAndGet();
            amqp.confirmSelect();
            PooledChannel channel = new PooledChannel(amqp);
            amqp.addReturnListener(back -> returned(channel, back));
            amqp.addConfirmListener(
                    (sequence, multiple) -> apply(
                            scheduler.confirmed(channel, sequence, multiple, Outcome.CONFIRMED, System.nanoTime())),
                    (sequence, multiple) ->
                            apply(scheduler.confirmed(channel, sequence, multiple, Outcome.NACKED, System.nanoTime())));
            Effects opened = scheduler.opened(channel, System.nanoTime());
            amqp.addShutdownListener(signal -> {
                channelsGranted.addAndGet(signal.isHardError() ? 0 : -1);
                channelClosed(channel, signal);
            });
            apply(opened);
        } catch (IOException | RuntimeException e) {
            drop("could not open a channel: " + Amqp.describe(e));
        }
    }

    private void closeChannel(PooledChannel channel, String cause) {
        LOG.warnf("Giving up a channel of %s: %s", connection.address(), cause);
        closers.execute(() -> {
            try {
                channel.amqp.abort();
            } catch (IOException | RuntimeException e) {
                LOG.debug("A channel that was given up did not close", e);
            }
            apply(scheduler.closeFinished(System.nanoTime()));
        });
    }

    private void returned(PooledChannel channel, Return back) {
        Outcome unroutable = Outcome.unroutable(new Outcome.Returned(back.getReplyCode(), back.getReplyText(), null));
        apply(scheduler.returned(
                channel, back.getProperties().getMessageId(), back.getRoutingKey(), unroutable, System.nanoTime()));
    }

    private void lost(ShutdownSignalException signal) {
        drop(Amqp.causeOf(signal));
    }

    private boolean end(Outcome notSent, String cause) {
        Outcome unknown = Outcome.unknown("The connection to the broker ended before a confirm (" + cause + ").");
        Effects effects = scheduler.ended(notSent, unknown, System.nanoTime());
        if (effects != null) {
            openers.shutdownNow();
            closers.shutdownNow();
            apply(effects);
        }
        return effects != null;
    }

    private void block(String reason) {
        LOG.warnf("The broker blocks publishing: %s", reason);
        apply(scheduler.blocked(
                Outcome.notSent(Reason.BROKER_BLOCKED, "The broker blocks publishing (" + reason + ")."),
                System.nanoTime()));
    }

    private void unblock() {
        LOG.info("The broker accepts publishes again");
        apply(scheduler.unblocked(System.nanoTime()));
    }

    // The reader thread only sorts the outcomes. Each event loop gets all of its own in one task.
    private void deliver(List<Settlement> settlements) {
        long now = System.nanoTime();
        Map<Executor, List<Settlement>> byLoop = new HashMap<>(4);
        for (Settlement settlement : settlements) {
            if (settlement.outcome().passedTheExchange()) {
                confirmNanos.accept(now - settlement.writtenAt());
            }
            byLoop.computeIfAbsent(settlement.attempt().loop(), loop -> new ArrayList<>())
                    .add(settlement);
        }
        byLoop.forEach((loop, own) -> loop.execute(
                () -> own.forEach(settlement -> settlement.attempt().settle(settlement.outcome()))));
    }
}

package io.confirmgate.rabbitmq;

import com.rabbitmq.client.Channel;
import io.confirmgate.message.Message;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A channel in confirm mode. It belongs to a destination for as long as it has unconfirmed messages. */
final class PooledChannel {
    /**
     * The broker stops reading the whole connection once one channel has used up its flow credit, of which it always
     * has more than 200 left when its queue gets stuck.
     */
    static final int WINDOW = 200;

    /** The part of the window that a long batch leaves to others. */
    private static final int HEADROOM = 10;

    /** Only for the connection's own threads. The scheduler never calls it. */
    final Channel amqp;

    final Ledger ledger = new Ledger();
    Share share = Share.TRIAL;
    long nextSequence = 1;
    long lastSettledAt;

    @Nullable
    DestinationChannels owner;

    /** The message in flight may close the channel, so nothing is sent behind it. */
    boolean probing;

    /** Other destinations wait for a channel, so this one takes no more until it has changed hands. */
    boolean draining;

    /** The routing keys of its messages that have gone unconfirmed for too long. */
    Set<String> stuckKeys = Set.of();

    PooledChannel(Channel amqp) {
        this.amqp = amqp;
    }

    boolean isStuck() {
        return !stuckKeys.isEmpty();
    }

    int roomFor(Run run) {
        return probing || draining ? 0 : WINDOW - ledger.size() - (run.isLong() ? HEADROOM : 0);
    }

    /** Whether a run that has no channel yet could be written without waiting, as far as any can be. */
    boolean suits(Run run) {
        return roomFor(run) >= Math.min(run.unwritten.size(), WINDOW - HEADROOM);
    }

    boolean accepts(Run run, Message next) {
        return roomFor(run) > 0 && !ledger.holdsTwinOf(next);
    }
}

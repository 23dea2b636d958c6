package io.confirmgate.rabbitmq;

import java.time.Duration;
import org.jboss.logging.Logger;

/**
 * How many channels a connection may have. A broker does not announce a limit on its user or its node, and closes the
 * connection that passes one, so that is learned from the refusal. It is forgotten in time, as others' use changes.
 */
final class ChannelLimit {
    private static final Logger LOG = Logger.getLogger(ChannelLimit.class);
    private static final Duration REMEMBERED_FOR = Duration.ofHours(1);

    private final int configured;
    private int learned;
    private long learnedUntil = System.nanoTime();

    ChannelLimit(int configured) {
        this.configured = configured;
    }

    /** {@code announced} is the connection's channel_max, or 0 for none. */
    synchronized int within(int announced) {
        int known = announced == 0 ? configured : Math.min(configured, announced);
        return System.nanoTime() - learnedUntil < 0 ? Math.min(known, learned) : known;
    }

    synchronized void lowerTo(int channels) {
        learned = Math.max(1, Math.min(channels, within(0) - 1));
        learnedUntil = System.nanoTime() + REMEMBERED_FOR.toNanos();
        LOG.warnf(
                "The broker refused another channel, so at most %d will be opened for the next hour. Set confirmgate.broker.max-channels to stay within its limit",
                learned);
    }
}

package io.confirmgate.rabbitmq;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Publishes over one connection, and replaces it whenever it is lost. It never resends a message. */
public final class RabbitPublisher implements Publisher, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(RabbitPublisher.class);
    private static final Outcome NOT_CONNECTED =
            Outcome.notSent(Outcome.Reason.BROKER_UNAVAILABLE, "The gateway is not connected to the broker.");
    private static final long TEND_EVERY_MS = 100;
    private static final long FIRST_BACKOFF_MS = 100;
    private static final long LONGEST_BACKOFF_MS = 2000;
    private static final Duration REPEAT_WARNING_AFTER = Duration.ofSeconds(30);

    private final BrokerSettings settings;
    private final Duration giveUpAfter;
    private final LongConsumer confirmNanos;
    private final Callable<Wire> dialer;
    private final Thread supervisor = Threads.named("supervisor").newThread(this::stayConnected);

    private volatile @Nullable Link link;
    private volatile long connections;
    private volatile boolean closed;
    private long quietUntil = System.nanoTime();

    /** {@code confirmNanos} hears the time from each write to the broker's reply. */
    public RabbitPublisher(BrokerSettings settings, Duration giveUpAfter, LongConsumer confirmNanos) {
        this(settings, giveUpAfter, confirmNanos, new Dialer(settings, "confirmgate", giveUpAfter)::dial);
    }

    RabbitPublisher(BrokerSettings settings, Duration giveUpAfter, LongConsumer confirmNanos, Callable<Wire> dialer) {
        this.giveUpAfter = giveUpAfter;
        this.settings = settings;
        this.confirmNanos = confirmNanos;
        this.dialer = dialer;
    }

    public void start() {
        supervisor.start();
    }

    @Override
    public void publish(List<Attempt> attempts) {
        Link current = link;
        if (current == null) {
            attempts.forEach(attempt -> attempt.settle(NOT_CONNECTED));
        } else {
            current.publish(attempts);
        }
    }

    /** Why nothing can be sent now, if that is so. */
    public @Nullable Outcome obstacle() {
        Link current = link;
        return current == null ? NOT_CONNECTED : current.obstacle();
    }

    public boolean isConnected() {
        Link current = link;
        return current != null && !current.isLost();
    }

    public boolean isBlocked() {
        Link current = link;
        return current != null && current.isBlocked();
    }

    public int openChannels() {
        Link current = link;
        return current == null ? 0 : current.openChannels();
    }

    /** How many connections have been made. It rises before the new one carries a message. */
    public long connections() {
        return connections;
    }

    @Override
    public void close() {
        closed = true;
        supervisor.interrupt();
        Link current = link;
        if (current != null) {
            current.close();
        }
    }

    private void stayConnected() {
        long backoff = FIRST_BACKOFF_MS;
        try {
            for (long made = 0; !closed; ) {
                Link current = connect();
                if (current != null) {
                    long connectedAt = System.nanoTime();
                    connections = ++made;
                    link = current;
                    while (!current.isLost()) {
                        Thread.sleep(TEND_EVERY_MS);
                        tend(current);
                    }
                    if (Duration.ofNanos(System.nanoTime() - connectedAt).toMillis() > LONGEST_BACKOFF_MS) {
                        backoff = FIRST_BACKOFF_MS;
                    }
                }
                // Jitter keeps replicas from all returning at once.
                Thread.sleep(ThreadLocalRandom.current().nextLong(backoff / 2, backoff));
                backoff = Math.min(backoff * 2, LONGEST_BACKOFF_MS);
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    // Nothing else would ever reconnect, so this thread must outlive any fault.
    private static void tend(Link current) {
        try {
            current.tend();
        } catch (RuntimeException e) {
            LOG.error("The connection could not be checked", e);
            current.drop(Wire.describe(e));
        }
    }

    private @Nullable Link connect() {
        try {
            Wire wire = dialer.call();
            Link opened = new Link(wire, giveUpAfter, confirmNanos);
            opened.start();
            LOG.infof("Connected to %s, vhost %s", wire.address(), settings.vhost());
            quietUntil = System.nanoTime();
            return opened;
        } catch (Exception e) {
            if (System.nanoTime() - quietUntil >= 0) {
                quietUntil = System.nanoTime() + REPEAT_WARNING_AFTER.toNanos();
                LOG.warnf("Cannot connect to the broker, and will keep trying: %s", e.getMessage());
            }
            return null;
        }
    }
}

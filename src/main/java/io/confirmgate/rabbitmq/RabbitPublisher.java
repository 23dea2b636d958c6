package io.confirmgate.rabbitmq;

import com.rabbitmq.client.TrafficListener;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Publishes over one connection, and replaces it whenever it is lost. It never resends a message. */
public final class RabbitPublisher implements Publisher, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(RabbitPublisher.class);
    public static final Outcome NOT_CONNECTED =
            Outcome.notSent(Outcome.Reason.BROKER_UNAVAILABLE, "The gateway is not connected to the broker.");
    private static final long TICK_EVERY_MS = 100;
    private static final long FIRST_BACKOFF_MS = 100;
    private static final long LONGEST_BACKOFF_MS = 2000;
    private static final Duration REPEAT_WARNING_AFTER = Duration.ofSeconds(30);

    /** A reply that the library stops waiting for would still come, and be taken for another's. The scheduler has its own limit. */
    private static final Duration NO_RPC_TIMEOUT = Duration.ofDays(20);

    private final Supplier<BrokerSettings> settings;
    private final Patience patience;
    private final ChannelLimit channelLimit;
    private final LongConsumer confirmNanos;
    private final Callable<BrokerConnection> dialer;
    private final Thread supervisor = Threads.named("supervisor").newThread(this::stayConnected);

    private volatile @Nullable PublishingConnection connection;
    private volatile long connections;
    private volatile boolean closed;
    private volatile Digest identity;
    private long quietUntil = System.nanoTime();

    /**
     * @param settings asked for each new connection, since the login and the certificates may change
     * @param confirmNanos hears the time from each write to the broker's reply
     */
    public RabbitPublisher(
            Supplier<BrokerSettings> settings, Duration timeout, Duration giveUpAfter, LongConsumer confirmNanos) {
        this(
                settings,
                Patience.of(timeout, giveUpAfter),
                confirmNanos,
                new Dialer(settings, "confirmgate", NO_RPC_TIMEOUT, TrafficListener.NO_OP)::dial);
    }

    RabbitPublisher(
            Supplier<BrokerSettings> settings,
            Patience patience,
            LongConsumer confirmNanos,
            Callable<BrokerConnection> dialer) {
        this.patience = patience;
        this.channelLimit = new ChannelLimit(settings.get().maxChannels());
        this.settings = settings;
        this.identity = BrokerIdentity.of(settings.get().addresses(), null);
        this.confirmNanos = confirmNanos;
        this.dialer = dialer;
    }

    public void start() {
        supervisor.start();
    }

    @Override
    public void publish(List<Attempt> attempts) {
        PublishingConnection current = connection;
        if (current == null) {
            attempts.forEach(attempt -> attempt.settle(NOT_CONNECTED));
        } else {
            current.publish(attempts);
        }
    }

    /** Why nothing can be sent now, if that is so. */
    public @Nullable Outcome obstacle() {
        PublishingConnection current = connection;
        return current == null ? NOT_CONNECTED : current.obstacle();
    }

    public boolean isConnected() {
        PublishingConnection current = connection;
        return current != null && !current.isLost();
    }

    public boolean isBlocked() {
        PublishingConnection current = connection;
        return current != null && !current.isLost() && current.obstacle() != null;
    }

    public int openChannels() {
        PublishingConnection current = connection;
        return current == null ? 0 : current.openChannels();
    }

    /** The same on every replica that has these settings and reaches this broker. */
    public Digest identity() {
        return identity;
    }

    /** The node that it is connected to, if any. */
    public @Nullable BrokerAddress node() {
        PublishingConnection current = connection;
        return current == null ? null : current.address();
    }

    /** How many connections have been made. It rises before the new one carries a message. */
    public long connections() {
        return connections;
    }

    @Override
    public void close() {
        closed = true;
        supervisor.interrupt();
        PublishingConnection current = connection;
        if (current != null) {
            current.close();
        }
    }

    private void stayConnected() {
        long backoff = FIRST_BACKOFF_MS;
        try {
            for (long made = 0; !closed; ) {
                PublishingConnection current = connect();
                if (current != null) {
                    long connectedAt = System.nanoTime();
                    connections = ++made;
                    connection = current;
                    while (!current.isLost()) {
                        Thread.sleep(TICK_EVERY_MS);
                        tick(current);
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
            // The close may have come while this connection was being made.
            PublishingConnection last = connection;
            if (last != null && !last.isLost()) {
                last.close();
            }
        }
    }

    // Nothing else would ever reconnect, so this thread must outlive any fault.
    private static void tick(PublishingConnection current) {
        try {
            current.tick();
        } catch (RuntimeException e) {
            LOG.error("The connection could not be checked", e);
            current.drop(Amqp.describe(e));
        }
    }

    private @Nullable PublishingConnection connect() {
        try {
            BrokerConnection dialled = dialer.call();
            PublishingConnection opened = new PublishingConnection(dialled, channelLimit, patience, confirmNanos);
            opened.start();
            identity = BrokerIdentity.of(
                    settings.get().addresses(),
                    dialled.amqp().getServerProperties().get("cluster_name"));
            LOG.infof(
                    "Connected to %s, vhost %s",
                    dialled.address(), dialled.address().vhost());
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

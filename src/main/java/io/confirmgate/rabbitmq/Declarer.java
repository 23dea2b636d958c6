package io.confirmgate.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AlreadyClosedException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.TrafficListener;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends declarations, from one thread. It has its own connection, because a bad one can close the connection that it is
 * made on. An {@link IOException} means that the broker gave no answer.
 *
 * <p>Many are in flight at once on one channel, or thousands would take a round trip each. Each is followed by a
 * harmless basic.qos, whose reply shows how far the broker has got.
 */
public final class Declarer implements AutoCloseable {
    private static final Duration RPC_TIMEOUT = Duration.ofSeconds(10);
    private static final int MOST_IN_FLIGHT = 512;
    private static final Method MARKER = new AMQP.Basic.Qos.Builder().build();

    /** The first {@code answered} items were dealt with, and all of those were accepted but the {@code declined}. */
    public record Results<T>(int answered, Map<T, Declined> declined) {}

    private final Dialer dialer;
    private volatile @Nullable BrokerConnection connection;
    private @Nullable Channel channel;
    /** The present channel's markers, and then the signal that closed it. */
    private volatile BlockingQueue<Object> replies = new LinkedBlockingQueue<>();

    public Declarer(Supplier<BrokerSettings> settings) {
        dialer = new Dialer(settings, "confirmgate-topology", RPC_TIMEOUT, new TrafficListener() {
            @Override
            public void write(Command outbound) {}

            @Override
            public void read(Command inbound) {
                if (inbound.getMethod() instanceof AMQP.Basic.QosOk marker) {
                    replies.add(marker);
                }
            }
        });
    }

    /** Goes through the items in order. A no costs two round trips, so it stops after {@code mostDeclined}. */
    public <T> Results<T> send(List<T> items, Function<T, Declaration> declaration, int mostDeclined)
            throws IOException, InterruptedException {
        Map<T, Declined> declined = new LinkedHashMap<>();
        int answered = 0;
        int sent = 0;
        int window = MOST_IN_FLIGHT;
        int aloneUntil = 0;
        while (answered < items.size() && declined.size() < mostDeclined) {
            Channel open = sent == answered ? openChannel() : Objects.requireNonNull(channel);
            while (sent < Math.min(items.size(), answered + (answered < aloneUntil ? 1 : window))) {
                write(open, declaration.apply(items.get(sent++)));
            }
            if (!(nextReply() instanceof ShutdownSignalException signal)) {
                answered++;
                window = Math.min(MOST_IN_FLIGHT, window + 1);
                continue;
            }
            Declined no = declinedBy(signal);
            if (signal.isHardError() && sent - answered > 1) {
                // Closing the connection can overtake the markers before it.
                aloneUntil = sent;
            } else {
                declined.put(items.get(answered++), no);
                aloneUntil = 0;
            }
            sent = answered;
            window = Math.max(1, window / 2);
        }
        return new Results<>(answered, declined);
    }

    /** How many messages are ready in a queue. */
    public long depthOf(String queue) throws IOException {
        try {
            return openChannel().messageCount(queue);
        } catch (IOException | ShutdownSignalException e) {
            close();
            throw new IOException(Amqp.describe(e), e);
        }
    }

    @Override
    public void close() {
        BrokerConnection current = connection;
        connection = null;
        if (current != null) {
            current.close();
        }
    }

    private void write(Channel open, Declaration declaration) throws IOException {
        try {
            open.asyncRpc(declaration.method);
            open.asyncRpc(MARKER);
        } catch (AlreadyClosedException ignored) {
            // The signal is among the replies.
        } catch (IOException | RuntimeException e) {
            if (open.isOpen()) {
                close();
                throw e;
            }
        }
    }

    private Object nextReply() throws IOException, InterruptedException {
        Object reply = replies.poll(RPC_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        if (reply == null) {
            close();
            throw new IOException("the broker did not answer a declaration within " + RPC_TIMEOUT.toSeconds() + " s");
        }
        return reply;
    }

    private Declined declinedBy(ShutdownSignalException signal) throws IOException {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            return new Declined(close.getReplyCode(), close.getReplyText());
        }
        close();
        // A close that names a method is the broker's answer to it; any other is the broker going away.
        if (signal.getReason() instanceof AMQP.Connection.Close close && close.getClassId() != 0) {
            return new Declined(close.getReplyCode(), close.getReplyText());
        }
        throw new IOException(Amqp.causeOf(signal), signal);
    }

    private Channel openChannel() throws IOException {
        BrokerConnection current = connection;
        if (current == null || !current.amqp().isOpen()) {
            close();
            channel = null;
            current = dialer.dial();
            connection = current;
        }
        if (channel == null || !channel.isOpen()) {
            channel = current.amqp().createChannel();
            replies = new LinkedBlockingQueue<>();
            channel.addShutdownListener(replies::add);
        }
        return channel;
    }
}

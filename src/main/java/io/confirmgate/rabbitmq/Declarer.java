package io.confirmgate.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Declares and looks up exchanges, queues and bindings, from one thread. It has its own connection, because a bad
 * declaration can close the one it is made on. An {@link IOException} means that the broker gave no answer.
 */
public final class Declarer implements AutoCloseable {
    private static final Duration RPC_TIMEOUT = Duration.ofSeconds(10);

    /** The broker said no. */
    public static final class Declined extends Exception {
        private static final long serialVersionUID = 1;
        private final int code;

        Declined(int code, String text) {
            super(text);
            this.code = code;
        }

        public boolean notFound() {
            return code == AMQP.NOT_FOUND;
        }

        public boolean forbidden() {
            return code == AMQP.ACCESS_REFUSED;
        }
    }

    private interface Operation<T> {
        T on(Channel channel) throws IOException;
    }

    private final Dialer dialer;
    private volatile @Nullable BrokerConnection connection;
    private @Nullable Channel channel;

    public Declarer(BrokerSettings settings) {
        dialer = new Dialer(settings, "confirmgate-topology", RPC_TIMEOUT);
    }

    public void findExchange(String name) throws IOException, Declined {
        run(channel -> channel.exchangeDeclarePassive(name));
    }

    /** Returns how many messages are ready in the queue. */
    public long findQueue(String name) throws IOException, Declined {
        return run(channel -> channel.messageCount(name));
    }

    public void declareExchange(
            String name,
            String type,
            boolean durable,
            boolean autoDelete,
            boolean internal,
            Map<String, Object> arguments)
            throws IOException, Declined {
        run(channel -> channel.exchangeDeclare(name, type, durable, autoDelete, internal, arguments));
    }

    public void declareQueue(String name, boolean durable, boolean autoDelete, Map<String, Object> arguments)
            throws IOException, Declined {
        run(channel -> channel.queueDeclare(name, durable, false, autoDelete, arguments));
    }

    public void bind(
            String source, String destination, boolean toQueue, String routingKey, Map<String, Object> arguments)
            throws IOException, Declined {
        run(channel -> toQueue
                ? channel.queueBind(destination, source, routingKey, arguments)
                : channel.exchangeBind(destination, source, routingKey, arguments));
    }

    @Override
    public void close() {
        BrokerConnection current = connection;
        connection = null;
        if (current != null) {
            current.close();
        }
    }

    private <T> T run(Operation<T> operation) throws IOException, Declined {
        try {
            return operation.on(openChannel());
        } catch (IOException | ShutdownSignalException e) {
            Object reason = e.getCause() instanceof ShutdownSignalException signal ? signal.getReason() : null;
            if (reason instanceof AMQP.Channel.Close close) {
                throw new Declined(close.getReplyCode(), close.getReplyText());
            }
            close();
            // A close that names a method is the broker's answer to it; any other is the broker going away.
            if (reason instanceof AMQP.Connection.Close close && close.getClassId() != 0) {
                throw new Declined(close.getReplyCode(), close.getReplyText());
            }
            throw new IOException(Amqp.describe(e), e);
        }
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
        }
        return channel;
    }
}

package io.confirmgate.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.LongString;
import com.rabbitmq.client.TrafficListener;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Headers;
import io.confirmgate.message.Message;
import io.confirmgate.message.Properties;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Stamps;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a queue of parked copies. What is taken and not removed goes back to the queue when this closes, or when the
 * process dies.
 */
public final class ParkedQueue implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int GETS_TO_CATCH_UP = 3;
    private static final String DELIVERY_COUNT = "x-delivery-count";
    /** What a queue adds as it delivers or dead-letters a message. */
    private static final Pattern BROKERS_OWN =
            Pattern.compile("x-(delivery-count|acquired-count|death|(first|last)-death-.*)");

    /**
     * A message that has been read, and is still in the queue.
     *
     */
    public static final class Taken {
        private final GetResponse delivery;
        private final @Nullable Message copy;

        private Taken(GetResponse delivery, @Nullable Message copy) {
            this.delivery = delivery;
            this.copy = copy;
        }

        /** Null if it is no message that the gateway could have published. */
        public @Nullable Message copy() {
            return copy;
        }

        public int size() {
            return delivery.getBody().length + (copy == null ? 0 : copy.size() - copy.body().length);
        }
    }

    private final BrokerConnection connection;
    private final Channel channel;
    private final String queue;
    private boolean removedAny;

    public ParkedQueue(BrokerSettings settings, String queue) throws IOException {
        this.queue = queue;
        try {
            this.connection = new Dialer(() -> settings, "confirmgate-replay", TIMEOUT, TrafficListener.NO_OP).dial();
        } catch (IOException e) {
            throw new IOException("Cannot connect to the broker: " + e.getMessage(), e);
        }
        this.channel = connection.amqp().createChannel();
    }

    public long depth() throws IOException {
        return ask(() -> channel.messageCount(queue));
    }

    /** Null if the queue is empty. */
    public @Nullable Taken take() throws IOException {
        GetResponse got =
                ask(() -> Optional.ofNullable(channel.basicGet(queue, false))).orElse(null);
        if (got == null) {
            return null;
        }
        try {
            return new Taken(got, messageOf(got.getProps(), headersOf(got), got.getBody()));
        } catch (Refusal foreign) {
            return new Taken(got, null);
        }
    }

    /**
     * Leaves these in the queue. A quorum queue drops a message that has been delivered too often, so one whose
     * deliveries it is counting is replaced by a fresh copy.
     */
    public void leave(List<Taken> staying) throws IOException {
        List<Taken> counted = staying.stream()
                .filter(taken ->
                        headersOf(taken.delivery).get(DELIVERY_COUNT) instanceof Number count && count.longValue() > 0)
                .toList();
        if (counted.isEmpty()) {
            return;
        }
        try {
            channel.confirmSelect();
            for (Taken taken : counted) {
                Map<String, Object> headers = new HashMap<>(headersOf(taken.delivery));
                headers.remove(DELIVERY_COUNT);
                // The broker takes a user_id only from that user.
                channel.basicPublish(
                        "",
                        queue,
                        taken.delivery
                                .getProps()
                                .builder()
                                .headers(headers)
                                .userId(null)
                                .build(),
                        taken.delivery.getBody());
            }
            channel.waitForConfirmsOrDie(TIMEOUT.toMillis());
        } catch (IOException | InterruptedException | TimeoutException | RuntimeException e) {
            throw new IOException(
                    "Stopped, because the messages that stay could not be renewed, and each run brings them nearer to the queue's delivery limit: "
                            + Amqp.describe(e),
                    e);
        }
        remove(counted);
    }

    private static Map<String, Object> headersOf(GetResponse delivery) {
        return Objects.requireNonNullElse(delivery.getProps().getHeaders(), Map.of());
    }

    /** It is certain only after {@link #completeRemovals}. */
    public void remove(List<Taken> sent) throws IOException {
        ask(() -> {
            for (Taken taken : sent) {
                channel.basicAck(taken.delivery.getEnvelope().getDeliveryTag(), false);
            }
            return sent;
        });
        removedAny |= !sent.isEmpty();
    }

    /**
     * A quorum queue's channel holds acks back while the queue is behind, and drops them if it closes first. Of
     * the calls that have a reply, only a get waits its turn behind them. The first waits for the queue, the second for
     * the channel to hear of that, and the third for the acks that were held back.
     */
    public void completeRemovals() throws IOException {
        List<Taken> unwanted = new ArrayList<>();
        for (int i = 0; removedAny && i < GETS_TO_CATCH_UP; i++) {
            Optional.ofNullable(take()).ifPresent(unwanted::add);
        }
        leave(unwanted);
    }

    @Override
    public void close() {
        connection.close();
    }

    private <T> T ask(Callable<T> request) throws IOException {
        try {
            return request.call();
        } catch (Exception e) {
            throw new IOException("Cannot read the queue: " + Amqp.describe(e), e);
        }
    }

    // Its destination is this queue, where it is now.
    private Message messageOf(AMQP.BasicProperties given, Map<String, Object> table, byte[] body) {
        Map<String, @Nullable Object> headers = tableOf(table);
        headers.keySet().removeIf(BROKERS_OWN.asMatchPredicate());
        Object client = headers.remove(Stamps.CLIENT);
        Stamps stamps = headers.remove(Stamps.DEDUP_ID) instanceof String dedupId
                ? new Stamps(dedupId, client instanceof String name ? name : null)
                : null;
        Properties properties = new Properties(
                given.getContentType(),
                given.getContentEncoding(),
                given.getType(),
                given.getCorrelationId(),
                given.getReplyTo(),
                given.getAppId(),
                given.getPriority() == null ? null : (Long) given.getPriority().longValue(),
                null,
                given.getTimestamp() == null
                        ? null
                        : (Long) given.getTimestamp().toInstant().getEpochSecond(),
                true);
        Envelope envelope = new Envelope(
                new Destination("", queue),
                Objects.requireNonNullElse(given.getMessageId(), ""),
                "",
                Envelope.Repeats.IGNORED);
        return new Message(envelope, properties, Headers.NONE.with(headers), stamps, body);
    }

    private static Map<String, @Nullable Object> tableOf(Map<?, ?> table) {
        Map<String, @Nullable Object> plain = new HashMap<>();
        table.forEach((name, value) -> plain.put(name.toString(), valueOf(value)));
        return plain;
    }

    private static @Nullable Object valueOf(@Nullable Object value) {
        if (value instanceof Map<?, ?> table) {
            return tableOf(table);
        } else if (value instanceof List<?> list) {
            return list.stream().map(ParkedQueue::valueOf).toList();
        } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        return value instanceof LongString text ? text.toString() : value;
    }
}

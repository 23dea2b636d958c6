package io.confirmgate.message;

import io.confirmgate.message.Envelope.Repeats;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects a message's fields from any request format. Every message is built here. */
public final class MessageBuilder {

    /** With the last, a message that is posted to the parking queue would be replayed to anywhere, past its grants. */
    private static final Set<String> GATEWAYS_OWN = Set.of(Stamps.DEDUP_ID, Stamps.CLIENT, ParkedCopy.EXCHANGE);

    private final Map<String, @Nullable Object> headers = new HashMap<>();
    private @Nullable String exchange;
    private @Nullable String queue;
    private @Nullable String routingKey;
    private @Nullable String id;
    private @Nullable String source;
    private @Nullable String contentType;
    private @Nullable String contentEncoding;
    private @Nullable String type;
    private @Nullable String correlationId;
    private @Nullable String replyTo;
    private @Nullable String appId;
    private @Nullable Long priority;
    private @Nullable Long ttlMs;
    private @Nullable Long timestamp;
    private boolean persistent = true;
    private boolean republish;
    private boolean knownByIdAlone;

    /** For the messages of a batch, which start out alike. */
    public MessageBuilder copy() {
        MessageBuilder copy = new MessageBuilder();
        copy.headers.putAll(headers);
        copy.exchange = exchange;
        copy.queue = queue;
        copy.routingKey = routingKey;
        copy.id = id;
        copy.source = source;
        copy.contentType = contentType;
        copy.contentEncoding = contentEncoding;
        copy.type = type;
        copy.correlationId = correlationId;
        copy.replyTo = replyTo;
        copy.appId = appId;
        copy.priority = priority;
        copy.ttlMs = ttlMs;
        copy.timestamp = timestamp;
        copy.persistent = persistent;
        copy.republish = republish;
        copy.knownByIdAlone = knownByIdAlone;
        return copy;
    }

    public MessageBuilder exchange(String name) {
        exchange = name;
        return this;
    }

    public MessageBuilder queue(String name) {
        queue = name;
        return this;
    }

    public MessageBuilder routingKey(String key) {
        routingKey = key;
        return this;
    }

    /** It may be given twice, if both agree. */
    public MessageBuilder id(String value) {
        id = agreed("messageId (Idempotency-Key, or a CloudEvent's id)", id, value);
        return this;
    }

    /** It may be given twice, if both agree. */
    public MessageBuilder type(String value) {
        type = agreed("type (or a CloudEvent's type)", type, value);
        return this;
    }

    public MessageBuilder contentType(@Nullable String value) {
        contentType = value;
        return this;
    }

    public MessageBuilder contentEncoding(@Nullable String value) {
        contentEncoding = value;
        return this;
    }

    public MessageBuilder correlationId(String value) {
        correlationId = value;
        return this;
    }

    public MessageBuilder replyTo(String value) {
        replyTo = value;
        return this;
    }

    public MessageBuilder appId(String value) {
        appId = value;
        return this;
    }

    public MessageBuilder priority(long value) {
        priority = value;
        return this;
    }

    public MessageBuilder ttlMs(long value) {
        ttlMs = value;
        return this;
    }

    public MessageBuilder timestampSeconds(long value) {
        timestamp = value;
        return this;
    }

    public MessageBuilder persistent(boolean value) {
        persistent = value;
        return this;
    }

    public MessageBuilder republish(boolean value) {
        republish = value;
        return this;
    }

    /** A header that only the gateway may set is dropped. */
    public MessageBuilder header(String name, @Nullable Object value) {
        if (GATEWAYS_OWN.contains(name)) {
            return this;
        }
        if (headers.containsKey(name)) {
            throw Refusal.invalid("The header " + Refusal.quote(name) + " is given twice.");
        }
        headers.put(name, value);
        return this;
    }

    public MessageBuilder cloudEvent(String eventId, String eventSource, String eventType) {
        Text.utf8Length("source", eventSource);
        source = eventSource;
        if (routingKey == null && queue == null) {
            routingKey = eventType;
        }
        return id(eventId).type(eventType);
    }

    /** The id of a webhook's delivery. */
    public MessageBuilder deliveryId(String value) {
        knownByIdAlone = true;
        return id(value);
    }

    public boolean hasId() {
        return id != null;
    }

    public boolean hasContentType() {
        return contentType != null;
    }

    public boolean hasHeader(String name) {
        return headers.containsKey(name);
    }

    public Envelope envelope() {
        return new Envelope(
                destination(), id == null ? MessageIds.generate() : id, source == null ? "" : source, repeats());
    }

    public Message build(byte[] body) {
        Properties properties = new Properties(
                contentType,
                contentEncoding,
                type,
                correlationId,
                replyTo,
                appId,
                priority,
                ttlMs,
                timestamp,
                persistent);
        return new Message(
                envelope(),
                properties,
                headers.isEmpty() ? Headers.NONE : new Headers(headers, Headers.MAX_BYTES),
                null,
                body);
    }

    private Destination destination() {
        if (exchange != null && queue == null) {
            return new Destination(exchange, routingKey == null ? "" : routingKey);
        }
        if (exchange != null || queue == null) {
            throw Refusal.invalid("Give exactly one of exchange and queue.");
        }
        if (queue.isEmpty()) {
            throw Refusal.invalid("queue must not be empty.");
        }
        if (routingKey != null) {
            throw Refusal.invalid("routingKey cannot be given with a queue, whose name is the routing key.");
        }
        return new Destination("", queue);
    }

    private Repeats repeats() {
        if (republish) {
            return Repeats.IGNORED;
        }
        if (id == null) {
            return Repeats.EXPECTED_IF_IN_DOUBT;
        }
        if (knownByIdAlone) {
            return Repeats.RECOGNISED_BY_ID;
        }
        // SDKs restamp an event's time when they retry it.
        return source == null ? Repeats.RECOGNISED : Repeats.RECOGNISED_IF_SAME;
    }

    private static String agreed(String field, @Nullable String earlier, String value) {
        if (earlier != null && !earlier.equals(value)) {
            throw Refusal.invalid(field + " is given as both " + Refusal.quote(earlier) + " and " + Refusal.quote(value)
                    + ". Give one.");
        }
        return value;
    }
}

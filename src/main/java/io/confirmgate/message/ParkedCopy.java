package io.confirmgate.message;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The copy of a returned message, and the way back from it. Copies stay in queues, so these headers are a stored format. */
public final class ParkedCopy {
    static final String EXCHANGE = "x-confirmgate-exchange";
    private static final String ROUTING_KEY = "x-confirmgate-routing-key";
    private static final String REPLY_CODE = "x-confirmgate-reply-code";
    private static final String REPLY_TEXT = "x-confirmgate-reply-text";
    private static final String TTL = "x-confirmgate-ttl-ms";
    private static final String PARKED_AT = "x-confirmgate-parked-at";

    private ParkedCopy() {}

    public static Message of(Message original, Outcome.Returned returned, String parkExchange) {
        Destination origin = original.destination();
        Map<String, @Nullable Object> headers = original.headers().values();
        headers.put(EXCHANGE, origin.exchange());
        headers.put(ROUTING_KEY, origin.routingKey());
        headers.put(REPLY_CODE, (long) returned.replyCode());
        headers.put(REPLY_TEXT, returned.replyText());
        headers.put(PARKED_AT, Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
        headers.compute(TTL, (name, given) -> original.properties().ttlMs());
        return rebuild(original, new Destination(parkExchange, origin.routingKey()), null, headers);
    }

    /** Throws a {@link Refusal} if the message is no parked copy. */
    public static Message originalOf(Message copy) {
        Map<String, @Nullable Object> headers = copy.headers().values();
        if (!(headers.remove(EXCHANGE) instanceof String exchange)
                || !(headers.remove(ROUTING_KEY) instanceof String routingKey)) {
            throw Refusal.invalid("It lacks the headers " + EXCHANGE + " and " + ROUTING_KEY + ".");
        }
        Long ttlMs = headers.remove(TTL) instanceof Long given ? given : null;
        List.of(REPLY_CODE, REPLY_TEXT, PARKED_AT).forEach(headers::remove);
        return rebuild(copy, new Destination(exchange, routingKey), ttlMs, headers);
    }

    private static Message rebuild(
            Message message, Destination destination, @Nullable Long ttlMs, Map<String, @Nullable Object> headers) {
        return new Message(
                new Envelope(destination, message.id(), message.envelope().source(), Envelope.Repeats.IGNORED),
                message.properties().persistentWith(ttlMs),
                Headers.NONE.with(headers),
                message.stamps(),
                message.body());
    }
}

package io.confirmgate.idempotency;

import io.confirmgate.message.Digest;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Headers;
import io.confirmgate.message.Message;
import io.confirmgate.message.Properties;
import io.confirmgate.message.Sender;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that is kept of a message: a hash of its id in its scope, and a hash of its content. Replicas share both through
 * Redis, so a change here needs a new version in {@link SharedIds}'s key prefix.
 */
record Hashes(Digest key, Digest content) {
    private static final Digest ANY_CONTENT = new Digest(0, 0);

    static Hashes of(Sender sender, Message message) {
        boolean byIdAlone = message.envelope().repeats() == Envelope.Repeats.RECOGNISED_BY_ID;
        return new Hashes(keyOf(sender, message.envelope()), byIdAlone ? ANY_CONTENT : contentOf(message));
    }

    static Digest keyOf(Sender sender, Envelope message) {
        return Digest.begin()
                .add(sender.vhost())
                .add(sender.client())
                .add(message.destination().exchange())
                .add(message.destination().routingKey())
                .add(message.source())
                .add(message.id())
                .finish();
    }

    /** With a key of its own, for a changed message that is allowed to share its id. */
    Hashes withContentScopedKey() {
        return new Hashes(Digest.begin().add(key).add(content).finish(), content);
    }

    private static Digest contentOf(Message message) {
        Properties properties = message.properties();
        Digest.Builder digest = Digest.begin()
                .add(message.body())
                .add(properties.contentType())
                .add(properties.contentEncoding())
                .add(properties.type())
                .add(properties.correlationId())
                .add(properties.replyTo())
                .add(properties.appId())
                .add(orAbsent(properties.priority()))
                .add(orAbsent(properties.ttlMs()))
                .add(orAbsent(properties.timestampSeconds()))
                .add(properties.persistent() ? 1 : 0);
        Map<String, @Nullable Object> headers = message.headers().values();
        Headers.TRACE_CONTEXT.forEach(headers::remove);
        addValue(digest, headers);
        return digest.finish();
    }

    private static long orAbsent(@Nullable Long value) {
        return value == null ? -1 : value;
    }

    private static void addValue(Digest.Builder digest, @Nullable Object value) {
        if (value instanceof Map<?, ?> table) {
            digest.add('F').add(table.size());
            new TreeMap<Object, @Nullable Object>(table)
                    .forEach((name, item) -> addValue(digest.add((String) name), item));
        } else if (value instanceof List<?> list) {
            digest.add('A').add(list.size());
            list.forEach(item -> addValue(digest, item));
        } else if (value instanceof String text) {
            digest.add('S').add(text);
        } else if (value instanceof Long number) {
            digest.add('l').add(number);
        } else if (value instanceof Double number) {
            digest.add('d').add(Double.doubleToLongBits(number));
        } else if (value instanceof Boolean flag) {
            digest.add('t').add(flag ? 1 : 0);
        } else {
            digest.add('V');
        }
    }
}

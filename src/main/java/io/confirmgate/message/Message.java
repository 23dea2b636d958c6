package io.confirmgate.message;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message that is valid by construction. Nothing may write to its body.
 *
 * @param stamps null until its client has been taken into account
 */
@SuppressWarnings("ArrayRecordComponent") // A body is never copied, and messages are never compared.
public record Message(
        Envelope envelope,
        Properties properties,
        Headers headers,
        @Nullable Stamps stamps,
        byte[] body) {
    /** The bound on the number of messages covers this many characters of names and properties in each. */
    private static final int USUAL_TEXT = 256;

    public Destination destination() {
        return envelope.destination();
    }

    public String id() {
        return envelope.id();
    }

    /** The bytes that count against the queue's bound. */
    public int size() {
        int moreText = Math.max(0, envelope.textLength() + properties.textLength() - USUAL_TEXT);
        return body.length + headers.size() + Character.BYTES * moreText;
    }

    /** The headers that a consumer gets. */
    public Map<String, @Nullable Object> stampedHeaders() {
        Map<String, @Nullable Object> all = headers.values();
        if (stamps != null) {
            stamps.addTo(all);
        }
        return all;
    }

    public Message withHeaders(Headers other) {
        return new Message(envelope, properties, other, stamps, body);
    }

    public Message withStamps(@Nullable Stamps other) {
        return new Message(envelope, properties, headers, other, body);
    }
}

package io.confirmgate.message;

/** A message that is valid by construction. Nothing may write to its body. */
@SuppressWarnings("ArrayRecordComponent") // A body is never copied, and messages are never compared.
public record Message(Envelope envelope, Properties properties, Headers headers, byte[] body) {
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

    public Message withHeaders(Headers other) {
        return new Message(envelope, properties, other, body);
    }
}

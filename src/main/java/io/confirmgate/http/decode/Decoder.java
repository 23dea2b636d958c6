package io.confirmgate.http.decode;

import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one request's body into messages. Every fault of the request is a {@link Refusal}. */
public interface Decoder {
    enum Shape {
        /** The body is the message's, and is never parsed. */
        OPAQUE,
        /** The body is the message's, and has its id inside. */
        EVENT,
        /** The body holds the message's in escaped form, and so is larger. */
        WRAPPED,
        BATCH;

        /** Whether a repeat can be recognised only from the body. */
        public boolean hasIdsInBody() {
            return this == EVENT || this == BATCH;
        }
    }

    Shape shape();

    /** Whether the body is to be inflated before {@link #decode} gets it. */
    default boolean isGzipped() {
        return false;
    }

    /** Whether a batch with no messages is in order. */
    default boolean mayBeEmpty() {
        return false;
    }

    void decode(Body body, Consumer<Message> messages);

    /** The message's id and destination, where they are known without its body. */
    default @Nullable Envelope envelopeInHead() {
        return null;
    }
}

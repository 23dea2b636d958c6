package io.confirmgate.http.decode;

import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One message: the body as it is, and everything else from the request's head. */
public final class MessageDecoder implements Decoder {
    private final Supplier<MessageBuilder> fromHead;

    /** The decoder for a post to an exchange or a queue, which may turn out to carry CloudEvents. */
    public static Decoder of(Address address) {
        Decoder events = CloudEvents.decoderFor(address);
        return events == null ? new MessageDecoder(address::onlyMessage) : events;
    }

    MessageDecoder(Supplier<MessageBuilder> fromHead) {
        this.fromHead = fromHead;
    }

    @Override
    public Shape shape() {
        return Shape.OPAQUE;
    }

    @Override
    public void decode(Body body, Consumer<Message> messages) {
        messages.accept(fromHead.get().build(body.bytes()));
    }

    @Override
    public Envelope envelopeInHead() {
        return fromHead.get().envelope();
    }
}

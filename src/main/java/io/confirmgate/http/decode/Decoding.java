package io.confirmgate.http.decode;

import io.confirmgate.admission.Limits;
import io.confirmgate.http.decode.Decoder.Shape;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Runs a decoder within the limits that all formats share. */
public final class Decoding {
    private static final int QUICK_BODY_BYTES = 32 * 1024;
    private static final int QUICK_SHARED_BYTES = 512;

    private final int maxBatchMessages;
    private final Limits queue;
    private final SizeLimit messageLimit;
    private final SizeLimit batchLimit;

    public Decoding(ApiSettings settings, Limits queue) {
        this.maxBatchMessages = settings.maxBatchMessages();
        this.queue = queue;
        this.messageLimit = withinQueue(settings.maxMessageBytes(), "publish.max-message-size");
        this.batchLimit = withinQueue(settings.maxBatchBytes(), "batch.max-size");
    }

    /** Whether it takes so little time and memory that the event loop can do it, and need not count it. */
    public static boolean isQuick(Decoder decoder, RequestHead head, byte[] body) {
        return decoder.shape() == Shape.OPAQUE
                || (body.length <= QUICK_BODY_BYTES
                        && !decoder.isGzipped()
                        && (decoder.shape() != Shape.BATCH || head.sharedBytes() <= QUICK_SHARED_BYTES));
    }

    /** Whether the head alone shows that it will not be quick. */
    public static boolean isLargeBatch(Decoder decoder, RequestHead head) {
        String length = head.headers().get("Content-Length");
        return decoder.isGzipped()
                || (decoder.shape() == Shape.BATCH && length != null && Long.parseLong(length) > QUICK_BODY_BYTES);
    }

    public SizeLimit messageLimit() {
        return messageLimit;
    }

    public SizeLimit bodyLimit(Decoder decoder) {
        return switch (decoder.shape()) {
            case OPAQUE, EVENT -> messageLimit;
            case WRAPPED -> batchLimit.bytes() > messageLimit.bytes() ? batchLimit : messageLimit;
            case BATCH -> batchLimit;
        };
    }

    /**
     * Throws a {@link Refusal} for the first fault, or the first message that {@code check} refuses.
     *
     * @param room hears what the messages so far take, and may refuse the request too
     */
    public List<Message> decode(Decoder decoder, byte[] bytes, Consumer<Message> check, LongConsumer room) {
        room.accept(bytes.length);
        Body body = new Body(decoder.isGzipped() ? Gzip.inflate(bytes, batchLimit) : bytes, messageLimit);
        return decoder.shape() == Shape.BATCH ? many(decoder, body, check, room) : one(decoder, body, check);
    }

    private List<Message> one(Decoder decoder, Body body, Consumer<Message> check) {
        List<Message> messages = new ArrayList<>(1);
        decoder.decode(body, messages::add);
        Message message = messages.get(0);
        try {
            messageLimit.require(message.body().length);
            check.accept(message);
            queue.requireCouldFit(1, message.size());
        } catch (Refusal refusal) {
            throw refusal.about(message.envelope());
        }
        return messages;
    }

    private List<Message> many(Decoder decoder, Body body, Consumer<Message> check, LongConsumer room) {
        List<Message> messages = new ArrayList<>();
        Map<Envelope, Integer> ids = new HashMap<>();
        AtomicLong size = new AtomicLong();
        decoder.decode(body, item -> {
            if (messages.size() == maxBatchMessages) {
                throw Refusal.tooLargeInAll("A batch holds at most " + messages.size()
                        + " messages (confirmgate.batch.max-messages). Split it.");
            }
            messageLimit.require(item.body().length);
            check.accept(item);
            queue.requireCouldFit(messages.size() + 1, size.addAndGet(item.size()));
            room.accept(size.get());
            requireNewId(item.envelope(), ids, messages.size());
            messages.add(item);
        });
        if (messages.isEmpty() && !decoder.mayBeEmpty()) {
            throw Refusal.invalid("The batch is empty: it has no messages.");
        }
        return messages;
    }

    private static void requireNewId(Envelope item, Map<Envelope, Integer> earlier, int index) {
        if (item.repeats() == Envelope.Repeats.EXPECTED_IF_IN_DOUBT) {
            return;
        }
        Integer twin = earlier.putIfAbsent(
                new Envelope(item.destination(), item.id(), item.source(), Envelope.Repeats.IGNORED), index);
        if (twin != null) {
            throw Refusal.invalid("messageId " + Refusal.quote(item.id()) + " is already used by item " + twin
                    + " for the same destination.");
        }
    }

    private SizeLimit withinQueue(int bytes, String setting) {
        return bytes <= queue.maxBytes()
                ? new SizeLimit(bytes, setting)
                : new SizeLimit(queue.maxBytes(), "queue.max-bytes");
    }
}

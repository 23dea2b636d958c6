package io.confirmgate.http;

import io.confirmgate.admission.Limits;
import io.confirmgate.message.Message;
import io.confirmgate.message.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a request of any format into messages, and applies the limits that all formats share. */
final class Decoders {
    /** A size limit, and the setting behind it. */
    record Limit(long bytes, String setting) {
        void require(long size) {
            if (size > bytes) {
                throw Refusal.tooLarge("The request is over the limit of " + bytes + " bytes (confirmgate." + setting
                        + "). Send less.");
            }
        }
    }

    private final ApiSettings settings;
    private final Limits queue;
    private final String vhost;
    private final Limit message;
    private final Limit batch;

    Decoders(ApiSettings settings, Limits queue, String vhost) {
        this.queue = queue;
        this.vhost = vhost;
        this.settings = settings;
        this.message = withinQueue(settings.maxMessageBytes(), "publish.max-message-size");
        this.batch = withinQueue(settings.maxBatchBytes(), "batch.max-size");
    }

    Limit limitFor(Format format) {
        // The management call's payload is escaped or base64, so its request is larger than its message.
        return format.isBatch() || (format == Format.COMPAT && batch.bytes > message.bytes) ? batch : message;
    }

    /** Throws a {@link Refusal} for the first fault, or the first message that {@code check} refuses. */
    List<Message> decode(Format format, Head head, byte[] body, Consumer<Message> check) {
        Consumer<Message> accept = decoded -> {
            message.require(decoded.body().length);
            check.accept(decoded);
        };
        return switch (format) {
            case PLAIN -> one(MessageDecoder.decode(head, body), accept);
            case BINARY_EVENT -> one(CloudEventDecoder.binary(head, body), accept);
            case STRUCTURED_EVENT -> one(CloudEventDecoder.structured(head, body), accept);
            case COMPAT -> one(CompatDecoder.decode(head, body, vhost), accept);
            case EVENT_BATCH -> many(items -> CloudEventDecoder.batch(head, body, items), accept);
            case JSON_BATCH -> many(items -> new BatchDecoder(head, body).json(items), accept);
            case NDJSON_BATCH -> many(items -> new BatchDecoder(head, body).ndjson(items), accept);
        };
    }

    private Limit withinQueue(int bytes, String setting) {
        long queueBytes = queue.maxBytes();
        return bytes <= queueBytes ? new Limit(bytes, setting) : new Limit(queueBytes, "queue.max-bytes");
    }

    /** A message's id and destination, where they are known without its body. */
    static @Nullable Message fromHeadAlone(Format format, Head head) {
        try {
            return switch (format) {
                case PLAIN -> MessageDecoder.decode(head, Message.UNREAD);
                case BINARY_EVENT -> CloudEventDecoder.binary(head, Message.UNREAD);
                default -> null;
            };
        } catch (Refusal alsoInvalid) {
            return null;
        }
    }

    private List<Message> one(Message decoded, Consumer<Message> accept) {
        accept.accept(decoded);
        queue.requireCouldFit(1, decoded.size());
        return List.of(decoded);
    }

    private List<Message> many(Consumer<Consumer<Message>> decoder, Consumer<Message> accept) {
        List<Message> messages = new ArrayList<>();
        Map<List<Object>, Integer> ids = new HashMap<>();
        // Headers take more room as objects than as text, and those in a query go to every event.
        AtomicLong size = new AtomicLong();
        decoder.accept(item -> {
            if (messages.size() == settings.maxBatchMessages()) {
                throw Refusal.tooLarge("A batch holds at most " + messages.size()
                        + " messages (confirmgate.batch.max-messages). Split it.");
            }
            accept.accept(item);
            queue.requireCouldFit(messages.size() + 1, size.addAndGet(item.size()));
            if (item.repeats() != Message.Repeats.EXPECTED_IF_UNKNOWN) {
                Integer twin = ids.putIfAbsent(List.of(item.destination(), item.source(), item.id()), messages.size());
                if (twin != null) {
                    throw Refusal.invalid("messageId " + Refusal.quote(item.id()) + " is already used by item " + twin
                            + " for the same destination.");
                }
            }
            messages.add(item);
        });
        if (messages.isEmpty()) {
            throw Refusal.invalid("The batch is empty: it has no messages.");
        }
        return messages;
    }
}

package io.confirmgate.http.decode;

import io.confirmgate.message.Digest;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.MessageIds;
import io.confirmgate.message.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Many messages, each described by a JSON object. */
public final class BatchDecoder implements Decoder {
    private static final String ARRAY = "application/json";
    private static final String LINES = "application/x-ndjson";
    private static final List<String> FIELDS = Options.namesWith(
            "exchange", "queue", "json", "text", "base64", "contentType", "contentEncoding", "headers");

    private final RequestHead head;
    private final @Nullable String republish;
    private final @Nullable String idempotencyKey;

    public BatchDecoder(RequestHead head) {
        if (!head.mediaType().equals(ARRAY) && !head.mediaType().equals(LINES)) {
            throw Refusal.invalid("Content-Type must be " + ARRAY + " or " + LINES + " for a batch, not "
                    + Refusal.quote(head.mediaType()) + ".");
        }
        head.refuseContentEncoding();
        Map<String, String> query = head.query();
        for (String name : query.keySet()) {
            if (!name.equals(Options.REPUBLISH)) {
                throw Options.unknown("query parameter", name, List.of(Options.REPUBLISH));
            }
        }
        this.head = head;
        this.republish = query.get(Options.REPUBLISH);
        this.idempotencyKey = head.idempotencyKey();
        if ("".equals(idempotencyKey)) {
            throw Refusal.invalid("Idempotency-Key must not be empty.");
        }
    }

    @Override
    public Shape shape() {
        return Shape.BATCH;
    }

    @Override
    public void decode(Body body, Consumer<Message> messages) {
        Digest idSeed = idempotencyKey == null
                ? null
                : Digest.begin().add(idempotencyKey).add(body.bytes()).finish();
        JsonCursor.read(body, json -> {
            JsonCursor.ItemReader item = index -> messages.accept(new Item(json).read(idSeed, index));
            if (head.mediaType().equals(LINES)) {
                json.itemsToEnd(item);
            } else {
                json.fields("The batch", name -> {
                    if (!name.equals("messages")) {
                        throw Options.unknown("field", name, List.of("messages"));
                    }
                    json.items(name, item);
                });
            }
            return messages;
        });
    }

    private final class Item {
        private final JsonCursor json;
        private final MessageBuilder builder = new MessageBuilder();
        private byte @Nullable [] payload;
        private @Nullable String impliedContentType;

        Item(JsonCursor json) {
            this.json = json;
        }

        Message read(@Nullable Digest idSeed, int index) throws IOException {
            if (republish != null) {
                Options.set(builder, Options.REPUBLISH, republish);
            }
            json.fields("An item", this::field);
            if (payload == null) {
                throw onePayload();
            }
            if (impliedContentType != null && !builder.hasContentType()) {
                builder.contentType(impliedContentType);
            }
            if (idSeed != null && !builder.hasId()) {
                builder.id(MessageIds.derive(idSeed, index));
            }
            head.addTraceContext(builder);
            return builder.build(payload);
        }

        private void field(String name) throws IOException {
            if (!FIELDS.contains(name)) {
                throw Options.unknown("field", name, FIELDS);
            }
            // Serialisers write null for what is unset; only as a JSON payload is it a value.
            if (json.isNull() && !name.equals("json")) {
                return;
            }
            switch (name) {
                case "json" -> payload(json.source(), "application/json");
                case "text" -> payload(JsonCursor.utf8(name, json.string(name)), "text/plain; charset=utf-8");
                case "base64" -> payload(JsonCursor.base64(name, json.string(name)), null);
                case "headers" -> TypedHeaders.readInto(builder, json);
                case "exchange" -> builder.exchange(json.string(name));
                case "queue" -> builder.queue(json.string(name));
                case "contentType" -> builder.contentType(json.string(name));
                case "contentEncoding" -> builder.contentEncoding(json.string(name));
                case "priority", "ttlMs", "persistent", Options.REPUBLISH ->
                    Options.set(builder, name, json.scalar(name));
                default -> Options.set(builder, name, json.string(name));
            }
        }

        private void payload(byte[] bytes, @Nullable String contentType) {
            if (payload != null) {
                throw onePayload();
            }
            payload = bytes;
            impliedContentType = contentType;
        }

        private static Refusal onePayload() {
            return Refusal.invalid("Give exactly one of json, text and base64.");
        }
    }
}

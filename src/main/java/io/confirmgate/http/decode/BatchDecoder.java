package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.confirmgate.http.decode.Decoder.Shape;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Many messages, each described by a JSON object. */
public final class BatchDecoder implements Decoder {

    private static final List<String> FIELDS = Options.namesWith(
            "exchange", "queue", "json", "text", "base64", "contentType", "contentEncoding", "headers");

    private final RequestHead head;
    private final boolean lines;
    private final boolean gzipped;
    private final MessageBuilder common = new MessageBuilder();

    public BatchDecoder(RequestHead head) {
        this.head = head;
        this.lines = head.isNdjsonBatch();
        this.gzipped = head.isGzippedBatch();
        head.query().forEach((name, value) -> {
            if (!name.equals(Options.REPUBLISH)) {
                throw Options.unknown("query parameter", name, List.of(Options.REPUBLISH));
            }
            Options.setFromQuery(common, name, value);
        });
        // So that no item is blamed for a fault of the head.
        head.addTraceContext(new MessageBuilder());
    }

    @Override
    public boolean isGzipped() {
        return gzipped;
    }

    @Override
    public Shape shape() {
        return Shape.BATCH;
    }

    @Override
    public void decode(Body body, Consumer<Message> messages) {
        BatchIds ids = BatchIds.of(head, body);
        JsonCursor.read(body, json -> {
            JsonCursor.ItemReader item = index -> messages.accept(new Item(json).read(ids, index));
            if (lines) {
                json.itemsToEnd(item);
            } else if (json.token() == JsonToken.START_ARRAY) {
                json.items("The batch", item);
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
        private final MessageBuilder builder = common.copy();
        private byte @Nullable [] payload;
        private @Nullable String impliedContentType;
        private boolean jsonIsNull;

        Item(JsonCursor json) {
            this.json = json;
        }

        Message read(BatchIds ids, int index) throws IOException {
            json.fields("An item", this::field);
            if (payload == null && jsonIsNull) {
                payload("null".getBytes(UTF_8), "application/json");
            }
            if (payload == null) {
                throw onePayload();
            }
            if (impliedContentType != null && !builder.hasContentType()) {
                builder.contentType(impliedContentType);
            }
            ids.complete(builder, index);
            head.addTraceContext(builder);
            return builder.build(payload);
        }

        private void field(String name) throws IOException {
            if (!FIELDS.contains(name)) {
                throw Options.unknown("field", name, FIELDS);
            }
            // Serialisers write null for what is unset; only as an item's one payload is it a value.
            if (json.isNull()) {
                jsonIsNull |= name.equals("json");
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

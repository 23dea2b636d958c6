package io.confirmgate.http.decode;

import io.confirmgate.http.decode.Decoder.Shape;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Refusal;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** CloudEvents 1.0, by its HTTP binding on the way in and its AMQP binding on the way out. */
final class CloudEvents {
    private static final String STRUCTURED = "application/cloudevents+json";
    private static final String BATCHED = "application/cloudevents-batch+json";
    private static final String HTTP_PREFIX = "ce-";
    private static final String AMQP_PREFIX = "cloudEvents_";
    private static final List<String> REQUIRED = List.of("specversion", "id", "source", "type");
    private static final List<String> REQUIRED_HEADERS =
            REQUIRED.stream().map(HTTP_PREFIX::concat).toList();

    private CloudEvents() {}

    /** Null if the request carries no event. */
    static @Nullable Decoder decoderFor(Address address) {
        RequestHead head = address.head();
        String mediaType = head.mediaType();
        if (mediaType.startsWith("application/cloudevents")) {
            return switch (mediaType) {
                case STRUCTURED -> {
                    head.refuseContentEncoding();
                    yield new Structured(address);
                }
                case BATCHED ->
                    new Batched(address.commonToBatch(head.query()).contentType(STRUCTURED), head.isGzippedBatch());
                default ->
                    throw Refusal.invalid("Content-Type names an event format that the gateway cannot read. Use "
                            + STRUCTURED + ", " + BATCHED + " or binary mode.");
            };
        }
        for (String name : REQUIRED_HEADERS) {
            if (head.headers().contains(name)) {
                return new MessageDecoder(() -> binary(address));
            }
        }
        return null;
    }

    private record Structured(Address address) implements Decoder {
        @Override
        public Shape shape() {
            return Shape.EVENT;
        }

        @Override
        public void decode(Body body, Consumer<Message> messages) {
            messages.accept(identify(address.onlyMessage(), JsonCursor.read(body, CloudEvents::attributes), "")
                    .build(body.bytes()));
        }
    }

    /** Each event travels as a structured one, in the bytes that it came in. */
    private record Batched(MessageBuilder common, boolean isGzipped) implements Decoder {
        @Override
        public boolean mayBeEmpty() {
            return true;
        }

        @Override
        public Shape shape() {
            return Shape.BATCH;
        }

        @Override
        public void decode(Body body, Consumer<Message> messages) {
            JsonCursor.read(body, json -> {
                json.items("A batch of events", index -> {
                    int start = json.offset();
                    messages.accept(
                            identify(common.copy(), attributes(json), "").build(json.sourceFrom(start)));
                });
                return messages;
            });
        }
    }

    private static MessageBuilder binary(Address address) {
        MessageBuilder message = address.onlyMessage();
        Map<String, String> attributes = new HashMap<>();
        for (Map.Entry<String, String> header : address.head().headers()) {
            String field = header.getKey();
            if (field.regionMatches(true, 0, HTTP_PREFIX, 0, HTTP_PREFIX.length())) {
                String name = attributeName(field);
                String value = RawText.fromPercentEncoded(field, RawText.unquote(header.getValue()));
                if (attributes.put(name, value) != null) {
                    throw Refusal.invalid(Refusal.quote(field) + " is given twice.");
                }
                message.header(AMQP_PREFIX + name, value);
            }
        }
        return identify(message, attributes, HTTP_PREFIX);
    }

    private static Map<String, String> attributes(JsonCursor json) throws IOException {
        Map<String, String> attributes = new HashMap<>();
        json.fields("An event", name -> {
            if (REQUIRED.contains(name) && !json.isNull()) {
                attributes.put(name, json.string(name));
            } else {
                json.skip();
            }
        });
        return attributes;
    }

    private static MessageBuilder identify(MessageBuilder message, Map<String, String> attributes, String prefix) {
        String version = required(attributes, "specversion", prefix);
        if (!version.equals("1.0")) {
            throw Refusal.invalid(prefix + "specversion must be 1.0, not " + Refusal.quote(version) + ".");
        }
        return message.cloudEvent(
                required(attributes, "id", prefix),
                required(attributes, "source", prefix),
                required(attributes, "type", prefix));
    }

    private static String required(Map<String, String> attributes, String name, String prefix) {
        String value = attributes.get(name);
        if (value == null || value.isEmpty()) {
            throw Refusal.invalid("The required CloudEvents attribute " + prefix + name + " is missing or empty.");
        }
        return value;
    }

    private static String attributeName(String header) {
        String name = header.substring(HTTP_PREFIX.length()).toLowerCase(Locale.ROOT);
        boolean valid = !name.isEmpty();
        for (int i = 0; i < name.length(); i++) {
            valid &= Character.isLetterOrDigit(name.charAt(i));
        }
        if (!valid) {
            throw Refusal.invalid(
                    Refusal.quote(header) + " is not a CloudEvents attribute: names have only letters and digits.");
        }
        return name;
    }
}

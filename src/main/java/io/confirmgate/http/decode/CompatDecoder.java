package io.confirmgate.http.decode;

import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Range;
import io.confirmgate.message.Refusal;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The request of the management plugin's publish call. As there, the query, Content-Encoding and unknown keys are ignored. */
public final class CompatDecoder implements Decoder {
    private final RequestHead head;
    private final String rawExchange;

    /** The raw names are still percent-encoded. */
    public CompatDecoder(RequestHead head, String rawVhost, String rawExchange, String vhost) {
        if (!RawText.fromPercentEncoded("vhost", rawVhost).equals(vhost)) {
            throw new Refusal(Outcome.of(
                    Outcome.Kind.EXCHANGE_NOT_FOUND,
                    "This client can publish only to the vhost " + Refusal.quote(vhost) + "."));
        }

        this.head = head;
        this.rawExchange = rawExchange;
    }

    @Override
    public Shape shape() {
        return Shape.WRAPPED;
    }

    @Override
    public void decode(Body body, Consumer<Message> messages) {
        messages.accept(JsonCursor.read(body, json -> new Call().read(json)));
    }

    private final class Call {
        private final MessageBuilder builder = new MessageBuilder();
        private @Nullable String routingKey;
        private @Nullable String payload;
        private @Nullable String encoding;

        Message read(JsonCursor json) throws IOException {
            json.fields("The request", name -> {
                switch (name) {
                    case "routing_key" -> routingKey = json.string(name);
                    case "payload" -> payload = json.string(name);
                    case "payload_encoding" -> encoding = json.string(name);
                    case "properties" -> json.optionalFields(name, property -> readProperty(property, json));
                    default -> json.skip();
                }
            });
            builder.exchange(RawText.fromPercentEncoded("exchange", rawExchange))
                    .routingKey(required("routing_key", routingKey))
                    .republish(true);
            head.addTraceContext(builder);
            return builder.build(
                    switch (required("payload_encoding", encoding)) {
                        case "string" -> JsonCursor.utf8("payload", required("payload", payload));
                        case "base64" -> JsonCursor.base64("payload", required("payload", payload));
                        default -> throw Refusal.invalid("payload_encoding must be string or base64.");
                    });
        }

        private void readProperty(String name, JsonCursor json) throws IOException {
            if (json.isNull()) {
                return;
            }
            try {
                switch (name) {
                    case "content_type" -> builder.contentType(json.string(name));
                    case "content_encoding" -> builder.contentEncoding(json.string(name));
                    case "message_id" -> {
                        // Serialisers of typed languages write an unset text as an empty one.
                        if (!json.string(name).isEmpty()) {
                            builder.id(json.string(name));
                        }
                    }
                    case "correlation_id" -> builder.correlationId(json.string(name));
                    case "reply_to" -> builder.replyTo(json.string(name));
                    case "type" -> builder.type(json.string(name));
                    case "app_id" -> builder.appId(json.string(name));
                    case "priority" -> builder.priority(Range.PRIORITY.parse(json.scalar(name)));
                    case "expiration" -> builder.ttlMs(Range.TTL.parse(json.scalar(name)));
                    case "timestamp" -> builder.timestampSeconds(Range.TIMESTAMP.parse(json.scalar(name)));
                    case "headers" -> TypedHeaders.readInto(builder, json);
                    case "delivery_mode" -> builder.persistent(persistent(json.scalar(name)));
                    case "user_id", "cluster_id" ->
                        throw Refusal.invalid("The gateway never sets this property. Leave it out.");
                    default -> json.skip();
                }
            } catch (Refusal refusal) {
                throw refusal.at("properties." + name);
            }
        }
    }

    private static boolean persistent(String deliveryMode) {
        if (!deliveryMode.matches("-?[0-9]+")) {
            throw Refusal.invalid("delivery_mode must be 1 or 2.");
        }
        return !deliveryMode.equals("1");
    }

    private static String required(String field, @Nullable String value) {
        if (value == null) {
            throw Refusal.invalid(field + " is missing.");
        }
        return value;
    }
}

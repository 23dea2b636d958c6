package io.confirmgate.http.decode;

import io.confirmgate.http.decode.Decoder.Shape;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Refusal;
import io.confirmgate.webhooks.Delivery;
import io.confirmgate.webhooks.Webhook;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A provider's delivery: the body as it is, with the id and the type from wherever its scheme has them. */
public record WebhookDecoder(Webhook webhook, RequestHead head, Supplier<Delivery> verified) implements Decoder {

    @Override
    public Shape shape() {
        return Shape.EVENT;
    }

    @Override
    public void decode(Body body, Consumer<Message> messages) {
        Delivery delivery = verified.get();
        Map<String, String> fields = fieldsIn(body, delivery);
        String type = valueOf(delivery.type(), fields);
        MessageBuilder message = new MessageBuilder()
                .exchange(webhook.target().exchange())
                .routingKey(webhook.routingKeyFor(type))
                .contentType(head.single("Content-Type"))
                .contentEncoding(head.joined("Content-Encoding"));
        if (type != null) {
            message.type(type);
        }
        identify(message, delivery.id(), fields);
        forward(delivery.headers(), message);
        forward(webhook.target().forwardedHeaders(), message);
        head.addTraceContext(message);
        messages.accept(message.build(body.bytes()));
    }

    private static Map<String, String> fieldsIn(Body body, Delivery delivery) {
        List<Pointer> pointers = new ArrayList<>(2);
        for (Delivery.Source source : List.of(delivery.id(), delivery.type())) {
            if (source.field() != null) {
                pointers.add(new Pointer(source.field().getMatchingProperty(), source.field()));
            }
        }
        try {
            return pointers.isEmpty() ? Map.of() : JsonCursor.read(body, json -> Pointer.findAll(pointers, json));
        } catch (Refusal notJson) {
            // A delivery can do without its type, but not without its id.
            if (delivery.id().field() != null) {
                throw notJson;
            }
            return Map.of();
        }
    }

    private void identify(MessageBuilder message, Delivery.Source source, Map<String, String> fields) {
        String id = valueOf(source, fields);
        if (id != null) {
            message.deliveryId(id);
        } else if (source.header() != null) {
            throw Refusal.invalid("The delivery has no id: the header " + source.header() + " is missing or empty.");
        } else if (source.field() != null) {
            throw Refusal.invalid("The delivery has no id: the body's field "
                    + source.field().getMatchingProperty() + " is missing or empty.");
        }
    }

    private @Nullable String valueOf(Delivery.Source source, Map<String, String> fields) {
        String value = source.header() != null
                ? head.single(source.header())
                : source.field() != null ? fields.get(source.field().getMatchingProperty()) : null;
        return value == null || value.isEmpty() ? null : value;
    }

    private void forward(List<String> names, MessageBuilder message) {
        for (String name : names) {
            String value = head.joined(name);
            if (value != null && !message.hasHeader(name)) {
                message.header(name, value);
            }
        }
    }
}

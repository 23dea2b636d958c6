package io.confirmgate.http.decode;

import io.confirmgate.http.decode.Decoder.Shape;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Many JSON bodies for one exchange or queue, each in the bytes that it came in. The query says the rest. */
public final class PlainEventsDecoder implements Decoder {
    private static final String ID_FROM = "messageIdFrom";
    private static final String KEY_FROM = "routingKeyFrom";

    private final RequestHead head;
    private final boolean lines;
    private final boolean gzipped;
    private final MessageBuilder common;
    private final List<Pointer> pointers = new ArrayList<>();

    public PlainEventsDecoder(Address address) {
        head = address.head();
        lines = head.isNdjsonBatch();
        gzipped = head.isGzippedBatch();
        Map<String, String> query = head.query();
        common = address.commonToBatch(query, ID_FROM, KEY_FROM).contentType("application/json");
        if (query.containsKey(KEY_FROM) && (address.queue() || query.containsKey("routingKey"))) {
            throw Refusal.invalid(KEY_FROM + " cannot be given with routingKey, or with a queue.");
        }
        if (query.containsKey(ID_FROM) && query.containsKey("messageId")) {
            throw Refusal.invalid(ID_FROM + " cannot be given with messageId.");
        }
        for (String parameter : List.of(ID_FROM, KEY_FROM)) {
            if (query.containsKey(parameter)) {
                pointers.add(Pointer.parse(parameter, query.get(parameter)));
            }
        }
    }

    @Override
    public Shape shape() {
        return Shape.BATCH;
    }

    @Override
    public boolean isGzipped() {
        return gzipped;
    }

    @Override
    public void decode(Body body, Consumer<Message> messages) {
        BatchIds ids = BatchIds.of(head, body);
        JsonCursor.read(body, json -> {
            if (lines) {
                json.lines(index -> read(json, ids, index), messages);
            } else {
                json.items("A batch of events", index -> messages.accept(read(json, ids, index)));
            }
            return messages;
        });
    }

    private Message read(JsonCursor json, BatchIds ids, int index) throws IOException {
        int start = json.offset();
        Map<String, String> found = Pointer.findAll(pointers, json);
        MessageBuilder message = common.copy();
        for (Pointer pointer : pointers) {
            if (pointer.parameter().equals(ID_FROM)) {
                message.id(pointer.requireIn(found));
            } else {
                message.routingKey(pointer.requireIn(found));
            }
        }
        ids.complete(message, index);
        return message.build(json.sourceFrom(start));
    }
}

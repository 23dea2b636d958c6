package io.confirmgate.http.decode;

import io.confirmgate.message.MessageBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What a path and a query say of every message in their request.
 *
 * @param rawName of the exchange or queue, still percent-encoded
 */
public record Address(boolean queue, String rawName, RequestHead head) {
    private static final String HEADER_PREFIX = "header.";
    private static final String HEADERS = "headers";

    public static Address exchange(String rawName, RequestHead head) {
        return new Address(false, rawName, head);
    }

    public static Address queue(String rawName, RequestHead head) {
        return new Address(true, rawName, head);
    }

    /** What the messages of a batch start from. It is checked here, so that no item is blamed for a fault of the head. */
    MessageBuilder commonToBatch(Map<String, String> query, String... decodersParameters) {
        MessageBuilder common = newMessage(query, List.of(decodersParameters));
        var unused = common.build(new byte[0]);
        return common;
    }

    private MessageBuilder newMessage(Map<String, String> query, List<String> decodersParameters) {
        MessageBuilder message = queue
                ? new MessageBuilder().queue(RawText.fromPercentEncoded("queue", rawName))
                : new MessageBuilder().exchange(RawText.fromPercentEncoded("exchange", rawName));
        query.forEach((name, value) -> {
            if (name.startsWith(HEADER_PREFIX)) {
                message.header(name.substring(HEADER_PREFIX.length()), value);
            } else if (name.equals(HEADERS)) {
                TypedHeaders.readInto(message, value);
            } else if (!Options.setFromQuery(message, name, value) && !decodersParameters.contains(name)) {
                List<String> known = new ArrayList<>(Options.namesWith(HEADER_PREFIX + "NAME", HEADERS));
                known.addAll(decodersParameters);
                throw Options.unknown("query parameter", name, known);
            }
        });
        head.addTraceContext(message);
        return message;
    }

    /** For a request with one message, whose id and content headers are that message's. */
    MessageBuilder onlyMessage() {
        MessageBuilder message = newMessage(head.query(), List.of());
        String key = head.idempotencyKey();
        if (key != null) {
            message.id(key);
        }
        return message.contentType(head.single("Content-Type")).contentEncoding(head.joined("Content-Encoding"));
    }
}

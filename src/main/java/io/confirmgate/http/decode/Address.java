package io.confirmgate.http.decode;

import io.confirmgate.message.MessageBuilder;
import java.util.List;

/**
 * What a path and a query say of every message in their request.
 *
 * @param rawName of the exchange or queue, still percent-encoded
 */
public record Address(boolean queue, String rawName, RequestHead head) {
    private static final String HEADER_PREFIX = "header.";
    private static final List<String> PARAMETERS = Options.namesWith(HEADER_PREFIX + "NAME");

    public static Address exchange(String rawName, RequestHead head) {
        return new Address(false, rawName, head);
    }

    public static Address queue(String rawName, RequestHead head) {
        return new Address(true, rawName, head);
    }

    MessageBuilder newMessage() {
        MessageBuilder message = queue
                ? new MessageBuilder().queue(RawText.fromPercentEncoded("queue", rawName))
                : new MessageBuilder().exchange(RawText.fromPercentEncoded("exchange", rawName));
        head.query().forEach((name, value) -> {
            if (name.startsWith(HEADER_PREFIX)) {
                message.header(name.substring(HEADER_PREFIX.length()), value);
            } else if (!Options.set(message, name, value)) {
                throw Options.unknown("query parameter", name, PARAMETERS);
            }
        });
        head.addTraceContext(message);
        return message;
    }

    /** For a request with one message, whose id and content headers are that message's. */
    MessageBuilder onlyMessage() {
        MessageBuilder message = newMessage();
        String key = head.idempotencyKey();
        if (key != null) {
            message.id(key);
        }
        return message.contentType(head.single("Content-Type")).contentEncoding(head.joined("Content-Encoding"));
    }
}

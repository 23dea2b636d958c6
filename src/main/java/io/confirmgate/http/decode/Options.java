package io.confirmgate.http.decode;

import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Range;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Spelling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The fields that a query and a batch item have in common, by their names in the API. */
final class Options {
    static final String REPUBLISH = "republish";

    private static final Map<String, BiConsumer<MessageBuilder, String>> SETTERS = new LinkedHashMap<>();

    static {
        SETTERS.put("routingKey", MessageBuilder::routingKey);
        SETTERS.put("messageId", MessageBuilder::id);
        SETTERS.put("type", MessageBuilder::type);
        SETTERS.put("correlationId", MessageBuilder::correlationId);
        SETTERS.put("replyTo", MessageBuilder::replyTo);
        SETTERS.put("appId", MessageBuilder::appId);
        SETTERS.put("priority", (message, text) -> message.priority(Range.PRIORITY.parse(text)));
        SETTERS.put("ttlMs", (message, text) -> message.ttlMs(Range.TTL.parse(text)));
        SETTERS.put("persistent", (message, text) -> message.persistent(flag("persistent", text)));
        SETTERS.put(REPUBLISH, (message, text) -> message.republish(flag(REPUBLISH, text)));
    }

    private Options() {}

    /** Their names, beside those that only one format has. */
    static List<String> namesWith(String... more) {
        return Stream.concat(SETTERS.keySet().stream(), Stream.of(more)).toList();
    }

    /** False if there is no such option. */
    static boolean set(MessageBuilder message, String name, String text) {
        BiConsumer<MessageBuilder, String> setter = SETTERS.get(name);
        if (setter != null) {
            setter.accept(message, text);
        }
        return setter != null;
    }

    /** As {@link #set}, but a boolean may also be 1 or 0, which is how PHP writes one in a query. */
    static boolean setFromQuery(MessageBuilder message, String name, String text) {
        boolean digit = (name.equals("persistent") || name.equals(REPUBLISH)) && (text.equals("1") || text.equals("0"));
        return set(message, name, digit ? String.valueOf(text.equals("1")) : text);
    }

    static Refusal unknown(String what, String name, List<String> known) {
        return Refusal.invalid("Unknown " + what + " " + Refusal.quote(name) + ". " + Spelling.advice(name, known));
    }

    private static boolean flag(String field, String value) {
        if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw Refusal.invalid(field + " must be true or false, not " + Refusal.quote(value) + ".");
        }
        return Boolean.parseBoolean(value);
    }
}

package io.confirmgate.message;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table of AMQP headers that neither the broker nor a consumer will choke on. */
public final class Headers {
    public static final int MAX_DEPTH = 8;
    public static final int MAX_BYTES = 64 * 1024;
    public static final List<String> TRACE_CONTEXT = List.of("traceparent", "tracestate");
    public static final Headers NONE = new Headers(Map.of(), 0);

    private static final Set<String> RESERVED =
            Set.of("CC", "BCC", "x-death", "x-delay", "x-exchange", "x-routing-key", "x-cc");
    private static final List<String> RESERVED_PREFIXES =
            List.of("x-amqp-1.0-", "x-basic-", "x-first-death-", "x-last-death-");

    private static final String STREAM_FILTER = "x-stream-filter-value";

    private final byte[] packed;

    /** Values are String, Long, Double, Boolean, null, and lists and maps of those. */
    Headers(Map<String, @Nullable Object> values, int maxBytes) {
        long total = 0;
        for (Map.Entry<String, @Nullable Object> header : values.entrySet()) {
            String name = header.getKey();
            requireAllowed(name, header.getValue());
            total += sizeOfName(name) + sizeOf(name, header.getValue(), 0);
        }
        if (total > maxBytes) {
            throw tooBig();
        }
        this.packed = FieldTable.pack(values, (int) total);
    }

    /** A new map each time, which the caller may change. */
    public Map<String, @Nullable Object> values() {
        return FieldTable.unpack(packed);
    }

    int size() {
        return packed.length;
    }

    /** Adds the gateway's own few headers, to which the caller's limit does not apply. */
    public Headers with(Map<String, ? extends @Nullable Object> more) {
        Map<String, @Nullable Object> all = values();
        all.putAll(more);
        return new Headers(all, Integer.MAX_VALUE);
    }

    public static Refusal tooBig() {
        return Refusal.invalid("headers take more than " + MAX_BYTES + " bytes in all. Move the data to the body.");
    }

    public static Refusal tooDeep() {
        return Refusal.invalid("headers nest more than " + MAX_DEPTH + " lists or tables deep.");
    }

    private static void requireAllowed(String name, @Nullable Object value) {
        if (name.isEmpty()) {
            throw Refusal.invalid("A header name must not be empty.");
        }
        if (RESERVED.contains(name)
                || (name.startsWith("x-") && RESERVED_PREFIXES.stream().anyMatch(name::startsWith))) {
            throw refusal(name, "has a meaning of its own in RabbitMQ and cannot be set. Use another name.");
        }
        if (name.equals(STREAM_FILTER) && !(value instanceof String)) {
            throw refusal(name, "must be a string.");
        }
    }

    private static long sizeOfName(String name) {
        return 1L + Text.requireShort("A header name", name);
    }

    /** On the wire. */
    private static long sizeOf(String header, @Nullable Object value, int depth) {
        if (value == null) {
            return 1;
        } else if (value instanceof String text) {
            return 5L + Text.utf8Length("A header value", text);
        } else if (value instanceof Boolean) {
            return 2;
        } else if (value instanceof Long || (value instanceof Double number && Double.isFinite(number))) {
            return 9;
        } else if (!(value instanceof List || value instanceof Map)) {
            throw refusal(
                    header, "holds a number that is not a 64-bit integer or a finite double. Send it as a string.");
        } else if (depth == MAX_DEPTH) {
            throw tooDeep();
        }
        long size = 5;
        if (value instanceof List<?> list) {
            for (Object item : list) {
                size += sizeOf(header, item, depth + 1);
            }
        } else {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                size += sizeOfName((String) entry.getKey()) + sizeOf(header, entry.getValue(), depth + 1);
            }
        }
        return size;
    }

    private static Refusal refusal(String header, String problem) {
        return Refusal.invalid("The header " + Refusal.quote(header) + " " + problem);
    }
}

package io.confirmgate.http.decode;

import io.confirmgate.message.Digest;
import io.confirmgate.message.Headers;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Refusal;
import io.vertx.core.MultiMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** All of a request but its body, read from the raw bytes. */
public record RequestHead(String rawPath, @Nullable String rawQuery, MultiMap headers) {
    private static final Pattern PREFER_REPLY = Pattern.compile("(?i)(^|,)[ \\t]*reply[ \\t]*($|[,;=])");

    /** The same for a request and its repeat. */
    public Digest digest() {
        return Digest.begin()
                .add(rawPath)
                .add(rawQuery)
                .add(headers.get("Idempotency-Key"))
                .add(headers.get("Content-Length"))
                .finish();
    }

    /** Whether the caller would take a body in a 2xx for a reply event, as a Knative Trigger does. */
    public boolean prefersReply() {
        return headers.contains("Prefer")
                && headers.getAll("Prefer").stream()
                        .anyMatch(line -> PREFER_REPLY.matcher(line).find());
    }

    /** How much of the head may go into every message of a batch. */
    int sharedBytes() {
        int bytes = rawQuery == null ? 0 : rawQuery.length();
        for (String name : Headers.TRACE_CONTEXT) {
            for (String line : headers.getAll(name)) {
                bytes += line.length() + 1;
            }
        }
        return bytes;
    }
    /** Only {@code &} separates parameters, and names keep their case. */
    Map<String, String> query() {
        if (rawQuery == null) {
            return Map.of();
        }
        Map<String, String> parameters = new LinkedHashMap<>();
        for (String pair : rawQuery.split("&", -1)) {
            if (pair.isEmpty()) {
                continue;
            }
            int equals = pair.indexOf('=');
            String name = RawText.fromQuery("A query parameter's name", equals < 0 ? pair : pair.substring(0, equals));
            String value = equals < 0 ? "" : RawText.fromQuery(name, pair.substring(equals + 1));
            if (parameters.put(name, value) != null) {
                throw Refusal.invalid("The query parameter " + Refusal.quote(name) + " is given twice.");
            }
        }
        return parameters;
    }

    /** A header that can have only one value. */
    @Nullable
    String single(String name) {
        if (!headers.contains(name)) {
            return null;
        }
        List<String> values = headers.getAll(name);
        for (String other : values) {
            if (!other.equals(values.get(0))) {
                throw Refusal.invalid(name + " is given twice, with different values.");
            }
        }
        return RawText.fromHeader(name, values.get(0));
    }

    /** A header whose lines make one list. */
    @Nullable
    String joined(String name) {
        return headers.contains(name) ? RawText.fromHeader(name, String.join(",", headers.getAll(name))) : null;
    }

    @Nullable
    String idempotencyKey() {
        String key = single("Idempotency-Key");
        return key == null ? null : RawText.unquote(key);
    }

    /** The content type in lower case and without parameters, or empty. */
    String mediaType() {
        String type = headers.get("Content-Type");
        if (type == null) {
            return "";
        }
        int parameters = type.indexOf(';');
        return (parameters < 0 ? type : type.substring(0, parameters)).strip().toLowerCase(Locale.ROOT);
    }

    /** A proxy may add trace context to any request, so what the caller set on the message itself wins. */
    void addTraceContext(MessageBuilder builder) {
        for (String name : Headers.TRACE_CONTEXT) {
            String value = joined(name);
            if (value != null && !builder.hasHeader(name)) {
                builder.header(name, value);
            }
        }
    }

    /** False for a batch that is one JSON value. */
    boolean isNdjsonBatch() {
        String type = mediaType();
        if (!type.equals("application/json") && !type.equals("application/x-ndjson")) {
            throw Refusal.invalid("Content-Type must be application/json or application/x-ndjson for a batch, not "
                    + Refusal.quote(type) + ".");
        }
        return type.equals("application/x-ndjson");
    }

    boolean isGzippedBatch() {
        String encoding = Objects.requireNonNullElse(joined("Content-Encoding"), "identity");
        return switch (encoding.toLowerCase(Locale.ROOT)) {
            case "identity" -> false;
            case "gzip", "x-gzip" -> true;
            default ->
                throw Refusal.invalid(
                        "Content-Encoding must be gzip or absent for a batch, not " + Refusal.quote(encoding) + ".");
        };
    }

    void refuseContentEncoding() {
        String encoding = joined("Content-Encoding");
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw Refusal.invalid(
                    "Content-Encoding cannot be used here: the gateway has to read this body. Send it uncompressed.");
        }
    }
}

package io.confirmgate.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import io.confirmgate.message.Message;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the value in a message that schemas are about. It goes by the message alone, so no endpoint is a way round. */
final class Content {
    /** Celery names a charset where others name a compression. */
    private static final Set<String> UNCOMPRESSED = Set.of("", "identity", "utf-8", "utf8");

    private static final Pattern STRUCTURED_EVENT =
            Pattern.compile("(?is)\\s*application/cloudevents\\+json\\s*(;.*)?");

    private Content() {}

    /** Throws {@link Unfit}. */
    static JsonNode of(Message message) {
        String encoding = message.properties().contentEncoding();
        if (encoding != null && !UNCOMPRESSED.contains(encoding.toLowerCase(Locale.ROOT))) {
            throw new Unfit("", "is compressed, going by its content encoding, and so cannot be checked");
        }
        JsonNode body = StrictJson.read(message.body());
        String type = message.properties().contentType();
        if (type == null || !STRUCTURED_EVENT.matcher(type).matches()) {
            return body;
        }
        if (!Stream.of("specversion", "id", "source", "type").allMatch(body::hasNonNull)) {
            throw new Unfit("", "has the content type of a structured CloudEvent, but lacks its required attributes");
        }
        if (!body.has("data") || body.hasNonNull("data_base64")) {
            throw new Unfit("", "is a CloudEvent that must have its JSON in data, and no data_base64");
        }
        return body.get("data");
    }
}

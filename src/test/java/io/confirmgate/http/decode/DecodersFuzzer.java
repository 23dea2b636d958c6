package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.message.Message;
import io.confirmgate.message.Refusal;
import java.io.IOException;
import java.util.List;

/**
 * The Jazzer target of scripts/fuzz. Any body must end as a 4xx refusal or as messages; and then it was valid JSON, and
 * each JSON message is exactly one value, cut from it unchanged.
 */
public final class DecodersFuzzer {
    enum Format {
        JSON_BATCH(Request.batch("application/json")),
        NDJSON_BATCH(Request.batch("application/x-ndjson")),
        STRUCTURED_EVENT(Request.toExchange("", "Content-Type", "application/cloudevents+json")),
        EVENT_BATCH(Request.toExchange("", "Content-Type", "application/cloudevents-batch+json")),
        COMPAT(Request.compat()),
        PLAIN_ARRAY(
                Request.plainEvents("messageIdFrom=/id&routingKeyFrom=/tags/0", "Content-Type", "application/json")),
        PLAIN_LINES(Request.plainEvents("", "Content-Type", "application/x-ndjson"));

        @SuppressWarnings("ImmutableEnumChecker")
        private final Request request;

        Format(Request request) {
            this.request =
                    request.within("publish.max-message-size=1024", "batch.max-messages=5", "queue.max-bytes=8192");
        }
    }

    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private static Format format;

    private DecodersFuzzer() {}

    public static void fuzzerInitialize(String[] arguments) {
        format = Format.valueOf(arguments[0]);
    }

    public static void fuzzerTestOneInput(byte[] body) throws IOException {
        decode(format, body);
    }

    /** The messages, or none if the body was refused. */
    static List<Message> decode(Format format, byte[] body) throws IOException {

        List<Message> messages;
        try {
            messages = format.request.decode(body);
        } catch (Refusal refusal) {
            // Writing the answer must work too, whatever it quotes.
            assertThat(Replies.single(null, refusal.outcome()).status()).isIn(400, 413);
            return List.of();
        }
        assertThat(countValues(body))
                .isEqualTo(format == Format.NDJSON_BATCH || format == Format.PLAIN_LINES ? messages.size() : 1);
        boolean typesAreImplied = !new String(body, UTF_8).matches("(?s).*(content|\\\\u).*");
        for (Message message : messages) {
            String type = String.valueOf(message.properties().contentType());
            if (typesAreImplied && type.endsWith("json")) {
                assertThat(countValues(message.body())).isOne();
                assertThat(new String(body, ISO_8859_1)).contains(new String(message.body(), ISO_8859_1));
            }
        }
        return messages;
    }

    /** Reads characters, which takes Jackson through another parser than the gateway's. */
    private static int countValues(byte[] json) throws IOException {
        int values = 0;
        try (JsonParser parser = JSON.createParser(new String(json, UTF_8).replaceFirst("^\uFEFF", ""))) {
            for (; parser.nextToken() != null; values++) {
                parser.skipChildren();
            }
        }
        return values;
    }
}

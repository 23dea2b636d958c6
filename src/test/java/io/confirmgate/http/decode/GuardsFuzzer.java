package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.confirmgate.http.reply.Replies;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.schemas.Checker;
import io.confirmgate.testing.TestSettings;
import io.confirmgate.webhooks.Webhook;
import java.util.List;
import java.util.stream.Stream;

/** The Jazzer target of scripts/fuzz for what is not a JSON decoder. Any input must pass or end as a 4xx refusal. */
public final class GuardsFuzzer {
    enum Guard {
        GZIP,
        QUERY,
        SIGNATURE,
        DELIVERY,
        SCHEMA
    }

    private static final Request GZIPPED = Request.plainEvents(
                    "", "Content-Type", "application/x-ndjson", "Content-Encoding", "gzip")
            .within("batch.max-size=4096");
    private static final List<Webhook> WEBHOOKS = Stream.of("github", "stripe", "standard")
            .map(scheme -> TestSettings.of(
                            "webhooks.w.scheme=" + scheme, "webhooks.w.secret=a2V5", "webhooks.w.exchange=e")
                    .webhooks()
                    .get("w"))
            .toList();
    private static final Checker SCHEMA = new Checker("""
            {"required": ["id"], "properties": {"id": {"pattern": "^[a-z]+$"}, "n": {"multipleOf": 0.01, "maximum": 5},
             "l": {"uniqueItems": true, "items": {"$ref": "#"}}}, "unevaluatedProperties": {"enum": [1, "a"]}}""");

    private static Guard guard;

    private GuardsFuzzer() {}

    public static void fuzzerInitialize(String[] arguments) {
        guard = Guard.valueOf(arguments[0]);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        var unused = passes(guard, input);
    }

    static boolean passes(Guard guard, byte[] input) {
        String text = new String(input, ISO_8859_1).strip();
        try {
            return switch (guard) {
                case GZIP -> !GZIPPED.decode(input).isEmpty();
                case QUERY ->
                    !Request.plainEvents(text, "Content-Type", "application/json")
                            .decode("[{\"a\": [1]}]".getBytes(UTF_8))
                            .isEmpty();
                case SIGNATURE -> isRefusedByEveryScheme(text);
                case DELIVERY -> staysUnderItsPrefix(input);
                case SCHEMA -> SCHEMA.errors(new MessageBuilder(), input).isEmpty();
            };
        } catch (Refusal refusal) {
            assertThat(Replies.single(null, refusal.outcome()).status()).isIn(400, 413);
            return false;
        }
    }

    /** Line by line, the input is the signature, the time and the id. */
    private static boolean isRefusedByEveryScheme(String text) {
        String[] lines = (text + "\n\n").split("\n", 3);
        for (Webhook webhook : WEBHOOKS) {
            assertThatExceptionOfType(Refusal.class)
                    .isThrownBy(() -> webhook.requireSigned(
                            webhook.read(name -> lines[name.contains("signature") ? 0 : name.contains("time") ? 1 : 2]),
                            new byte[0]))
                    .matches(refusal -> refusal.outcome().is(Outcome.Kind.UNAUTHENTICATED));
        }
        return true;
    }

    private static boolean staysUnderItsPrefix(byte[] body) {
        Message message = Request.delivery(WEBHOOKS.get(1), "Stripe-Signature", "t=1")
                .decode(body)
                .get(0);
        assertThat(message.destination().routingKey()).matches("(?s)w(\\..+)?");
        assertThat(message.body()).isSameAs(body);
        return true;
    }
}

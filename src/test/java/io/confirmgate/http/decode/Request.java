package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.confirmgate.Settings;
import io.confirmgate.message.BadInput;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.testing.TestSettings;
import io.confirmgate.webhooks.Webhook;
import io.vertx.core.MultiMap;
import java.util.List;
import java.util.function.Function;

/** A request's head on its way to the decoders, with no server around them. */
record Request(RequestHead head, Function<RequestHead, Decoder> format, Decoding decoding) {
    private static final Decoding DEFAULT_LIMITS = decoding(TestSettings.of());

    /** Headers are given as name, value, ... */
    static Request toExchange(String query, String... headers) {
        return new Request(
                head(query, headers), head -> MessageDecoder.of(Address.exchange("orders", head)), DEFAULT_LIMITS);
    }

    static Request batch(String contentType) {
        return batch(null, "Content-Type", contentType);
    }

    static Request batch(String query, String... headers) {
        return new Request(head(query, headers), BatchDecoder::new, DEFAULT_LIMITS);
    }

    static Request plainEvents(String query, String... headers) {
        return new Request(
                head(query, headers), head -> new PlainEventsDecoder(Address.exchange("orders", head)), DEFAULT_LIMITS);
    }

    static Request delivery(Webhook webhook, String... headers) {
        return new Request(
                head(null, headers),
                head -> new WebhookDecoder(webhook, head, () -> webhook.read(head.headers()::get)),
                DEFAULT_LIMITS);
    }

    static Request compat() {
        return new Request(head(null), head -> new CompatDecoder(head, "%2F", "orders", "/"), DEFAULT_LIMITS);
    }

    Request within(String... settings) {
        return new Request(head, format, decoding(TestSettings.of(settings)));
    }

    List<Message> decode(byte[] body) {
        return decoding.decode(format.apply(head), body, message -> {}, bytes -> {});
    }

    boolean isQuick(int bodyBytes) {
        return Decoding.isQuick(format.apply(head), head, new byte[bodyBytes]);
    }

    void assertInvalid(String body, String... causes) {
        assertRefused(body.getBytes(UTF_8), Outcome.Kind.INVALID, causes);
    }

    /** The item that the refusal of this body names, or null. */
    Integer blamedItem(String body) {
        BadInput input = catchThrowableOfType(Refusal.class, () -> decode(body.getBytes(UTF_8)))
                .outcome()
                .badInput();
        return input == null ? null : input.item();
    }

    void assertRefused(byte[] body, Outcome.Kind kind, String... causes) {
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> decode(body))
                .withMessageContainingAll(causes)
                .extracting(refusal -> refusal.outcome().kind())
                .isEqualTo(kind);
    }

    private static Decoding decoding(Settings settings) {
        return new Decoding(settings.api(), settings.limits());
    }

    private static RequestHead head(String query, String... headers) {
        MultiMap map = MultiMap.caseInsensitiveMultiMap();
        for (int i = 0; i < headers.length; i += 2) {
            map.add(headers[i], headers[i + 1]);
        }
        return new RequestHead("/", query, map);
    }
}

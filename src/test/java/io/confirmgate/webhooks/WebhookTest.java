package io.confirmgate.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.testing.TestSettings;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookTest {
    private static final String BODY = "{\"id\": \"1\"}";
    private static final Instant NOW = Instant.ofEpochSecond(1_000_000);

    /** Each header is NAME: VALUE. HEX and B64 stand for the right signature of what follows them in brackets. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            github   | x-hub-signature-256: sha256=HEX()                                                |
            github   | x-hub-signature-256: HEX()                                                       | does not match
            github   | x-hub-signature-256: sha256=                                                     | does not match
            github   | x-hub-signature-256: sha256=HEX()00                                              | does not match
            github   | x-hub-signature-256: sha256=zz                                                   | does not match
            github   | x-hub-signature: sha1=00                                                         | no x-hub-signature-256
            stripe   | stripe-signature: t=1000000,v1=HEX(1000000.)                                     |
            stripe   | stripe-signature: t=999700,v1=00,v1=HEX(999700.),v0=00                           |
            stripe   | stripe-signature: t=999699,v1=HEX(999699.)                                       | tolerance
            stripe   | stripe-signature: t=1000301,v1=HEX(1000301.)                                     | tolerance
            stripe   | stripe-signature: t=1000000,v0=HEX(1000000.)                                     | does not match
            stripe   | stripe-signature: t=5,v1=HEX(5.),t=1000000                                       | does not match
            stripe   | stripe-signature: v1=HEX(.)                                                      | signed time
            stripe   | stripe-signature: t=-9223372036853775808,v1=00                                   | signed time
            standard | webhook-id: a;webhook-timestamp: 1000000;webhook-signature: v1,B64(a.1000000.)   |
            standard | svix-id: a;svix-timestamp: 1000000;svix-signature: v1a,xx v1,! v1,B64(a.1000000.) |
            standard | webhook-id: b;webhook-timestamp: 1000000;webhook-signature: v1,B64(a.1000000.)   | does not match
            standard | webhook-id: a;webhook-timestamp: 1000000;webhook-signature: v2,B64(a.1000000.)   | does not match
            standard | webhook-id: a;webhook-timestamp: 5;webhook-signature: v1,B64(a.5.)               | tolerance
            standard | webhook-id: a;svix-timestamp: 1000000;svix-signature: v1,B64(a.1000000.)         | no svix-id
            """)
    void onlyARightAndFreshSignaturePasses(String scheme, String lines, String cause) {
        String secrets = scheme.equals("standard") ? "whsec_b2xk\r\n\r\n whsec_a2V5 " : "old\r\n\r\n key ";
        Webhook webhook = TestSettings.of(
                        "webhooks.w.scheme=" + scheme, "webhooks.w.secret=" + secrets, "webhooks.w.exchange=e")
                .webhooks()
                .get("w");
        Map<String, String> headers = new HashMap<>();
        for (String line : lines.split(";", -1)) {
            String[] header = line.split(": ", 2);
            headers.put(
                    header[0],
                    Pattern.compile("(HEX|B64)\\((.*?)\\)")
                            .matcher(header[1])
                            .replaceAll(call -> call.group(1).equals("HEX")
                                    ? Hmac.hex("key", call.group(2) + BODY)
                                    : Hmac.base64("key", call.group(2) + BODY)));
        }

        if (cause == null) {
            verify(webhook, headers, BODY);
        }
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> verify(webhook, headers, cause == null ? BODY + " " : BODY))
                .withMessageContaining(cause == null ? "does not match" : cause)
                .matches(refusal -> refusal.outcome().is(Outcome.Kind.UNAUTHENTICATED));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            scheme=                                       | w.scheme             | needs one
            scheme=gitlab                                 | w.scheme             | github, stripe, standard, hmac-sha256
            secret=                                       | w.secret             | needs one
            scheme=standard;secret=whpk_hunter2           | w.secret             | whsec_
            scheme=standard;secret=whsec_                 | w.secret             | key
            exchange=                                     | w.exchange           | needs one
            broker=eu                                     | w.broker             | no such name
            id-header=x-id                                | w.id-header          | only the scheme hmac-sha256
            scheme=hmac-sha256                            | w.signature-header   | needs one
            scheme=hmac-sha256;signature-header=Authorization | w.signature-header | never passed on
            scheme=hmac-sha256;signature-encoding=base32  | w.signature-encoding | hex, base64
            forward-headers=x-a, Cookie                   | w.forward-headers    | never passed on
            forward-headers=x-delay                       | w.forward-headers    | meaning of its own
            forward-headers=x a                           | w.forward-headers    | not the name
            """)
    void aWrongSettingIsNamed(String changes, String setting, String cause) {
        String[] settings = Stream.of(("scheme=github;secret=hunter2;exchange=e;" + changes).split(";", -1))
                .map(line -> "webhooks.w." + line)
                .toArray(String[]::new);

        assertThatThrownBy(() -> TestSettings.of(settings))
                .hasMessageContainingAll("confirmgate.webhooks." + setting, cause)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aWebhookAndAClientCannotShareAName() {
        assertThatThrownBy(() -> TestSettings.of(
                        "webhooks.w.scheme=github",
                        "webhooks.w.secret=s",
                        "webhooks.w.exchange=e",
                        "clients.w.key-sha256=" + "0".repeat(64)))
                .hasMessageContaining("a client has this name too");
    }

    private static void verify(Webhook webhook, Map<String, String> headers, String body) {
        Delivery delivery = webhook.read(headers::get);
        webhook.requireFresh(delivery, NOW);
        webhook.requireSigned(delivery, body.getBytes(UTF_8));
    }
}

package io.confirmgate.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.testing.Tools;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs as a provider would, for the tests that run without the providers' own libraries. */
public final class Hmac {
    private Hmac() {}

    public static String hex(String secret, String text) {
        return HexFormat.of().formatHex(sign(secret, text));
    }

    public static String base64(String secret, String text) {
        return Base64.getEncoder().encodeToString(sign(secret, text));
    }

    public static String[] github(String secret, String id, String type, String body) {
        return new String[] {
            "X-Hub-Signature-256", "sha256=" + hex(secret, body), "X-GitHub-Delivery", id, "X-GitHub-Event", type
        };
    }

    public static String[] stripe(String secret, String body) {
        long now = Instant.now().getEpochSecond();
        return new String[] {"Stripe-Signature", "t=" + now + ",v1=" + hex(secret, now + "." + body)};
    }

    private static byte[] sign(String secret, String text) {
        return Tools.unchecked(() -> {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
            return mac.doFinal(text.getBytes(UTF_8));
        });
    }
}

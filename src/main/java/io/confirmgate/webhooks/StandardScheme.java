package io.confirmgate.webhooks;

import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Standard Webhooks with a shared secret. Svix sends the same under header names of its own. */
final class StandardScheme implements Scheme {
    @Override
    public Delivery read(Function<String, @Nullable String> headers) {
        boolean svix = headers.apply("webhook-signature") == null && headers.apply("svix-signature") != null;
        String family = svix ? "svix-" : "webhook-";
        String[] entries = Scheme.required(headers, family + "signature").split(" ");
        String time = Scheme.required(headers, family + "timestamp");
        return new Delivery(
                Encoding.BASE64.signaturesIn("v1,", entries),
                Scheme.required(headers, family + "id") + "." + time + ".",
                Scheme.seconds(time),
                Delivery.Source.inHeader(family + "id"),
                Delivery.Source.TYPE_IN_BODY,
                List.of(family + "signature", family + "id", family + "timestamp"));
    }

    // The decoder's own error would quote a character of the secret.
    @Override
    @SuppressWarnings("UnusedException")
    public byte[] key(String secret) {
        try {
            return Base64.getDecoder().decode(secret.replaceFirst("^whsec_", ""));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("expected whsec_ and base64, as the provider shows it");
        }
    }
}

package io.confirmgate.webhooks;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code Stripe-Signature: t=TIME,v1=HEX}, with one v1 for each secret in use. The whole secret is the key. */
final class StripeScheme implements Scheme {
    private static final String HEADER = "stripe-signature";

    @Override
    public Delivery read(Function<String, @Nullable String> headers) {
        String[] entries = Scheme.required(headers, HEADER).split(",");
        String time = "";
        for (String entry : entries) {
            time = entry.startsWith("t=") ? entry.substring("t=".length()) : time;
        }
        return new Delivery(
                Encoding.HEX.signaturesIn("v1=", entries),
                time + ".",
                Scheme.seconds(time),
                Delivery.Source.ID_IN_BODY,
                Delivery.Source.TYPE_IN_BODY,
                List.of(HEADER));
    }
}

package io.confirmgate.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.message.Refusal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One way in which providers sign a delivery. All use HMAC-SHA256, and differ in what they sign and where they put it. */
interface Scheme {
    /** Throws a {@link Refusal} if a header that the signature needs is missing. */
    Delivery read(Function<String, @Nullable String> headers);

    /** From a secret as the provider shows it. */
    default byte[] key(String secret) {
        return secret.getBytes(UTF_8);
    }

    static String required(Function<String, @Nullable String> headers, String name) {
        String value = headers.apply(name);
        if (value == null) {
            throw Refusal.unauthenticated("The delivery is not signed: it has no " + name + " header.");
        }
        return value;
    }

    static long seconds(String text) {
        if (text.isEmpty() || text.length() > 12 || !text.chars().allMatch(c -> c >= '0' && c <= '9')) {
            throw Refusal.unauthenticated("The delivery's signed time is missing, or is not in seconds since 1970.");
        }
        return Long.parseLong(text);
    }
}

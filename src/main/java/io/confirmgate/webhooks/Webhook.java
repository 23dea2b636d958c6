package io.confirmgate.webhooks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.confirmgate.access.Client;
import io.confirmgate.access.Grant;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** One provider's endpoint: how its deliveries prove themselves, and where they go. */
public final class Webhook {
    static final String ALGORITHM = "HmacSHA256";

    /** Where deliveries go. A null {@code routingKey} stands for the webhook's name and the event's type. */
    public record Target(String exchange, @Nullable String routingKey, List<String> forwardedHeaders) {}

    private final Client client;
    private final Scheme scheme;
    /** One for each secret. They are only copied, which is quicker than setting one up. */
    private final List<Mac> macs;

    private final Duration tolerance;
    private final Target target;

    Webhook(Sender sender, Scheme scheme, List<SecretKeySpec> keys, Duration tolerance, Target target) {
        Grant grant = new Grant(new Destination(target.exchange, "").exchange(), key -> true);
        this.client = new Client(sender, List.of(), null, null, List.of(grant), null);
        this.scheme = scheme;
        this.macs = keys.stream().map(Webhook::macOf).toList();
        this.tolerance = tolerance;
        this.target = target;
    }

    /** Whom a verified delivery counts as. */
    public Client client() {
        return client;
    }

    public Target target() {
        return target;
    }

    public String routingKeyFor(@Nullable String type) {
        if (target.routingKey != null) {
            return target.routingKey;
        }
        return type == null ? client.name() : client.name() + "." + type;
    }

    /** Throws a {@link Refusal} if the headers have no signature. */
    public Delivery read(Function<String, @Nullable String> headers) {
        return scheme.read(headers);
    }

    public void requireFresh(Delivery delivery, Instant now) {
        if (delivery.signedAt() != null
                && Math.abs(now.getEpochSecond() - delivery.signedAt()) > tolerance.toSeconds()) {
            throw Refusal.unauthenticated("The delivery's signed time is more than " + tolerance.toSeconds()
                    + " s from the gateway's clock (confirmgate.webhooks." + client.name() + ".tolerance).");
        }
    }

    public void requireSigned(Delivery delivery, byte[] body) {
        for (Mac mac : macs) {
            byte[] expected = sign(mac, delivery.signedPrefix(), body);
            for (byte[] signature : delivery.signatures()) {
                // It takes the same time wherever the two differ.
                if (MessageDigest.isEqual(expected, signature)) {
                    return;
                }
            }
        }
        throw Refusal.unauthenticated("The signature does not match the body under any secret of this webhook.");
    }

    private static byte[] sign(Mac keyed, String prefix, byte[] body) {
        try {
            Mac mac = (Mac) keyed.clone();
            // The server hands over a header as one char for each byte.
            mac.update(prefix.getBytes(ISO_8859_1));
            return mac.doFinal(body);
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Mac macOf(SecretKeySpec key) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}

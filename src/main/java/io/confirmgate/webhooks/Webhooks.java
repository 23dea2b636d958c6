package io.confirmgate.webhooks;

import io.confirmgate.access.AccessRules;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Headers;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import io.confirmgate.settings.Converters;
import io.confirmgate.settings.Problems;
import io.smallrye.config.Secret;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Makes a webhook of its settings, and notes what is wrong with them as problems. */
public final class Webhooks {
    private static final List<String> SCHEMES = List.of("github", "stripe", "standard", "hmac-sha256");
    private static final Pattern HEADER_NAME = Pattern.compile("[a-z0-9!#$%&'*+.^_`|~-]+");
    private static final Set<String> CREDENTIALS = Set.of("authorization", "proxy-authorization", "cookie");

    private final String name;
    private final WebhookSettings.Named given;
    private final Problems problems;

    private Webhooks(String name, WebhookSettings.Named given, Problems problems) {
        this.name = name;
        this.given = given;
        this.problems = problems;
    }

    /** By name. {@code vhosts} has that of each broker. */
    public static Map<String, Webhook> readAll(
            WebhookSettings settings, Map<String, String> vhosts, Problems problems) {
        Map<String, Webhook> webhooks = new TreeMap<>();
        settings.webhooks()
                .forEach((name, given) -> webhooks.put(name, new Webhooks(name, given, problems).read(vhosts)));
        return webhooks;
    }

    private Webhook read(Map<String, String> vhosts) {
        String broker = AccessRules.brokerNamed(setting("broker"), given.broker(), vhosts.keySet(), problems);
        Scheme scheme =
                Objects.requireNonNullElse(required("scheme", given.scheme(), this::scheme), BodyHmacScheme.GITHUB);
        List<SecretKeySpec> keys = required("secret", given.secret().map(Secret::get), text -> keys(scheme, text));
        String exchange = required("exchange", given.exchange(), text -> new Destination(text, "").exchangeLabel());
        List<String> forwarded = optional(
                "forward-headers",
                given.forwardHeaders(),
                names -> Stream.of(names.split(",")).map(Webhooks::headerName).toList());
        return new Webhook(
                new Sender(name, broker, vhosts.getOrDefault(broker, "")),
                scheme,
                Objects.requireNonNullElse(keys, List.of()),
                given.tolerance(),
                new Webhook.Target(
                        Objects.requireNonNullElse(exchange, ""),
                        optional("routing-key", given.routingKey(), key -> new Destination("-", key).routingKey()),
                        Objects.requireNonNullElse(forwarded, List.of())));
    }

    private Scheme scheme(String text) {
        String kind = Converters.oneOf(text, SCHEMES);
        if (kind.equals("hmac-sha256")) {
            return bodyHmac();
        }
        Map.of(
                        "signature-header", given.signatureHeader(),
                        "signature-encoding", given.signatureEncoding(),
                        "signature-prefix", given.signaturePrefix(),
                        "id-header", given.idHeader(),
                        "type-header", given.typeHeader())
                .forEach((field, value) -> value.ifPresent(
                        unused -> problems.add(setting(field), "only the scheme hmac-sha256 takes it")));
        return switch (kind) {
            case "stripe" -> new StripeScheme();
            case "standard" -> new StandardScheme();
            default -> BodyHmacScheme.GITHUB;
        };
    }

    private Scheme bodyHmac() {
        Encoding encoding = optional(
                "signature-encoding",
                given.signatureEncoding(),
                text -> Converters.oneOf(text, List.of(Encoding.values())));
        return new BodyHmacScheme(
                Objects.requireNonNullElse(
                        required("signature-header", given.signatureHeader(), Webhooks::headerName), ""),
                Objects.requireNonNullElse(encoding, Encoding.HEX),
                given.signaturePrefix().orElse(""),
                optional("id-header", given.idHeader(), Webhooks::headerName),
                optional("type-header", given.typeHeader(), Webhooks::headerName));
    }

    private static List<SecretKeySpec> keys(Scheme scheme, String lines) {
        List<SecretKeySpec> keys = lines.lines()
                .filter(line -> !line.isBlank())
                .map(line -> new SecretKeySpec(scheme.key(line.strip()), Webhook.ALGORITHM))
                .toList();
        if (keys.isEmpty()) {
            throw new IllegalArgumentException("it is blank");
        }
        return keys;
    }

    /** Each header that a webhook names goes on to consumers. */
    private static String headerName(String text) {
        String header = text.strip().toLowerCase(Locale.ROOT);
        if (!HEADER_NAME.matcher(header).matches()) {
            throw new IllegalArgumentException("'" + text + "' is not the name of an HTTP header");
        }
        if (CREDENTIALS.contains(header)) {
            throw new IllegalArgumentException(header + " holds credentials, and is never passed on");
        }
        var unused = Headers.NONE.with(Map.of(header, ""));
        return header;
    }

    private <T> @Nullable T required(String field, Optional<String> text, Function<String, T> parser) {
        if (text.isEmpty()) {
            problems.add(setting(field), "this webhook needs one");
        }
        return optional(field, text, parser);
    }

    private <T> @Nullable T optional(String field, Optional<String> text, Function<String, T> parser) {
        try {
            return problems.read(setting(field), () -> text.map(parser).orElse(null));
        } catch (Refusal unfitForAMessage) {
            problems.add(setting(field), unfitForAMessage.getMessage());
            return null;
        }
    }

    private String setting(String field) {
        return "confirmgate.webhooks." + name + "." + field;
    }
}

package io.confirmgate.rabbitmq;

import io.confirmgate.message.Text;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One node, and how to log in to it. */
public record BrokerAddress(boolean tls, String host, int port, String vhost, String username, String password) {
    // java.net.URI has no host for a name with an underscore, and puts the password in its errors.
    private static final Pattern URI = Pattern.compile(
            "amqp(?<tls>s)?://(?:(?<user>[^:@/]*)(?::(?<password>[^@/]*))?@)?"
                    + "(?<host>\\[[\\p{XDigit}:.]+]|[\\w.-]+)(?::(?<port>\\d{1,5}))?(?:/(?<vhost>[^/@?#]*))?",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern NEXT_URI = Pattern.compile("\\s*,\\s*(?=amqps?://)", Pattern.CASE_INSENSITIVE);

    /** Errors never repeat the URI, which may hold a password. */
    public static List<BrokerAddress> parseList(String uris, @Nullable String username, @Nullable String password) {
        List<BrokerAddress> addresses = new ArrayList<>();
        for (String uri : NEXT_URI.split(uris.strip(), -1)) {
            addresses.add(parse(uri, username, password));
        }
        if (addresses.stream().map(BrokerAddress::vhost).distinct().count() > 1) {
            throw new IllegalArgumentException("every URI in the list must name the same vhost");
        }
        return List.copyOf(addresses);
    }

    private static BrokerAddress parse(String uri, @Nullable String username, @Nullable String password) {
        Matcher parts = URI.matcher(uri);
        if (!parts.matches()) {
            throw new IllegalArgumentException("expected amqp[s]://[user:password@]host[:port][/vhost], or several with"
                    + " commas between. Percent-encode @ and / in a password or vhost");
        }
        boolean tls = parts.group("tls") != null;
        int port = Integer.parseInt(decode(parts.group("port"), tls ? "5671" : "5672"));
        if (port < 1 || port > 65535) {
            throw new IllegalArgumentException("a port must be from 1 to 65535");
        }
        return new BrokerAddress(
                tls,
                parts.group("host").replaceAll("[\\[\\]]", ""),
                port,
                decode(parts.group("vhost"), "/"),
                username != null ? username : decode(parts.group("user"), "guest"),
                password != null
                        ? password
                        : Text.percentDecoded(Objects.requireNonNullElse(parts.group("password"), "guest")));
    }

    private static String decode(@Nullable String part, String fallback) {
        return part == null || part.isEmpty() ? fallback : Text.percentDecoded(part);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}

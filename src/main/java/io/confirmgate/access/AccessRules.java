package io.confirmgate.access;

import io.confirmgate.access.AccessSettings.ClientSettings;
import io.confirmgate.settings.Problems;
import io.confirmgate.settings.Sources;
import io.confirmgate.settings.Switches;
import io.vertx.core.http.ClientAuth;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Makes clients of the settings. Whatever is unclear stops the start, so that a slip never leaves the gateway open. */
public final class AccessRules {
    private static final String HOST = "quarkus.http.host";
    private static final String AUDIENCE = "quarkus.oidc.token.audience";
    private static final String ISSUER = "quarkus.oidc.token.issuer";

    private final AccessSettings settings;
    private final Sources quarkus;
    private final Problems problems;
    private final boolean tokensEnabled;
    private final List<Client> clients = new ArrayList<>();
    private final Map<Object, String> ownersOfProofs = new HashMap<>();

    public AccessRules(AccessSettings settings, Sources quarkus) {
        this.settings = settings;
        this.quarkus = quarkus;
        this.problems = quarkus.problems();
        this.tokensEnabled = "true".equals(quarkus.expanded(Switches.OIDC_ENABLED));
        new TreeMap<>(settings.clients()).forEach((name, client) -> clients.add(read(name, client)));
        if (tokensEnabled) {
            requireTokenChecks();
        }
        if (!settings.anonymous() && clients.isEmpty()) {
            requireLoopback();
        }
    }

    public List<Client> clients() {
        return List.copyOf(clients);
    }

    public boolean tokensEnabled() {
        return tokensEnabled;
    }

    public ClientAuth clientCertificates() {
        return settings.clientCertificates();
    }

    private Client read(String name, ClientSettings given) {
        String keys = setting(name, "key-sha256");
        String token = setting(name, "jwt-subject");
        String certificate = setting(name, "certificate-subject");
        if (given.keyHashes().isEmpty()
                && given.jwtSubject().isEmpty()
                && given.certificateSubject().isEmpty()) {
            problems.add(keys, "a client needs a key, a jwt-subject or a certificate-subject");
        }
        if (given.jwtSubject().isPresent() && !tokensEnabled) {
            problems.add(token, "tokens are off until quarkus.oidc.auth-server-url is set");
        }
        if (given.certificateSubject().isPresent() && settings.clientCertificates() == ClientAuth.NONE) {
            problems.add(certificate, "needs confirmgate.auth.client-certificates=request or required");
        }
        Client client = new Client(
                name,
                list(keys, given.keyHashes(), AccessRules::keyHash),
                given.jwtSubject().orElse(null),
                given.certificateSubject()
                        .map(subject -> problems.read(certificate, () -> new X500Principal(subject)))
                        .orElse(null),
                list(setting(name, "allow"), given.allow(), Grant::parse));
        client.keyHashes().forEach(hash -> claim(HexFormat.of().formatHex(hash), name, keys));
        claim(client.jwtSubject(), name, token);
        claim(client.certificateSubject(), name, certificate);
        return client;
    }

    private <T> List<T> list(String setting, Optional<String> text, Function<String, T> parser) {
        return text.stream()
                .flatMap(items -> Arrays.stream(items.split(",")))
                .flatMap(item -> Stream.ofNullable(problems.read(setting, () -> parser.apply(item.strip()))))
                .toList();
    }

    private static byte[] keyHash(String hex) {
        if (!hex.matches("\\p{XDigit}{64}")) {
            throw new IllegalArgumentException(
                    "expected a key's SHA-256 as 64 hex digits, or several with commas between");
        }
        return HexFormat.of().parseHex(hex);
    }

    private void claim(@Nullable Object proof, String client, String setting) {
        String owner = proof == null ? null : ownersOfProofs.putIfAbsent(proof, client);
        if (owner != null && !owner.equals(client)) {
            problems.add(setting, "the client " + owner + " has the same");
        }
    }

    private void requireTokenChecks() {
        String audience = quarkus.expanded(AUDIENCE);
        if (audience == null || audience.equals("any")) {
            problems.add(AUDIENCE, "must name this gateway, or a token made for any other service would do");
        }
        String issuer = quarkus.expanded(ISSUER);
        boolean discovered = quarkus.expanded(Switches.OIDC_SERVER) != null
                && !"false".equals(quarkus.expanded("quarkus.oidc.discovery-enabled"));
        if ("any".equals(issuer) || (issuer == null && !discovered)) {
            problems.add(ISSUER, "must name the issuer, unless discovery gives it");
        }
        if (clients.stream().allMatch(client -> client.jwtSubject() == null)) {
            problems.add(setting("NAME", "jwt-subject"), "tokens are on, but no client has a subject");
        }
    }

    private void requireLoopback() {
        String host = quarkus.expanded(HOST);
        try {
            if (!InetAddress.getByName(host).isLoopbackAddress()) {
                problems.add(
                        HOST,
                        "anyone who can reach " + host + " could publish. Configure a client under"
                                + " confirmgate.clients, or set confirmgate.auth.anonymous=true");
            }
        } catch (UnknownHostException e) {
            problems.add(HOST, e.getMessage());
        }
    }

    private static String setting(String client, String field) {
        return "confirmgate.clients." + client + "." + field;
    }
}

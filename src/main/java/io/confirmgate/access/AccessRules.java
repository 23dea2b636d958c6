package io.confirmgate.access;

import io.confirmgate.access.AccessSettings.ClientSettings;
import io.confirmgate.message.Sender;
import io.confirmgate.message.Spelling;
import io.confirmgate.settings.Problems;
import io.confirmgate.settings.Sources;
import io.confirmgate.settings.Switches;
import io.vertx.core.http.ClientAuth;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Makes clients of the settings. Whatever is unclear stops the start, so that a slip never leaves the gateway open. */
public final class AccessRules {
    /** The name of the broker under {@code confirmgate.broker}. */
    public static final String DEFAULT_BROKER = "default";

    private static final Pattern SHA_256 = Pattern.compile("\\p{XDigit}{64}");
    private static final String HOST = "quarkus.http.host";
    private static final String AUDIENCE = "quarkus.oidc.token.audience";
    private static final String ISSUER = "quarkus.oidc.token.issuer";

    private final ClientAuth clientCertificates;
    private final Sources quarkus;
    private final Problems problems;
    private final boolean tokensEnabled;
    private final List<Client> clients = new ArrayList<>();
    private final Map<Object, String> ownersOfProofs = new HashMap<>();

    private final Map<String, String> vhosts;

    /**
     * Notes what is wrong as problems.
     *
     * @param vhosts that of each broker, by its name
     * @param webhooks their names
     * @param running null unless this is a reload, which cannot change the kinds of proof that the server takes
     */
    public AccessRules(
            AccessSettings settings,
            Sources quarkus,
            Map<String, String> vhosts,
            Set<String> webhooks,
            @Nullable AccessRules running) {
        this.vhosts = vhosts;
        this.clientCertificates = running == null ? settings.clientCertificates() : running.clientCertificates;
        this.quarkus = quarkus;
        this.problems = quarkus.problems();
        boolean tokensWanted = "true".equals(quarkus.expanded(Switches.OIDC_ENABLED));
        this.tokensEnabled = running == null ? tokensWanted : running.tokensEnabled;
        new TreeMap<>(settings.clients()).forEach((name, client) -> clients.add(read(name, client)));
        if (tokensWanted && tokensEnabled) {
            requireTokenChecks();
        }
        if (clients.isEmpty() && (webhooks.isEmpty() || settings.anonymous())) {
            admitAnyone(settings, running);
        }
        clients.stream()
                .map(Client::name)
                .filter(webhooks::contains)
                .forEach(name -> problems.add(
                        "confirmgate.webhooks." + name + ".scheme", "a client has this name too. Rename one"));
    }

    /** The broker that a setting names, or the default one. */
    public static String brokerNamed(String setting, Optional<String> given, Set<String> brokers, Problems problems) {
        String broker = given.orElse(DEFAULT_BROKER);
        if (!brokers.contains(broker)) {
            problems.add(
                    setting, "there is no such name under confirmgate.brokers. " + Spelling.advice(broker, brokers));
        }
        return broker;
    }

    /** Just the anonymous one if no key is needed, and none on a gateway that serves only webhooks. */
    public List<Client> clients() {
        return List.copyOf(clients);
    }

    public boolean tokensEnabled() {
        return tokensEnabled;
    }

    public ClientAuth clientCertificates() {
        return clientCertificates;
    }

    private void admitAnyone(AccessSettings settings, @Nullable AccessRules running) {
        if (running != null && running.clients.stream().noneMatch(Client::isAnonymous)) {
            // A file that loses its clients is far more often an accident than a wish to let everyone in.
            problems.add(
                    setting("NAME", "key-sha256"),
                    "no client is left, and only a restart can make the gateway need no key");
        }
        if (!settings.anonymous()) {
            requireLoopback();
        }
        clients.add(Client.anonymous(DEFAULT_BROKER, Objects.requireNonNull(vhosts.get(DEFAULT_BROKER))));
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
            problems.add(token, "tokens are off until the gateway starts with quarkus.oidc.auth-server-url");
        }
        if (given.certificateSubject().isPresent() && clientCertificates == ClientAuth.NONE) {
            problems.add(certificate, "needs a start with confirmgate.auth.client-certificates=request or required");
        }
        String broker = brokerNamed(setting(name, "broker"), given.broker(), vhosts.keySet(), problems);
        if (given.burst().isPresent() && given.rateLimit().isEmpty()) {
            problems.add(setting(name, "burst"), "it needs " + setting(name, "rate-limit"));
        }
        Client client = new Client(
                new Sender(name, broker, vhosts.getOrDefault(broker, "")),
                problems.readList(keys, given.keyHashes(), AccessRules::keyHash),
                given.jwtSubject().orElse(null),
                given.certificateSubject()
                        .map(subject -> problems.read(certificate, () -> new X500Principal(subject)))
                        .orElse(null),
                problems.readList(setting(name, "allow"), given.allow(), Grant::parse),
                given.rateLimit()
                        .map(rate -> problems.read(
                                setting(name, "rate-limit"),
                                () -> RateLimit.parse(rate, given.burst().orElse(null))))
                        .orElse(null));
        client.keyHashes().forEach(hash -> claim(hash, name, keys));
        claim(client.jwtSubject(), name, token);
        claim(client.certificateSubject(), name, certificate);
        return client;
    }

    private static String keyHash(String hex) {
        if (!SHA_256.matcher(hex).matches()) {
            throw new IllegalArgumentException(
                    "expected a key's SHA-256 as 64 hex digits, or several with commas between");
        }
        return hex.toLowerCase(Locale.ROOT);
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

package io.confirmgate.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Finds out which client sent a request. */
public final class Clients {
    private static final String HOW = "Send Authorization: Bearer KEY, or Basic with the client's name and key.";
    private final @Nullable Client anonymous;
    private final Map<String, Client> byName = new HashMap<>();
    private final Map<ByteBuffer, Client> byKeyHash = new HashMap<>();
    private final Map<String, Client> byTokenSubject = new HashMap<>();
    private final Map<X500Principal, Client> byCertificate = new HashMap<>();
    private final @Nullable Tokens tokens;

    public Clients(List<Client> clients, @Nullable Tokens tokens) {
        this.anonymous = clients.stream().filter(Client::isAnonymous).findAny().orElse(null);
        this.tokens = tokens;
        for (Client client : clients) {
            byName.put(client.name(), client);
            client.keyHashes()
                    .forEach(
                            hash -> byKeyHash.put(ByteBuffer.wrap(HexFormat.of().parseHex(hash)), client));
            if (client.jwtSubject() != null) {
                byTokenSubject.put(client.jwtSubject(), client);
            }
            if (client.certificateSubject() != null) {
                byCertificate.put(client.certificateSubject(), client);
            }
        }
    }

    public boolean knowsCertificates() {
        return !byCertificate.isEmpty();
    }

    /** Throws a {@link Refusal}, or fails with one. Only a token that has not been seen lately takes time. */
    public CompletableFuture<Client> identify(Credentials credentials) {
        if (anonymous != null) {
            refuseWebPage(credentials);
            return completedFuture(anonymous);
        }
        String authorization = credentials.authorization();
        if (authorization == null) {
            X500Principal certificate = credentials.certificate();
            if (certificate == null) {
                throw Refusal.unauthenticated("The request has no credentials. " + HOW);
            }
            // A browser presents its certificate for any page that asks it to post.
            refuseWebPage(credentials);
            return completedFuture(requireClient(byCertificate.get(certificate), "certificate"));
        }
        int space = authorization.indexOf(' ');
        String secret = secretIn(authorization);
        return switch (authorization.substring(0, Math.max(space, 0)).toLowerCase(Locale.ROOT)) {
            case "bearer" -> bearer(secret);
            case "basic" -> completedFuture(basic(secret));
            default -> throw Refusal.unauthenticated("The Authorization scheme is not supported. " + HOW);
        };
    }

    /** The client that a token or a Basic login says it is from, unverified. It may serve only to claim less, and for the log. */
    public @Nullable Client claimedBy(Credentials credentials) {
        String authorization = credentials.authorization();
        if (authorization == null || anonymous != null) {
            return null;
        }
        if (authorization.regionMatches(true, 0, "Basic ", 0, "Basic ".length())) {
            return byName.get(nameAndKey(secretIn(authorization))[0]);
        }
        return tokens == null ? null : byTokenSubject.get(Tokens.claimedSubject(secretIn(authorization)));
    }

    private static String secretIn(String authorization) {
        return authorization.substring(authorization.indexOf(' ') + 1).strip();
    }

    private static void refuseWebPage(Credentials credentials) {
        if (credentials.fromWebPage()) {
            throw new Refusal(
                    Outcome.of(
                            Outcome.Kind.FORBIDDEN,
                            "A web page (a request with an Origin header) cannot publish without a key. Configure a client and send its key."));
        }
    }

    private CompletableFuture<Client> bearer(String secret) {
        Client owner = ownerOf(secret);
        if (owner != null) {
            return completedFuture(owner);
        }
        if (tokens == null || secret.indexOf('.') < 0) {
            throw Refusal.unauthenticated("The key is not known. " + HOW);
        }
        return tokens.subjectOf(secret).thenApply(subject -> requireClient(byTokenSubject.get(subject), "token"));
    }

    private Client basic(String encoded) {
        String[] nameAndKey = nameAndKey(encoded);
        Client owner = nameAndKey.length == 2 ? ownerOf(nameAndKey[1]) : null;
        if (owner == null || !owner.name().equals(nameAndKey[0])) {
            throw Refusal.unauthenticated("The name and key are not known, or not in base64. " + HOW);
        }
        return owner;
    }

    private static String[] nameAndKey(String encoded) {
        try {
            return new String(Base64.getDecoder().decode(encoded), ISO_8859_1).split(":", 2);
        } catch (IllegalArgumentException notBase64) {
            return new String[] {""};
        }
    }

    // The time of the look-up depends only on the hash, from which nobody can work back to a key.
    private @Nullable Client ownerOf(String key) {
        return key.isEmpty() ? null : byKeyHash.get(ByteBuffer.wrap(Digest.sha256(key.getBytes(ISO_8859_1))));
    }

    private static Client requireClient(@Nullable Client client, String proof) {
        if (client == null) {
            throw Refusal.unauthenticated("The " + proof + " is valid, but no client has its subject.");
        }
        return client;
    }
}

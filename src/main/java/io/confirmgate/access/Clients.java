package io.confirmgate.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Finds out which client sent a request. */
public final class Clients {
    private static final String HOW = "Send Authorization: Bearer KEY, or Basic with the client's name and key.";
    private static final CompletableFuture<Client> ANONYMOUS = completedFuture(Client.ANONYMOUS);

    private final List<Client> clients;
    private final @Nullable Tokens tokens;
    private final boolean knowsCertificates;

    public Clients(List<Client> clients, @Nullable Tokens tokens) {
        this.clients = List.copyOf(clients);
        this.tokens = tokens;
        this.knowsCertificates = clients.stream().anyMatch(client -> client.certificateSubject() != null);
    }

    public boolean knowsCertificates() {
        return knowsCertificates;
    }

    /** Throws a {@link Refusal}, or fails with one. Only a token that has not been seen lately takes time. */
    public CompletableFuture<Client> identify(Credentials credentials) {
        if (clients.isEmpty()) {
            return anonymous(credentials);
        }
        String authorization = credentials.authorization();
        if (authorization == null) {
            X500Principal certificate = credentials.certificate();
            if (certificate == null) {
                throw unauthenticated("The request has no credentials. " + HOW);
            }
            // A browser presents its certificate for any page that asks it to post.
            refuseWebPage(credentials);
            return completedFuture(find(client -> certificate.equals(client.certificateSubject()), "certificate"));
        }
        int space = authorization.indexOf(' ');
        String secret = secretIn(authorization);
        return switch (authorization.substring(0, Math.max(space, 0)).toLowerCase(Locale.ROOT)) {
            case "bearer" -> bearer(secret);
            case "basic" -> completedFuture(basic(secret));
            default -> throw unauthenticated("The Authorization scheme is not supported. " + HOW);
        };
    }

    /** The client that a token says it is from, unverified. It may serve only to claim less in a refusal. */
    public @Nullable String claimedBy(Credentials credentials) {
        String authorization = credentials.authorization();
        String subject = authorization == null ? null : Tokens.claimedSubject(secretIn(authorization));
        return clients.stream()
                .filter(client -> subject != null && subject.equals(client.jwtSubject()))
                .map(Client::name)
                .findFirst()
                .orElse(null);
    }

    private static String secretIn(String authorization) {
        return authorization.substring(authorization.indexOf(' ') + 1).strip();
    }

    private static CompletableFuture<Client> anonymous(Credentials credentials) {
        refuseWebPage(credentials);
        return ANONYMOUS;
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
            throw unauthenticated("The key is not known. " + HOW);
        }
        return tokens.subjectOf(secret)
                .thenApply(subject -> find(client -> subject.equals(client.jwtSubject()), "token"));
    }

    private Client basic(String encoded) {
        String[] nameAndKey;
        try {
            nameAndKey = new String(Base64.getDecoder().decode(encoded), ISO_8859_1).split(":", 2);
        } catch (IllegalArgumentException e) {
            throw unauthenticated("The Basic credentials are not base64. " + HOW);
        }
        Client owner = nameAndKey.length == 2 ? ownerOf(nameAndKey[1]) : null;
        if (owner == null || !owner.name().equals(nameAndKey[0])) {
            throw unauthenticated("The name and key are not known. " + HOW);
        }
        return owner;
    }

    // Every hash is compared in full, so the time taken says nothing about the key.
    private @Nullable Client ownerOf(String key) {
        byte[] hash = Digest.sha256(key.getBytes(ISO_8859_1));
        Client owner = null;
        for (Client client : clients) {
            for (byte[] known : client.keyHashes()) {
                if (MessageDigest.isEqual(known, hash)) {
                    owner = client;
                }
            }
        }
        return key.isEmpty() ? null : owner;
    }

    private Client find(Predicate<Client> hasSubject, String proof) {
        return clients.stream()
                .filter(hasSubject)
                .findFirst()
                .orElseThrow(() -> unauthenticated("The " + proof + " is valid, but no client has its subject."));
    }

    static Refusal unauthenticated(String detail) {
        return new Refusal(Outcome.of(Outcome.Kind.UNAUTHENTICATED, detail));
    }
}

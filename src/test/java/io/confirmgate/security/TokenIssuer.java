package io.confirmgate.security;

import static io.confirmgate.testing.Tools.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.UUID;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;

/** Signs tokens, and serves its present public key on loopback at /keys. */
final class TokenIssuer implements AutoCloseable {
    static final String NAME = "tests";
    static final String AUDIENCE = "confirmgate";

    private final HttpServer server =
            unchecked(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    private volatile RsaJsonWebKey key;

    TokenIssuer() {
        rotateKey();
        server.createContext("/keys", exchange -> {
            try (exchange) {
                byte[] keys = new JsonWebKeySet(key).toJson().getBytes(UTF_8);
                exchange.getResponseHeaders().add("Content-Type", "application/json");
                exchange.sendResponseHeaders(200, keys.length);
                exchange.getResponseBody().write(keys);
            }
        });
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    void rotateKey() {
        RsaJsonWebKey next = unchecked(() -> RsaJwkGenerator.generateJwk(2048));
        next.setKeyId(UUID.randomUUID().toString());
        key = next;
    }

    String token(String subject) {
        var claims = new JwtClaims();
        claims.setIssuer(NAME);
        claims.setAudience(AUDIENCE);
        claims.setSubject(subject);
        claims.setGeneratedJwtId();
        claims.setIssuedAtToNow();
        claims.setExpirationTimeMinutesInTheFuture(30);
        var signature = new JsonWebSignature();
        signature.setPayload(claims.toJson());
        signature.setKey(key.getPrivateKey());
        signature.setKeyIdHeaderValue(key.getKeyId());
        signature.setAlgorithmHeaderValue("RS256");
        return unchecked(signature::getCompactSerialization);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

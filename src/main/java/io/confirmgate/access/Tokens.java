package io.confirmgate.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.quarkus.oidc.AccessTokenCredential;
import io.quarkus.oidc.TenantIdentityProvider;
import io.quarkus.oidc.runtime.OidcUtils;
import io.quarkus.security.AuthenticationFailedException;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Verifies JWTs through quarkus-oidc. A signature costs more than a publish, so a result is kept for a short while. */
public final class Tokens {
    private static final Logger LOG = Logger.getLogger(Tokens.class);

    private static final int MAX_WAITING_BYTES = 8 * 1024 * 1024;
    private static final int CHECK_BYTES = 4096;

    private record Verified(String subject, Instant expiry) {}

    private final TenantIdentityProvider issuer;

    /** A check outlives a caller who leaves, so the checks that wait for the issuer have a bound of their own. */
    private final Semaphore waitingBytes = new Semaphore(MAX_WAITING_BYTES);

    private final Cache<Digest, Verified> verified = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    public Tokens(TenantIdentityProvider issuer) {
        this.issuer = issuer;
    }

    CompletableFuture<String> subjectOf(String token) {
        Digest key = Digest.begin().add(token).finish();
        Verified known = verified.getIfPresent(key);
        if (known != null && Instant.now().isBefore(known.expiry)) {
            return CompletableFuture.completedFuture(known.subject);
        }
        int bytes = CHECK_BYTES + 3 * token.length();
        if (!waitingBytes.tryAcquire(bytes)) {
            throw new Refusal(Outcome.notSent(Outcome.Reason.OVERLOADED, "Too many tokens are waiting to be checked."));
        }
        return Uni.createFrom()
                .deferred(() -> issuer.authenticate(new AccessTokenCredential(token)))
                .map(identity -> {
                    if (identity == null
                            || !(identity.getPrincipal() instanceof JsonWebToken jwt)
                            || jwt.getSubject() == null) {
                        throw new AuthenticationFailedException();
                    }
                    verified.put(key, new Verified(jwt.getSubject(), Instant.ofEpochSecond(jwt.getExpirationTime())));
                    return jwt.getSubject();
                })
                .onFailure()
                .transform(Tokens::refusalFor)
                .eventually(() -> waitingBytes.release(bytes))
                .subscribeAsCompletionStage();
    }

    static @Nullable String claimedSubject(String token) {
        JsonObject claims = OidcUtils.decodeJwtContent(token);
        return claims != null && claims.getValue("sub") instanceof String subject ? subject : null;
    }

    private static Refusal refusalFor(Throwable failure) {
        if (failure instanceof AuthenticationFailedException) {
            return Clients.unauthenticated("The token is not accepted. Check its issuer, audience and expiry.");
        }
        LOG.debug("A token could not be checked", failure);
        return new Refusal(
                Outcome.notSent(Outcome.Reason.OVERLOADED, "The token's issuer could not be reached to check it."));
    }
}

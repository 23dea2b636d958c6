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
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jboss.logging.Logger;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.lang.UnresolvableKeyException;
import org.jspecify.annotations.Nullable;

/** Verifies JWTs through quarkus-oidc. A signature costs more than a publish, so a result is kept for a short while. */
public final class Tokens {
    private static final Logger LOG = Logger.getLogger(Tokens.class);

    private static final int MAX_WAITING_BYTES = 8 * 1024 * 1024;
    private static final int CHECK_BYTES = 4096;

    /** The tries span more than quarkus.oidc.token.forced-jwk-refresh-interval, and the fetch that one of them starts. */
    private static final int TRIES = 6;

    private static final long PAUSE_MS = 400;
    /** Few, so that made-up keys do not use up the room of other tokens. */
    private static final int MAX_AWAITING_KEYS = 128;

    private static final Outcome ISSUER_AWAY =
            Outcome.notSent(Outcome.Reason.OVERLOADED, "The token's issuer could not be reached to check it.");

    private record Verified(String subject, Instant expiry) {}

    private final TenantIdentityProvider issuer;

    /** A check outlives a caller who leaves, so the checks that wait for the issuer have a bound of their own. */
    private final Semaphore waitingBytes = new Semaphore(MAX_WAITING_BYTES);

    private final Cache<Digest, Verified> verified = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    private final Semaphore awaitingKeys = new Semaphore(MAX_AWAITING_KEYS);
    private final KeyFetches fetches;
    private final Vertx vertx;

    public Tokens(TenantIdentityProvider issuer, KeyFetches fetches, Vertx vertx) {
        this.vertx = vertx;
        this.fetches = fetches;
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
        return check(token, key, System.nanoTime(), TRIES)
                .whenComplete((subject, failure) -> waitingBytes.release(bytes));
    }

    // A key is unknown only if the issuer has said so since the token arrived. Until then it may have just been rotated
    // in.
    private CompletableFuture<String> check(String token, Digest key, long arrival, int tries) {
        boolean keysAreFresh = fetches.succeededSince(arrival);
        return verify(token, key).exceptionallyCompose(failure -> {
            if (!causedBy(failure, AuthenticationFailedException.class)) {
                LOG.debug("A token could not be checked", failure);
                throw new Refusal(ISSUER_AWAY);
            }
            boolean lacksKey = causedBy(failure, UnresolvableKeyException.class)
                    || (fetches.isOutstanding()
                            && !causedBy(failure, InvalidJwtException.class)
                            && claimedSubject(token) != null);
            if (keysAreFresh || !lacksKey) {
                throw Refusal.unauthenticated("The token is not accepted. Check its issuer, audience and expiry.");
            }
            if (fetches.succeededSince(arrival)) {
                return check(token, key, arrival, tries);
            }
            if (tries == 1 || !awaitingKeys.tryAcquire()) {
                throw new Refusal(ISSUER_AWAY);
            }
            return CompletableFuture.runAsync(
                            awaitingKeys::release, next -> vertx.setTimer(PAUSE_MS, timer -> next.run()))
                    .thenCompose(unused -> check(token, key, arrival, tries - 1));
        });
    }

    private CompletableFuture<String> verify(String token, Digest key) {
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
                .subscribeAsCompletionStage();
    }

    static @Nullable String claimedSubject(String token) {
        JsonObject claims = OidcUtils.decodeJwtContent(token);
        return claims != null && claims.getValue("sub") instanceof String subject ? subject : null;
    }

    private static boolean causedBy(Throwable failure, Class<?> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).anyMatch(type::isInstance);
    }
}

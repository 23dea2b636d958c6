package io.confirmgate.access;

import io.quarkus.arc.Unremovable;
import io.quarkus.oidc.common.OidcEndpoint;
import io.quarkus.oidc.common.OidcRequestFilter;
import io.quarkus.oidc.common.OidcResponseFilter;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;

/** Watches quarkus-oidc fetch the issuer's keys. It reports a fetch that failed as if the token were at fault. */
@Singleton
@Unremovable
@OidcEndpoint(OidcEndpoint.Type.JWKS)
public class KeyFetches implements OidcRequestFilter, OidcResponseFilter {
    private volatile long succeededAt = System.nanoTime();
    private volatile boolean outstanding;

    @Override
    public Uni<Void> filter(OidcRequestFilterContext request) {
        outstanding = true;
        return Uni.createFrom().voidItem();
    }

    @Override
    public Uni<Void> filter(OidcResponseFilterContext response) {
        // A proxy's error page can have the status 200 too.
        if (response.statusCode() == 200
                && String.valueOf(response.responseBody()).contains("\"keys\"")) {
            succeededAt = System.nanoTime();
            outstanding = false;
        }
        return Uni.createFrom().voidItem();
    }

    boolean succeededSince(long nanoTime) {
        return succeededAt - nanoTime > 0;
    }

    /** Whether the latest fetch has failed, or has not ended. */
    boolean isOutstanding() {
        return outstanding;
    }
}

package io.confirmgate.idempotency;

import io.confirmgate.settings.Converters;
import io.confirmgate.settings.NamedTls;
import io.confirmgate.settings.Problems;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.Secret;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How long and where ids are remembered. */
@ConfigMapping(prefix = "confirmgate.idempotency")
public interface IdempotencySettings {
    @WithDefault("10m")
    Duration window();

    @WithDefault("250000")
    int maxIds();

    Optional<Secret<String>> redisUri();

    @WithDefault("100ms")
    Duration redisTimeout();

    @WithName("tls-configuration-name")
    Optional<NamedTls> redisTls();

    default @Nullable URI redis() {
        URI uri = redisUri()
                .map(Secret::get)
                .map(text -> Converters.serverUri(text, "redis"))
                .orElse(null);
        if (uri != null && !uri.getRawPath().matches("(/[0-9]{0,5})?")) {
            throw new IllegalArgumentException("the path must be a database number");
        }
        return uri;
    }

    default void check(Problems problems) {
        URI uri = problems.read("confirmgate.idempotency.redis-uri", this::redis);
        if (redisTls().isPresent() && (uri == null || !uri.getScheme().equals("rediss"))) {
            problems.add(
                    "confirmgate.idempotency.tls-configuration-name",
                    "TLS is configured, but confirmgate.idempotency.redis-uri does not say rediss");
        }
    }
}

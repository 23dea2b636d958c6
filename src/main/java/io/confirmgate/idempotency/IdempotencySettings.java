package io.confirmgate.idempotency;

import io.confirmgate.settings.Converters;
import io.confirmgate.settings.NamedTls;
import io.confirmgate.settings.Problems;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.Secret;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.Converter;

/** How long and where ids are remembered. */
@ConfigMapping(prefix = "confirmgate.idempotency")
public interface IdempotencySettings {
    enum RedisMode {
        STANDALONE,
        SENTINEL,
        CLUSTER
    }

    @WithDefault("10m")
    Duration window();

    @WithDefault("250000")
    int maxIds();

    Optional<Secret<String>> redisUri();

    @WithDefault("standalone")
    @WithConverter(RedisModes.class)
    RedisMode redisMode();

    Optional<String> redisMaster();

    @WithDefault("100ms")
    Duration redisTimeout();

    @WithName("tls-configuration-name")
    Optional<NamedTls> redisTls();

    // A secret that is not given is still present, and holds null.
    default boolean hasRedis() {
        return redisUri().map(Secret::get).isPresent();
    }

    /** Empty without Redis. A comma may also be part of a password. */
    default List<URI> redis() {
        return redisUri().map(Secret::get).stream()
                .flatMap(list -> Stream.of(list.split("[,\\s]+(?=rediss?://)")))
                .map(text -> Converters.serverUri(text, "redis"))
                .toList();
    }

    default void check(Problems problems) {
        String prefix = "confirmgate.idempotency.";
        List<URI> uris = Objects.requireNonNullElse(problems.read(prefix + "redis-uri", this::redis), List.of());
        String database = redisMode() == RedisMode.CLUSTER ? "(/0?)?" : "(/[0-9]{0,5})?";
        if (!uris.stream().allMatch(uri -> uri.getRawPath().matches(database))) {
            problems.add(prefix + "redis-uri", "the path must be a database number, which in a cluster is 0");
        }
        if (uris.stream()
                        .map(uri -> uri.getScheme() + uri.getRawUserInfo() + uri.getRawPath())
                        .distinct()
                        .count()
                > 1) {
            problems.add(prefix + "redis-uri", "the URIs may differ only in their hosts and ports");
        }
        if (uris.size() > 1 && redisMode() == RedisMode.STANDALONE) {
            problems.add(prefix + "redis-mode", "with several URIs it must be sentinel or cluster");
        }
        if (!hasRedis() && redisMode() != RedisMode.STANDALONE) {
            problems.add(prefix + "redis-mode", "it needs " + prefix + "redis-uri");
        }
        if (redisMaster().isPresent() != (redisMode() == RedisMode.SENTINEL)) {
            problems.add(prefix + "redis-master", "give it if, and only if, " + prefix + "redis-mode is sentinel");
        }
        if (redisTls().isPresent()
                && (uris.isEmpty() || !uris.get(0).getScheme().equals("rediss"))) {
            problems.add(
                    prefix + "tls-configuration-name",
                    "TLS is configured, but " + prefix + "redis-uri does not say rediss");
        }
    }

    final class RedisModes implements Converter<RedisMode> {
        private static final long serialVersionUID = 1;

        @Override
        public RedisMode convert(String text) {
            return Converters.oneOf(text, List.of(RedisMode.values()));
        }
    }
}

package io.confirmgate.rabbitmq;

import io.confirmgate.settings.NamedTls;
import io.confirmgate.settings.Problems;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.Secret;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** How to reach the broker. */
@ConfigMapping(prefix = "confirmgate.broker")
public interface BrokerSettings {
    @WithDefault("amqp://localhost:5672")
    Secret<String> uri();

    Optional<Secret<String>> username();

    Optional<Secret<String>> password();

    @WithDefault("10s")
    Duration heartbeat();

    @WithDefault("256")
    int maxChannels();

    @WithName("tls-configuration-name")
    Optional<NamedTls> tls();

    default List<BrokerAddress> addresses() {
        return BrokerAddress.parseList(
                uri().get(),
                username().map(Secret::get).orElse(null),
                password().map(Secret::get).orElse(null));
    }

    default String vhost() {
        return addresses().get(0).vhost();
    }

    /** Null for the JVM's default. */
    default @Nullable SSLContext sslContext() {
        return tls().map(NamedTls::context).orElse(null);
    }

    /** Whether both name one vhost and have a node in common, as when a cluster has grown. */
    default boolean isSameBrokerAs(BrokerSettings other) {
        Set<String> nodes = addresses().stream().map(BrokerAddress::toString).collect(Collectors.toSet());
        return vhost().equals(other.vhost())
                && other.addresses().stream().map(BrokerAddress::toString).anyMatch(nodes::contains);
    }

    /** Returns whether the URIs can be read. The settings' names start with {@code prefix}. */
    default boolean check(String prefix, Problems problems) {
        problems.requireAtLeast(prefix + "heartbeat", heartbeat(), Duration.ofSeconds(1));
        List<BrokerAddress> addresses = problems.read(prefix + "uri", this::addresses);
        if (addresses != null && tls().isPresent() && !addresses.stream().allMatch(BrokerAddress::tls)) {
            problems.add(
                    prefix + "tls-configuration-name", "TLS is configured, but " + prefix + "uri says amqp, not amqps");
        }
        return addresses != null;
    }
}

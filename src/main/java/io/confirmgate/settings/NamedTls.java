package io.confirmgate.settings;

import io.quarkus.tls.TlsConfiguration;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.SSLContext;

/** A TLS configuration that a setting names, from under {@code quarkus.tls}. */
public record NamedTls(TlsConfiguration configuration, SSLContext context) {
    static NamedTls find(String name, Function<String, Optional<TlsConfiguration>> registry) {
        TlsConfiguration configuration = registry.apply(name)
                .orElseThrow(() -> new IllegalArgumentException("nothing is set under quarkus.tls." + name));
        try {
            return new NamedTls(configuration, configuration.createSSLContext());
        } catch (Exception e) {
            throw new IllegalArgumentException(e.toString(), e);
        }
    }
}

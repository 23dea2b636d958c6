package io.confirmgate.settings;

import io.confirmgate.message.Digest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The certificates under one name in {@code quarkus.tls}.
 *
 * @param version changes when any of their files does
 */
public record NamedTls(
        @Nullable KeyCertOptions keys, @Nullable TrustOptions trust, SSLContext context, Digest version) {}

package io.confirmgate.settings;

import io.confirmgate.message.Digest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import java.nio.file.Path;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The certificates under one name in {@code quarkus.tls}.
 *
 * @param files those that the settings name one by one
 * @param version changes when any of their files does
 */
public record NamedTls(
        @Nullable KeyCertOptions keys,
        @Nullable TrustOptions trust,
        SSLContext context,
        Set<Path> files,
        Digest version) {}

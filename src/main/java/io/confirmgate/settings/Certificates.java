package io.confirmgate.settings;

import io.confirmgate.message.Digest;
import io.quarkus.runtime.configuration.DurationConverter;
import io.quarkus.tls.runtime.TrustAllOptions;
import io.quarkus.tls.runtime.config.KeyStoreConfig;
import io.quarkus.tls.runtime.config.PemCertsConfig;
import io.quarkus.tls.runtime.config.TlsBucketConfig;
import io.quarkus.tls.runtime.config.TlsConfig;
import io.quarkus.tls.runtime.config.TrustStoreConfig;
import io.quarkus.tls.runtime.keystores.JKSKeyStores;
import io.quarkus.tls.runtime.keystores.P12KeyStores;
import io.quarkus.tls.runtime.keystores.PemKeyStores;
import io.smallrye.config.ConfigValidationException;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Reads everything under {@code quarkus.tls}, with Quarkus's own loaders. Its registry exists only in a running gateway,
 * and would put a renewed certificate to use before the rest of a change, or even the certificate's key, was known good.
 */
public final class Certificates {
    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

    private final Vertx vertx;

    private Certificates(Vertx vertx) {
        this.vertx = vertx;
    }

    /** By name. One that cannot be read is noted as a problem. */
    public static Map<String, NamedTls> read(Sources sources) {
        Map<String, NamedTls> certificates = new TreeMap<>();
        if (StreamSupport.stream(sources.names().spliterator(), false)
                .noneMatch(name -> name.startsWith("quarkus.tls."))) {
            return certificates;
        }
        // The loaders need one, and a command has no other.
        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
        try {
            TlsConfig all = Sources.builder()
                    .withSources(StreamSupport.stream(
                                    sources.config().getConfigSources().spliterator(), false)
                            .toList())
                    .withValidateUnknown(false)
                    .withConverter(Duration.class, 200, new DurationConverter())
                    .withMapping(TlsConfig.class)
                    .build()
                    .getConfigMapping(TlsConfig.class);
            Map<String, TlsBucketConfig> buckets = new HashMap<>(all.namedCertificateConfig());
            all.defaultCertificateConfig().ifPresent(bucket -> buckets.put(TlsConfig.DEFAULT_NAME, bucket));
            buckets.forEach((name, bucket) -> certificates.compute(
                    name,
                    (unused, none) -> sources.problems()
                            .read(
                                    "quarkus.tls." + name,
                                    () -> new Certificates(vertx).load(name, bucket, sources.files()))));
        } catch (ConfigValidationException e) {
            sources.problems().add("quarkus.tls", String.valueOf(e.getMessage()).replaceAll("\\s+", " "));
        } finally {
            var unused = vertx.close();
        }
        return certificates;
    }

    private NamedTls load(String name, TlsBucketConfig bucket, FileSnapshot files) {
        List<Path> named = filesOf(bucket);
        Stream<Path> inFolders = bucket
                .trustStore()
                .flatMap(TrustStoreConfig::pem)
                .flatMap(PemCertsConfig::certDirs)
                .orElse(List.of())
                .stream()
                .flatMap(folder -> files.addFolder(folder).stream());
        List<Digest> contents =
                Stream.concat(named.stream(), inFolders).map(files::add).toList();
        try {
            for (Path revoked : bucket.certificateRevocationList().orElse(List.of())) {
                CertificateFactory.getInstance("X.509")
                        .generateCRL(new ByteArrayInputStream(Files.readAllBytes(revoked)));
            }
            KeyCertOptions keys =
                    bucket.keyStore().map(store -> keysIn(store, name)).orElse(null);
            TrustOptions trust = bucket.trustAll()
                    ? TrustAllOptions.INSTANCE
                    : bucket.trustStore().map(store -> trustIn(store, name)).orElse(null);
            KeyManager[] keyManagers =
                    keys == null ? null : keys.getKeyManagerFactory(vertx).getKeyManagers();
            if (keyManagers != null) {
                requireMatchingPairs((X509KeyManager) keyManagers[0]);
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    keyManagers,
                    trust == null ? null : trust.getTrustManagerFactory(vertx).getTrustManagers(),
                    null);
            return new NamedTls(
                    keys,
                    trust,
                    context,
                    Set.copyOf(named),
                    Digest.begin().add(contents.toString()).finish());
        } catch (Exception e) {
            throw new IllegalArgumentException(
                    (e instanceof IOException ? "cannot read " : "")
                            + e.getMessage()
                            + (e.getCause() == null ? "" : " (" + e.getCause() + ")"),
                    e);
        }
    }

    private @Nullable KeyCertOptions keysIn(KeyStoreConfig store, String name) {
        if (store.pem().isPresent()) {
            return PemKeyStores.verifyPEMKeyStore(store, vertx, name).options;
        } else if (store.p12().isPresent()) {
            return P12KeyStores.verifyP12KeyStore(store, vertx, name).options;
        }
        return store.jks().isPresent() ? JKSKeyStores.verifyJKSKeyStore(store, vertx, name).options : null;
    }

    private @Nullable TrustOptions trustIn(TrustStoreConfig store, String name) {
        if (store.pem().isPresent()) {
            return PemKeyStores.verifyPEMTrustStoreStore(store, vertx, name).options;
        } else if (store.p12().isPresent()) {
            return P12KeyStores.verifyP12TrustStoreStore(store, vertx, name).options;
        }
        return store.jks().isPresent() ? JKSKeyStores.verifyJKSTrustStoreStore(store, vertx, name).options : null;
    }

    // A renewal writes two files. Between the two, every handshake would fail.
    private static void requireMatchingPairs(X509KeyManager keys) throws GeneralSecurityException {
        for (Map.Entry<String, String> type : SIGNATURES.entrySet()) {
            for (String alias : Objects.requireNonNullElse(keys.getServerAliases(type.getKey(), null), new String[0])) {
                Signature signature = Signature.getInstance(type.getValue());
                signature.initSign(keys.getPrivateKey(alias));
                byte[] signed = signature.sign();
                signature.initVerify(keys.getCertificateChain(alias)[0].getPublicKey());
                if (!signature.verify(signed)) {
                    throw new GeneralSecurityException("the private key is not the certificate's");
                }
            }
        }
    }

    private static List<Path> filesOf(TlsBucketConfig bucket) {
        List<Path> files = new ArrayList<>(bucket.certificateRevocationList().orElse(List.of()));
        bucket.keyStore().ifPresent(store -> {
            store.pem()
                    .ifPresent(pem -> pem.keyCerts()
                            .values()
                            .forEach(pair -> Collections.addAll(files, pair.cert(), pair.key())));
            store.p12().ifPresent(p12 -> files.add(p12.path()));
            store.jks().ifPresent(jks -> files.add(jks.path()));
        });
        bucket.trustStore().ifPresent(store -> {
            store.pem().ifPresent(pem -> files.addAll(pem.certs().orElse(List.of())));
            store.p12().ifPresent(p12 -> files.add(p12.path()));
            store.jks().ifPresent(jks -> files.add(jks.path()));
        });
        return files;
    }
}

package io.confirmgate;

import io.confirmgate.access.KeyFetches;
import io.confirmgate.access.Tokens;
import io.confirmgate.http.CompatResource;
import io.confirmgate.http.PublishPipeline;
import io.confirmgate.http.connection.Ports;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.quarkus.arc.Unremovable;
import io.quarkus.oidc.TenantIdentityProvider;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.quarkus.vertx.http.runtime.VertxHttpConfig;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** Ties the gateway to Quarkus: its start and stop, its resources and its probes. */
@Singleton
class Lifecycle implements HttpServerOptionsCustomizer {
    private final Settings settings;
    private final Ports ports;
    private final Gateway gateway;

    Lifecycle(
            Config config,
            VertxHttpConfig http,
            TlsConfigurationRegistry tls,
            Vertx vertx,
            MeterRegistry registry,
            Provider<OpenTelemetry> telemetry,
            Provider<TenantIdentityProvider> issuer,
            KeyFetches keyFetches) {
        settings = Settings.read(config, tls::get);
        ports = new Ports(settings.connections(), http.limits());
        gateway = new Gateway(
                settings, vertx, ports, registry, telemetry, () -> new Tokens(issuer.get(), keyFetches, vertx));
    }

    void start(@Observes StartupEvent event) {
        gateway.start();
    }

    /** Quarkus keeps both ports open until this returns. */
    void stop(@Observes ShutdownDelayInitiatedEvent event) throws InterruptedException {
        gateway.stop();
    }

    /** Quarkus's own setting for this is fixed when the jar is built. */
    @Override
    public void customizeHttpsServer(HttpServerOptions options) {
        options.setClientAuth(settings.access().clientCertificates());
    }

    @Produces
    @Singleton
    PublishPipeline pipeline() {
        return gateway.pipeline();
    }

    @Produces
    @Singleton
    CompatResource.Scope compatScope() {
        return new CompatResource.Scope(
                settings.api().compatEnabled(), settings.broker().vhost());
    }

    @Produces
    @Singleton
    @Unremovable
    Ports ports() {
        return ports;
    }

    @Produces
    @Singleton
    @Readiness
    HealthCheck readiness() {
        return gateway.readiness();
    }

    /** A restart mends nothing about the broker, so being able to answer is all that is asked. */
    @Produces
    @Singleton
    @Liveness
    HealthCheck liveness() {
        return () -> HealthCheckResponse.up("confirmgate");
    }
}

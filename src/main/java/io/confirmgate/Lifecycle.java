package io.confirmgate;

import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.quarkus.oidc.TenantIdentityProvider;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** Ties the gateway to Quarkus: its start and stop, its router and its probes. */
@Singleton
class Lifecycle implements HttpServerOptionsCustomizer {
    private final Settings settings;
    private final Gateway gateway;

    Lifecycle(
            Config config,
            TlsConfigurationRegistry tls,
            Vertx vertx,
            MeterRegistry registry,
            Provider<OpenTelemetry> telemetry,
            Provider<TenantIdentityProvider> issuer) {
        settings = Settings.read(config, tls::get);
        gateway = new Gateway(settings, vertx, registry, telemetry, issuer);
    }

    void mount(@Observes Router router) {
        gateway.api().mount(router);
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

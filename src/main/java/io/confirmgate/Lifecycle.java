package io.confirmgate;

import io.confirmgate.access.KeyFetches;
import io.confirmgate.access.Tokens;
import io.confirmgate.http.CompatResource;
import io.confirmgate.http.PublishPipeline;
import io.confirmgate.http.connection.Ports;
import io.confirmgate.settings.NamedTls;
import io.confirmgate.settings.Sources;
import io.confirmgate.telemetry.Meters;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.quarkus.arc.Unremovable;
import io.quarkus.oidc.TenantIdentityProvider;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.tls.CertificateUpdatedEvent;
import io.quarkus.tls.TlsConfiguration;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.quarkus.vertx.http.runtime.VertxHttpConfig;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** Ties the gateway to Quarkus: its start and stop, its resources and its probes. */
@Singleton
class Lifecycle implements HttpServerOptionsCustomizer {
    private final Settings settings;
    private final Reloader reloader = new Reloader(Sources::readAnew);
    private final TlsConfigurationRegistry tls;
    private final Event<CertificateUpdatedEvent> renewals;
    private final Ports ports;
    private final Gateway gateway;

    Lifecycle(
            VertxHttpConfig http,
            TlsConfigurationRegistry tls,
            Event<CertificateUpdatedEvent> renewals,
            Vertx vertx,
            MeterRegistry registry,
            Provider<OpenTelemetry> telemetry,
            Provider<TenantIdentityProvider> issuer,
            KeyFetches keyFetches) {
        this.tls = tls;
        this.renewals = renewals;
        settings = reloader.settings();
        ports = new Ports(settings.connections(), http.limits());
        gateway = new Gateway(settings, vertx, registry, telemetry, () -> new Tokens(issuer.get(), keyFetches, vertx));
        Meters meters = new Meters(registry);
        meters.watch(ports);
        meters.watchSettings(reloader::isValid);
    }

    void start(@Observes StartupEvent event) {
        gateway.start();
        reloader.start(next -> {
            renewCertificates(reloader.settings(), next);
            gateway.reload(next);
        });
    }

    // Quarkus's servers take theirs from its registry. Connections that are open keep the old ones.
    private void renewCertificates(Settings running, Settings next) {
        next.certificates().forEach((name, renewed) -> {
            NamedTls old = running.certificates().get(name);
            // Other file names need a restart, which is logged as such.
            if (old != null
                    && old.files().equals(renewed.files())
                    && !old.version().equals(renewed.version())) {
                tls.get(name).ifPresent(registered -> renew(name, registered));
            }
        });
    }

    private void renew(String name, TlsConfiguration registered) {
        if (!registered.reload()) {
            throw new IllegalStateException(
                    "Quarkus cannot read the files that quarkus.tls." + name + " had at the start");
        }
        ports.gate().keepShutDuring(() -> renewals.fire(new CertificateUpdatedEvent(name, registered)));
    }

    /** Quarkus keeps both ports open until this returns. */
    void stop(@Observes ShutdownDelayInitiatedEvent event) throws InterruptedException {
        reloader.stop();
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
    CompatResource.Switch compatSwitch() {
        return new CompatResource.Switch(settings.api().compatEnabled());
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

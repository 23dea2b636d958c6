package io.confirmgate;

import io.confirmgate.access.Clients;
import io.confirmgate.access.Grant;
import io.confirmgate.access.Tokens;
import io.confirmgate.admission.Admission;
import io.confirmgate.http.PublishPipeline;
import io.confirmgate.http.Replier;
import io.confirmgate.http.connection.Ports;
import io.confirmgate.http.decode.Decoding;
import io.confirmgate.idempotency.IdempotencySettings;
import io.confirmgate.idempotency.RedisConnection;
import io.confirmgate.idempotency.RetryTable;
import io.confirmgate.message.Publisher;
import io.confirmgate.message.ReplyListener;
import io.confirmgate.settings.NamedTls;
import io.confirmgate.telemetry.FailureLog;
import io.confirmgate.telemetry.Meters;
import io.confirmgate.telemetry.Readiness;
import io.confirmgate.telemetry.ReplyCounters;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.opentelemetry.api.OpenTelemetry;
import io.vertx.core.Vertx;
import jakarta.inject.Provider;
import java.net.URI;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The one place where the parts are put together. A request goes from its resource through the {@link PublishPipeline},
 * and its messages through admission and tracing to the {@link BrokerStack}.
 */
final class Gateway {
    private static final Logger LOG = Logger.getLogger(Gateway.class);

    /** They take the work that is too long for an event loop. Their number bounds the memory that decoding needs. */
    private static final int WORKERS = 2;

    private final Settings settings;
    private final BrokerStack broker;
    private final Admission admission;
    private final PublishPipeline pipeline;

    private @Nullable RedisConnection redis;

    Gateway(
            Settings settings,
            Vertx vertx,
            Ports ports,
            MeterRegistry registry,
            Provider<OpenTelemetry> telemetry,
            Supplier<Tokens> tokens) {
        this.settings = settings;
        Meters meters = new Meters(registry);
        IdempotencySettings ids = settings.idempotency();
        URI redisUri = ids.redis();
        if (redisUri != null) {
            redis = new RedisConnection(
                    vertx, redisUri, ids.redisTls().map(NamedTls::configuration).orElse(null), ids.redisTimeout());
            meters.watch(redis);
        }
        RetryTable table = new RetryTable(ids.window(), ids.maxIds());
        meters.watch(table);
        broker = new BrokerStack(
                settings.broker(),
                settings.topology(),
                settings.definitions(),
                settings.limits(),
                table,
                redis,
                ids.window(),
                settings.tracing() ? telemetry.get() : null,
                meters);
        Publisher publisher = broker.publisher();
        Executor workers = Executors.newFixedThreadPool(WORKERS, new DefaultThreadFactory("decoder", true));
        admission = new Admission(settings.limits(), publisher, workers, meters.lateOutcomes());
        meters.watch(admission);

        Clients clients =
                new Clients(settings.access().clients(), settings.access().tokensEnabled() ? tokens.get() : null);
        ReplyListener counters = new ReplyCounters(registry, configuredExchanges(settings));
        ReplyListener log = new FailureLog();
        Replier replier =
                new Replier(broker.doubts(), broker::obstacle, admission::isStopping, (client, message, outcome) -> {
                    counters.replied(client, message, outcome);
                    log.replied(client, message, outcome);
                });
        pipeline = new PublishPipeline(
                clients, new Decoding(settings.api(), settings.limits()), admission, replier, workers);

        meters.watch(ports);
    }

    PublishPipeline pipeline() {
        return pipeline;
    }

    Readiness readiness() {
        return new Readiness(admission, broker.health(), redis);
    }

    void start() {
        broker.start();

        if (redis != null) {
            redis.start();
        }
    }

    /** Readiness drops first and AMQP closes last, so that no accepted message loses its verdict to the stop. */
    void stop() throws InterruptedException {
        LOG.info("Stopping");
        admission.announceStop();
        Thread.sleep(settings.limits().shutdownDelay().toMillis());
        admission.drain();

        broker.close();
    }

    private static Set<String> configuredExchanges(Settings settings) {
        Set<String> names = new HashSet<>();
        settings.access().clients().stream()
                .flatMap(client -> client.grants() == null ? null : client.grants().stream())
                .map(Grant::exchange)
                .forEach(names::add);
        if (settings.definitions() != null) {
            names.addAll(settings.definitions().listed().exchangeNames());
        }
        return names;
    }
}

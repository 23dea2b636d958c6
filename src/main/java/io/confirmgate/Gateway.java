package io.confirmgate;

import io.confirmgate.access.Clients;
import io.confirmgate.access.Grant;
import io.confirmgate.access.Tokens;
import io.confirmgate.admission.Admission;
import io.confirmgate.admission.Capacity;
import io.confirmgate.admission.Workers;
import io.confirmgate.http.PublishPipeline;
import io.confirmgate.http.Replier;
import io.confirmgate.http.Rules;
import io.confirmgate.http.decode.Decoding;
import io.confirmgate.idempotency.Doubts;
import io.confirmgate.idempotency.IdempotencySettings;
import io.confirmgate.idempotency.RedisConnection;
import io.confirmgate.idempotency.RetryTable;
import io.confirmgate.idempotency.SharedIds;
import io.confirmgate.message.OutcomeEvent;
import io.confirmgate.telemetry.AuditLog;
import io.confirmgate.telemetry.FailureLog;
import io.confirmgate.telemetry.LogQueue;
import io.confirmgate.telemetry.Meters;
import io.confirmgate.telemetry.Readiness;
import io.confirmgate.telemetry.ReplyCounters;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.opentelemetry.api.OpenTelemetry;
import io.vertx.core.Vertx;
import jakarta.inject.Provider;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The one place where the parts are put together. A request goes from its resource through the {@link PublishPipeline},
 * and its messages through admission to their {@link BrokerStack}.
 */
final class Gateway {
    private static final Logger LOG = Logger.getLogger(Gateway.class);
    /** They take the work that is too long for an event loop. Their number bounds the memory that decoding needs. */
    private static final int WORKERS = 2;

    /** For webhooks' bodies whose signatures have not been checked yet, unless two of the largest need more. */
    private static final long UNVERIFIED_BYTES = 8 * 1024 * 1024;

    private final Settings first;
    private final LogQueue log = new LogQueue();
    private final AuditLog audit = new AuditLog(log);
    private final ReplyCounters counters;
    private final @Nullable RedisConnection redis;
    private final @Nullable Tokens tokens;
    private final Brokers brokers;
    private final Admission admission;
    private final PublishPipeline pipeline;
    private volatile Rules rules;

    Gateway(
            Settings settings,
            Vertx vertx,
            MeterRegistry registry,
            Provider<OpenTelemetry> telemetry,
            Supplier<Tokens> issuer) {
        first = settings;
        Meters meters = new Meters(registry);
        IdempotencySettings ids = settings.idempotency();
        redis = ids.redis().isEmpty() ? null : new RedisConnection(vertx, ids);
        SharedIds shared = redis == null ? null : SharedIds.in(redis);
        RetryTable table = new RetryTable(ids.window(), ids.maxIds());
        brokers = new Brokers(new BrokerStack.Shared(
                settings.limits(), table, shared, settings.tracing() ? telemetry.get() : null, meters));

        counters = new ReplyCounters(registry);
        Consumer<OutcomeEvent> events = counters.andThen(new FailureLog(log)).andThen(audit);
        Workers workers = new Workers(Executors.newFixedThreadPool(WORKERS, new DefaultThreadFactory("decoder", true)));
        admission = new Admission(settings.limits(), brokers, workers, events);

        tokens = settings.access().tokensEnabled() ? issuer.get() : null;
        rules = rulesOf(settings);
        Capacity unverified = new Capacity(
                Integer.MAX_VALUE,
                Math.max(UNVERIFIED_BYTES, 2L * settings.api().maxMessageBytes()));
        pipeline = new PublishPipeline(
                () -> rules,
                new Decoding(settings.api(), settings.limits()),
                admission,
                unverified,
                new Replier(
                        new Doubts(table, shared, brokers::identityOf),
                        brokers::obstacleOf,
                        admission::isStopping,
                        events));

        meters.watch(table);
        meters.watch(admission, unverified);
        meters.watch(log, audit);
        if (redis != null) {
            meters.watch(redis);
        }
    }

    PublishPipeline pipeline() {
        return pipeline;
    }

    Readiness readiness() {
        return new Readiness(admission, brokers::health, redis);
    }

    void start() {
        log.start();
        if (redis != null) {
            redis.start();
        }
        prepareFor(first);
    }

    /** The rules for requests change last, in one step, once all that they need is in place. */
    void reload(Settings next) {
        Brokers.awaitUpToDate(prepareFor(next));
        if (redis != null) {
            redis.update(next.idempotency());
        }
        rules = rulesOf(next);
        brokers.retireAllBut(next.dialled().keySet());
    }

    /** Readiness drops first and AMQP closes last, so that no accepted message loses its verdict to the stop. */
    void stop() throws InterruptedException {
        LOG.info("Stopping");
        admission.announceStop();
        Thread.sleep(first.limits().shutdownDelay().toMillis());
        admission.drain();
        brokers.close();
        log.drain();
    }

    private Rules rulesOf(Settings settings) {
        return new Rules(new Clients(settings.access().clients(), tokens), settings.webhooks(), settings.schemas());
    }

    private List<BrokerStack> prepareFor(Settings settings) {
        Map<String, BrokerPlan> plans = settings.dialled();
        audit.update(settings.audit());
        counters.expect(
                plans.keySet(),
                configuredExchanges(settings),
                settings.schemas().names());
        admission.capacity().divideAmongBrokers(plans.size());
        return brokers.open(plans);
    }

    private static Set<String> configuredExchanges(Settings settings) {
        Set<String> names = new HashSet<>();
        settings.senders()
                .flatMap(client -> client.grants() == null ? null : client.grants().stream())
                .map(Grant::exchange)
                .forEach(names::add);
        settings.brokers().values().stream()
                .map(BrokerPlan::definitions)
                .filter(Objects::nonNull)
                .forEach(file -> names.addAll(file.listed().exchangeNames()));
        return names;
    }
}

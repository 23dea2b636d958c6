package io.confirmgate;

import io.confirmgate.admission.Limits;
import io.confirmgate.idempotency.Doubts;
import io.confirmgate.idempotency.IdempotentPublisher;
import io.confirmgate.idempotency.RedisConnection;
import io.confirmgate.idempotency.RetryTable;
import io.confirmgate.idempotency.SharedIds;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Publisher;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.telemetry.Meters;
import io.confirmgate.telemetry.ParkingCounts;
import io.confirmgate.telemetry.Readiness;
import io.confirmgate.telemetry.TracingPublisher;
import io.confirmgate.topology.Auditor;
import io.confirmgate.topology.DefinitionsFile;
import io.confirmgate.topology.ParkingPublisher;
import io.confirmgate.topology.TopologyGate;
import io.confirmgate.topology.TopologySettings;
import io.opentelemetry.api.OpenTelemetry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Everything that belongs to one broker. A message passes the retry table, the topology gate and parking, in that order,
 * on its way to the connection.
 */
final class BrokerStack {
    private final RabbitPublisher connection;
    private final Publisher publisher;
    private final Doubts doubts;
    private final @Nullable ParkingCounts parking;
    private final @Nullable Auditor auditor;

    /** The table and Redis may serve several brokers. */
    BrokerStack(
            BrokerSettings broker,
            TopologySettings topology,
            @Nullable DefinitionsFile definitions,
            Limits limits,
            RetryTable table,
            @Nullable RedisConnection redis,
            Duration window,
            @Nullable OpenTelemetry telemetry,
            Meters meters) {
        connection = new RabbitPublisher(broker, limits.timeout(), limits.giveUpAfter(), meters.confirmNanos());
        meters.watch(connection);
        Publisher layers = connection;
        parking = topology.parkExchange().isPresent() ? meters.parkingCounts() : null;
        if (parking != null) {
            layers = new ParkingPublisher(layers, topology.parkExchange().orElseThrow(), parking::count);
        }
        auditor = definitions == null
                ? null
                : new Auditor(definitions, topology, broker, connection, meters.alternateQueueDepths());
        if (auditor != null) {
            meters.watch(auditor);
            layers = new TopologyGate(layers, auditor);
        }
        layers = new IdempotentPublisher(
                layers,
                broker.vhost(),
                table,
                redis == null ? null : new SharedIds(redis, window, connection::identity));
        publisher = telemetry == null ? layers : new TracingPublisher(layers, telemetry, connection::node);
        doubts = new Doubts(table, broker.vhost());
    }

    Publisher publisher() {
        return publisher;
    }

    Doubts doubts() {
        return doubts;
    }

    @Nullable
    Outcome obstacle() {
        return connection.obstacle();
    }

    Readiness.Broker health() {
        return new Readiness.Broker(connection, auditor, parking);
    }

    void start() {
        connection.start();
        if (auditor != null) {
            auditor.start();
        }
    }

    void close() {
        if (auditor != null) {
            auditor.close();
        }
        connection.close();
    }
}

package io.confirmgate;

import io.confirmgate.admission.Limits;
import io.confirmgate.idempotency.IdempotentPublisher;
import io.confirmgate.idempotency.RetryTable;
import io.confirmgate.idempotency.SharedIds;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Publisher;
import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.telemetry.BrokerHealth;
import io.confirmgate.telemetry.BrokerMeters;
import io.confirmgate.telemetry.Meters;
import io.confirmgate.telemetry.ParkingCounts;
import io.confirmgate.telemetry.TracingPublisher;
import io.confirmgate.topology.Auditor;
import io.confirmgate.topology.DefinitionsFile;
import io.confirmgate.topology.ParkingPublisher;
import io.confirmgate.topology.TopologyGate;
import io.opentelemetry.api.OpenTelemetry;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Everything that belongs to one broker. A message passes tracing, the retry table, the topology gate and parking, in that
 * order, on its way to the connection.
 */
final class BrokerStack implements Publisher {
    /** What all brokers have in common. */
    record Shared(
            Limits limits,
            RetryTable table,
            @Nullable SharedIds ids,
            @Nullable OpenTelemetry telemetry,
            Meters meters) {}

    private final Shared shared;
    private final BrokerMeters meters;
    private final RabbitPublisher connection;
    private volatile BrokerPlan plan;
    private volatile Publisher layers;
    private volatile @Nullable Auditor auditor;
    private volatile @Nullable ParkingCounts parking;

    /** Starts to connect. */
    BrokerStack(String name, BrokerPlan first, Shared shared) {
        this.shared = shared;
        this.plan = first;
        this.meters = shared.meters.ofBroker(name);
        this.connection = new RabbitPublisher(
                () -> plan.connection(), shared.limits.timeout(), shared.limits.giveUpAfter(), meters.confirmNanos());
        meters.watch(connection);
        followTopology(name, first);
        this.layers = buildLayers(first);
        connection.start();
    }

    @Override
    public void publish(List<Attempt> attempts) {
        layers.publish(attempts);
    }

    /** The connection stays, and the next one uses the new nodes, login and certificates. */
    void update(String name, BrokerPlan next) {
        boolean sameChecks = plan.checksLike(next);
        plan = next;
        if (!sameChecks) {
            followTopology(name, next);
        }
        layers = buildLayers(next);
    }

    @Nullable
    Outcome obstacle() {
        return connection.obstacle();
    }

    Digest identity() {
        return connection.identity();
    }

    /** Whether it is connected, and has checked its latest topology file. */
    boolean isUpToDate() {
        Auditor current = auditor;
        return connection.isConnected() && (current == null || current.isUpToDate());
    }

    BrokerHealth health() {
        return new BrokerHealth(connection, auditor, parking);
    }

    void close() {
        stopAuditing();
        connection.close();
        meters.forgetBroker();
    }

    private void followTopology(String name, BrokerPlan next) {
        DefinitionsFile file = next.definitions();
        Auditor current = auditor;
        if (file == null) {
            stopAuditing();
            return;
        }
        if (current == null) {
            current = new Auditor(
                    name, file, next.topology(), next.connection(), connection, meters.alternateQueueDepths());
            meters.watch(current);
            current.start();
            auditor = current;
        } else {
            current.follow(file, next.topology(), next.connection());
        }
        meters.watchManagementOf(current);
    }

    private void stopAuditing() {
        Auditor current = auditor;
        auditor = null;
        if (current != null) {
            current.close();
            meters.forgetTopology();
        }
    }

    private Publisher buildLayers(BrokerPlan next) {
        Publisher built = connection;
        Optional<String> parkExchange = next.topology().parkExchange();
        ParkingCounts counts =
                parkExchange.isEmpty() ? null : Objects.requireNonNullElseGet(parking, meters::parkingCounts);
        parking = counts;
        if (counts != null) {
            built = new ParkingPublisher(built, parkExchange.orElseThrow(), counts::count);
        }
        Auditor current = auditor;
        if (current != null) {
            built = new TopologyGate(built, current);
        }
        built = new IdempotentPublisher(built, shared.table, shared.ids, connection::identity);
        return shared.telemetry == null ? built : new TracingPublisher(built, shared.telemetry, connection::node);
    }
}

package io.confirmgate.telemetry;

import io.confirmgate.admission.Admission;
import io.confirmgate.idempotency.RedisConnection;
import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.topology.Auditor;
import io.confirmgate.topology.TopologyReport;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Down only for what another replica might do better. A blocked broker, a missing binding and a lost Redis are the same
 * for all of them, so those show only in the data, and callers keep getting the gateway's own answers.
 */
public record Readiness(
        Admission admission, Broker parts, @Nullable RedisConnection redis) implements HealthCheck {
    private static final int MOST_LISTED = 20;

    /** What one broker's stack has to report on. */
    public record Broker(
            RabbitPublisher connection,
            @Nullable Auditor auditor,
            @Nullable ParkingCounts parking) {}

    @Override
    public HealthCheckResponse call() {
        RabbitPublisher broker = parts.connection;
        Auditor auditor = parts.auditor;
        ParkingCounts parking = parts.parking;
        boolean connected = broker.isConnected();
        HealthCheckResponseBuilder response = HealthCheckResponse.named("confirmgate")
                .status(connected && !admission.isStopping() && (auditor == null || auditor.hasChecked()))
                .withData("brokerConnected", connected)
                .withData("brokerBlocked", broker.isBlocked())
                .withData("stopping", admission.isStopping());
        if (redis != null) {
            response.withData("redisUp", redis.isUp());
        }
        if (parking != null) {
            response.withData("parkedCopies", parking.parked())
                    .withData("failedCopies", parking.failed())
                    .withData("parkingFailure", Objects.requireNonNullElse(parking.lastFailure(), ""));
        }
        if (auditor != null) {
            TopologyReport report = auditor.report();
            response.withData("topologyMissing", list(report.missing()))
                    .withData("topologyConflicts", list(report.conflicts()))
                    .withData("topologyDeadEnds", list(report.deadEnds()))
                    .withData("topologyRepairs", auditor.repairs())
                    .withData("topologyLastSuccess", Objects.toString(auditor.lastSuccess(), "never"));
            if (auditor.usesManagement()) {
                response.withData("managementUp", auditor.isManagementUp());
            }
        }
        return response.build();
    }

    private static String list(List<?> items) {
        String more = items.size() > MOST_LISTED ? "; and " + (items.size() - MOST_LISTED) + " more" : "";
        return items.stream().limit(MOST_LISTED).map(Object::toString).collect(Collectors.joining("; ", "", more));
    }
}

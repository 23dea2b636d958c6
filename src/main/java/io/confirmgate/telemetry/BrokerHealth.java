package io.confirmgate.telemetry;

import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.topology.Auditor;
import io.confirmgate.topology.TopologyReport;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.jspecify.annotations.Nullable;

/** What one broker's stack has to report on. */
public record BrokerHealth(
        RabbitPublisher connection,
        @Nullable Auditor auditor,
        @Nullable ParkingCounts parking) {
    private static final int MOST_LISTED = 20;

    public boolean isReady() {
        return connection.isConnected() && (auditor == null || auditor.hasChecked());
    }

    void describe(String prefix, HealthCheckResponseBuilder response) {
        response.withData(prefix + "brokerConnected", connection.isConnected())
                .withData(prefix + "brokerBlocked", connection.isBlocked());
        if (parking != null) {
            response.withData(prefix + "parkedCopies", parking.parked())
                    .withData(prefix + "failedCopies", parking.failed())
                    .withData(prefix + "parkingFailure", Objects.requireNonNullElse(parking.lastFailure(), ""));
        }
        if (auditor != null) {
            TopologyReport report = auditor.report();
            response.withData(prefix + "topologyMissing", list(report.missing()))
                    .withData(prefix + "topologyConflicts", list(report.conflicts()))
                    .withData(prefix + "topologyDeadEnds", list(report.deadEnds()))
                    .withData(prefix + "topologyRepairs", auditor.repairs())
                    .withData(prefix + "topologyLastSuccess", Objects.toString(auditor.lastSuccess(), "never"));
            if (auditor.usesManagement()) {
                response.withData(prefix + "managementUp", auditor.isManagementUp());
            }
        }
    }

    private static String list(List<?> items) {
        String more = items.size() > MOST_LISTED ? "; and " + (items.size() - MOST_LISTED) + " more" : "";
        return items.stream().limit(MOST_LISTED).map(Object::toString).collect(Collectors.joining("; ", "", more));
    }
}

package io.confirmgate.telemetry;

import io.confirmgate.admission.Admission;
import io.confirmgate.idempotency.RedisConnection;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Down only for what another replica might do better. A blocked broker, a missing binding and a lost Redis are the same
 * for all of them, so those show only in the data, and callers keep getting the gateway's own answers. So does one lost
 * broker of several, which must not cost the clients of the others their service.
 *
 * @param brokers by what their names in the data start with
 */
public record Readiness(
        Admission admission,
        Supplier<Map<String, BrokerHealth>> brokers,
        @Nullable RedisConnection redis) implements HealthCheck {
    @Override
    public HealthCheckResponse call() {
        Map<String, BrokerHealth> each = brokers.get();
        HealthCheckResponseBuilder response = HealthCheckResponse.named("confirmgate")
                .status(!admission.isStopping() && each.values().stream().anyMatch(BrokerHealth::isReady))
                .withData("stopping", admission.isStopping());
        if (redis != null) {
            response.withData("redisUp", redis.isUp());
        }
        each.forEach((prefix, broker) -> broker.describe(prefix, response));
        return response.build();
    }
}

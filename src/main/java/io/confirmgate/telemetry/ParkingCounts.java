package io.confirmgate.telemetry;

import io.confirmgate.message.Outcome;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import org.jspecify.annotations.Nullable;

/** How the copies of returned messages fared. */
public final class ParkingCounts {
    private final Counter parked;
    private final Counter failed;
    private volatile @Nullable String lastFailure;

    ParkingCounts(MeterRegistry registry, Tags tags) {
        Meter.MeterProvider<Counter> copies = Counter.builder("confirmgate.parked")
                .description("Copies of returned messages")
                .tags(tags)
                .withRegistry(registry);
        parked = copies.withTag("result", "parked");
        failed = copies.withTag("result", "failed");
    }

    public void count(Outcome.Parking copy) {
        (copy.parked() ? parked : failed).increment();
        lastFailure = copy.failure();
    }

    /** Why the latest copy failed, if it did. */
    @Nullable
    String lastFailure() {
        return lastFailure;
    }

    long parked() {
        return (long) parked.count();
    }

    long failed() {
        return (long) failed.count();
    }
}

package io.confirmgate.telemetry;

import io.confirmgate.admission.Admission;
import io.confirmgate.http.connection.Ports;
import io.confirmgate.idempotency.RedisConnection;
import io.confirmgate.idempotency.RetryTable;
import io.confirmgate.message.Outcome;
import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.topology.Auditor;
import io.confirmgate.topology.TopologyReport;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Every meter but the answer counters. */
public final class Meters {
    private static final String PREFIX = "confirmgate.";

    private final MeterRegistry registry;

    public Meters(MeterRegistry registry) {
        this.registry = registry;
    }

    public LongConsumer confirmNanos() {
        Timer timer = Timer.builder(PREFIX + "confirm")
                .description("Time from a message's write to the broker's ack, nack or return")
                .serviceLevelObjectives(LongStream.of(
                                500,
                                1_000,
                                2_500,
                                5_000,
                                10_000,
                                25_000,
                                50_000,
                                100_000,
                                250_000,
                                500_000,
                                1_000_000,
                                2_500_000,
                                5_000_000,
                                10_000_000)
                        .mapToObj(micros -> Duration.ofNanos(micros * 1000))
                        .toArray(Duration[]::new))
                .register(registry);
        return nanos -> timer.record(nanos, TimeUnit.NANOSECONDS);
    }

    public ParkingCounts parkingCounts() {
        return new ParkingCounts(registry);
    }

    public Consumer<Outcome> lateOutcomes() {
        lateOutcomes(Outcome.Kind.CONFIRMED);
        return outcome -> lateOutcomes(outcome.kind()).increment();
    }

    public void watch(Admission admission) {
        gauge(
                "pending.messages",
                "Messages that are being read or have no outcome yet",
                admission.capacity()::pendingMessages);
        gauge("pending.bytes", "Bytes that are being read or have no outcome yet", admission.capacity()::pendingBytes);
        gauge("queue.max.messages", "The bound on pending messages", admission.limits()::maxMessages);
        gauge("queue.max.bytes", "The bound on pending bytes", admission.limits()::maxBytes);
    }

    public void watch(Ports ports) {
        gauge("connections.open", "Open HTTP connections", ports::connections);
        gauge("connections.bytes", "Bytes that HTTP connections hold outside the queue", ports::heldBytes);
        FunctionCounter.builder(PREFIX + "connections.dropped", ports, Ports::dropped)
                .description("HTTP connections that were closed to keep within the limits")
                .register(registry);
    }

    public void watch(RabbitPublisher broker) {
        gauge("channels.open", "Open publishing channels", broker::openChannels);
        gauge("broker.connected", "1 while there is a broker connection", () -> broker.isConnected() ? 1 : 0);
        gauge("broker.blocked", "1 while the broker blocks publishing", () -> broker.isBlocked() ? 1 : 0);
    }

    public void watch(RetryTable table) {
        gauge("idempotency.ids", "Message ids remembered by this replica", table::size);
        FunctionCounter.builder(PREFIX + "idempotency.evictions", table, RetryTable::evictions)
                .description("Ids forgotten before their window had passed")
                .register(registry);
    }

    public void watch(RedisConnection redis) {
        gauge("redis.up", "1 while Redis answers in time", () -> redis.isUp() ? 1 : 0);
    }

    public void watch(Auditor auditor) {
        for (String kind : List.of("exchange", "queue", "binding")) {
            Gauge.builder(
                            PREFIX + "topology.missing",
                            () -> auditor.report().missing().stream()
                                    .filter(item -> item.kind().equals(kind))
                                    .count())
                    .description("Listed items that the broker is known to lack")
                    .tag("kind", kind)
                    .register(registry);
        }
        gauge(
                "topology.conflicts",
                "Listed items that differ on the broker or cannot be declared",
                () -> auditor.report().conflicts().size());
        gauge("topology.last.success.timestamp.seconds", "When a check last ran to its end; 0 if none has", () -> {
            Instant last = auditor.lastSuccess();
            return last == null ? 0 : last.toEpochMilli() / 1000.0;
        });
        gauge(
                "alternate.dead.ends",
                "Alternate exchanges that lead to no queue",
                () -> auditor.report().deadEnds().size());
        if (auditor.usesManagement()) {
            gauge(
                    "topology.management.up",
                    "1 if the last read of the management API succeeded",
                    () -> auditor.isManagementUp() ? 1 : 0);
        }
        FunctionCounter.builder(PREFIX + "topology.repairs", auditor, Auditor::repairs)
                .description("Missing items that were created")
                .register(registry);
    }

    public Consumer<TopologyReport> alternateQueueDepths() {
        MultiGauge depths = MultiGauge.builder(PREFIX + "alternate.queue.messages")
                .description("Messages ready in the queues behind an exchange's alternate exchange")
                .register(registry);
        return report -> depths.register(
                report.alternateQueues().stream()
                        .<MultiGauge.Row<?>>map(it -> MultiGauge.Row.of(
                                Tags.of("exchange", it.exchange(), "queue", it.queue()), it::messages))
                        .toList(),
                true);
    }

    private Counter lateOutcomes(Outcome.Kind kind) {
        return Counter.builder(PREFIX + "late.verdicts")
                .description("Verdicts that came after their caller was answered")
                .tag("outcome", kind.label())
                .register(registry);
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(PREFIX + name, value).description(description).register(registry);
    }
}

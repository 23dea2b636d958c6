package io.confirmgate.telemetry;

import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.topology.AlternateQueue;
import io.confirmgate.topology.Auditor;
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
import java.util.stream.LongStream;

/** The meters of one broker, each with its name as a label. */
public final class BrokerMeters {
    private static final long[] CONFIRM_BUCKETS_MICROS = {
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
        10_000_000
    };

    private final MeterRegistry registry;
    private final Tags tags;
    private final Meters meters;

    BrokerMeters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
        this.meters = new Meters(registry, tags);
    }

    public LongConsumer confirmNanos() {
        Timer timer = Timer.builder("confirmgate.confirm")
                .description("Time from a message's write to the broker's ack, nack or return")
                .tags(tags)
                .serviceLevelObjectives(LongStream.of(CONFIRM_BUCKETS_MICROS)
                        .mapToObj(micros -> Duration.ofNanos(micros * 1000))
                        .toArray(Duration[]::new))
                .register(registry);
        return nanos -> timer.record(nanos, TimeUnit.NANOSECONDS);
    }

    public ParkingCounts parkingCounts() {
        return new ParkingCounts(registry, tags);
    }

    public void watch(RabbitPublisher broker) {
        meters.gauge("channels.open", "Open publishing channels", broker::openChannels);
        meters.gauge("broker.connected", "1 while there is a broker connection", () -> broker.isConnected() ? 1 : 0);
        meters.gauge("broker.blocked", "1 while the broker blocks publishing", () -> broker.isBlocked() ? 1 : 0);
    }

    public void watch(Auditor auditor) {
        for (String kind : List.of("exchange", "queue", "binding")) {
            meters.gauge(
                    "topology.missing",
                    "Listed items that the broker is known to lack",
                    () -> auditor.report().missing().stream()
                            .filter(item -> item.kind().equals(kind))
                            .count(),
                    "kind",
                    kind);
        }
        meters.gauge(
                "topology.conflicts",
                "Listed items that differ on the broker or cannot be declared",
                () -> auditor.report().conflicts().size());
        meters.gauge(
                "topology.last.success.timestamp.seconds", "When a check last ran to its end; 0 if none has", () -> {
                    Instant last = auditor.lastSuccess();
                    return last == null ? 0 : last.toEpochMilli() / 1000.0;
                });
        meters.gauge(
                "alternate.dead.ends",
                "Alternate exchanges that lead to no queue",
                () -> auditor.report().deadEnds().size());
        meters.counter("topology.repairs", "Missing items that were created", auditor, Auditor::repairs);
    }

    /** To be called again when the auditor's settings change. */
    public void watchManagementOf(Auditor auditor) {
        remove("confirmgate.topology.management");
        if (auditor.usesManagement()) {
            meters.gauge(
                    "topology.management.up",
                    "1 if the last read of the management API succeeded",
                    () -> auditor.isManagementUp() ? 1 : 0);
        }
    }

    public Consumer<List<AlternateQueue>> alternateQueueDepths() {
        MultiGauge depths = MultiGauge.builder("confirmgate.alternate.queue.messages")
                .description("Messages ready in the queues behind an exchange's alternate exchange")
                .tags(tags)
                .register(registry);
        return queues -> depths.register(
                queues.stream()
                        .<MultiGauge.Row<?>>map(it -> MultiGauge.Row.of(
                                Tags.of("exchange", it.exchange(), "queue", it.queue()), it::messages))
                        .toList(),
                true);
    }

    public void forgetTopology() {
        remove("confirmgate.topology.");
        remove("confirmgate.alternate.");
    }

    /** Its gauges would otherwise go on saying that a broker which was removed is down. */
    public void forgetBroker() {
        forgetTopology();
        remove("confirmgate.broker.");
        remove("confirmgate.channels.");
    }

    private void remove(String prefix) {
        registry.getMeters().stream()
                .filter(meter -> meter.getId().getName().startsWith(prefix)
                        && meter.getId().getTags().containsAll(tags.stream().toList()))
                .forEach(registry::remove);
    }
}

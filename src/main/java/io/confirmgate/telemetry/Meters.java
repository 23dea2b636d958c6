package io.confirmgate.telemetry;

import io.confirmgate.admission.Admission;
import io.confirmgate.admission.Capacity;
import io.confirmgate.http.connection.Ports;
import io.confirmgate.idempotency.RedisConnection;
import io.confirmgate.idempotency.RetryTable;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The meters of the gateway as a whole, apart from the answer counters. */
public final class Meters {
    private static final String PREFIX = "confirmgate.";

    private final MeterRegistry registry;
    private final Tags tags;

    public Meters(MeterRegistry registry) {
        this(registry, Tags.empty());
    }

    Meters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
    }

    public BrokerMeters ofBroker(String name) {
        return new BrokerMeters(registry, Tags.of("broker", name));
    }

    public void watch(Admission admission, Capacity unverified) {
        gauge(
                "unverified.bytes",
                "Bytes of webhooks' bodies whose signatures have not been checked yet",
                unverified::pendingBytes);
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
        counter(
                "connections.dropped",
                "HTTP connections that were closed to keep within the limits",
                ports,
                Ports::dropped);
    }

    public void watch(RetryTable table) {
        gauge("idempotency.ids", "Message ids remembered by this replica", table::size);
        counter("idempotency.evictions", "Ids forgotten before their window had passed", table, RetryTable::evictions);
    }

    public void watch(RedisConnection redis) {
        gauge("redis.up", "1 while Redis answers in time and takes writes", () -> redis.isUp() ? 1 : 0);
    }

    public void watch(LogQueue log, AuditLog audit) {
        counter(
                "log.dropped",
                "Log lines, apart from the audit's, that a slow log had no room for",
                log,
                LogQueue::dropped);
        counter("audit.dropped", "Audit lines that a slow log had no room for", audit, AuditLog::dropped);
    }

    public void watchSettings(BooleanSupplier valid) {
        gauge(
                "settings.valid",
                "0 while the settings files have errors, and the last good ones are in force",
                () -> valid.getAsBoolean() ? 1 : 0);
    }

    void gauge(String name, String description, Supplier<Number> value, String... moreTags) {
        Gauge.builder(PREFIX + name, value)
                .description(description)
                .tags(tags)
                .tags(moreTags)
                .register(registry);
    }

    <T> void counter(String name, String description, T source, ToDoubleFunction<T> count) {
        FunctionCounter.builder(PREFIX + name, source, count)
                .description(description)
                .tags(tags)
                .register(registry);
    }
}

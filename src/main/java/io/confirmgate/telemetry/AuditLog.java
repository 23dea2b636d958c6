package io.confirmgate.telemetry;

import io.confirmgate.message.Caller;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.OutcomeEvent;
import io.confirmgate.message.Stamps;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.logging.Level;

/** One line for each answer and each late verdict. It has no body, and no detail, which may quote one. */
public final class AuditLog implements Consumer<OutcomeEvent> {
    private static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("io.confirmgate.audit");
    /** For the objects of an envelope, a caller and an outcome, beside the envelope's text. */
    private static final int EVENT_BYTES = 300;

    @ConfigMapping(prefix = "confirmgate.audit")
    public interface AuditSettings {
        @WithDefault("false")
        boolean enabled();
    }

    private final LogQueue queue;
    private final LongAdder dropped = new LongAdder();
    private volatile boolean enabled;

    public AuditLog(LogQueue queue) {
        this.queue = queue;
    }

    public void update(AuditSettings settings) {
        enabled = settings.enabled();
    }

    public long dropped() {
        return dropped.sum();
    }

    @Override
    public void accept(OutcomeEvent event) {
        if (!enabled) {
            return;
        }
        // The line is made later, from these alone, so that it keeps no body in memory.
        Caller caller = event.caller();
        Envelope envelope = event.envelope();
        Outcome outcome = event.outcome();
        boolean late = event.late();
        Message message = event.message();
        int size = message == null ? -1 : message.body().length;
        Stamps stamps = message == null ? null : message.stamps();
        String own = message == null
                ? null
                : Caller.traceIdIn(message.headers().values().get("traceparent"));
        String traceId = own == null ? caller.traceId() : own;
        int bytes = EVENT_BYTES
                + Character.BYTES * (envelope == null ? outcome.detail().length() : envelope.textLength());
        boolean queued = queue.offer(LOG, Level.INFO, caller, bytes, () -> {
            LogLine line = new LogLine(caller, envelope, outcome)
                    .add("dedupId", stamps == null ? null : stamps.dedupId())
                    .add("traceId", traceId);
            if (size >= 0) {
                line.addBare("size", size);
            }
            if (outcome.duplicate()) {
                line.addBare("duplicate", true);
            }
            if (outcome.returned() != null && outcome.returned().parking() != null) {
                line.addBare("parked", outcome.returned().parking().parked());
            }
            return (late ? line.addBare("late", true) : line).toString();
        });
        if (!queued) {
            dropped.increment();
        }
    }
}

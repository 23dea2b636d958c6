package io.confirmgate.telemetry;

import io.confirmgate.message.Outcome;
import io.confirmgate.message.OutcomeEvent;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Logs failed messages by id and cause, never by body. Each client has a ration for each outcome, so no flood hides another. */
public final class FailureLog implements Consumer<OutcomeEvent> {
    private static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger(FailureLog.class.getName());
    private static final int LINES_PER_PERIOD = 10;
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private record Share(String client, Outcome.Kind kind) {}

    private static final class Ration {
        private long renewAt = System.nanoTime();
        private int left;
        private long skipped;

        /** How many lines were skipped since the last, or -1 if this one must be skipped too. */
        synchronized long take() {
            long now = System.nanoTime();
            if (now - renewAt >= 0) {
                renewAt = now + PERIOD.toNanos();
                left = LINES_PER_PERIOD;
            }
            if (left == 0) {
                skipped++;
                return -1;
            }
            left--;
            long before = skipped;
            skipped = 0;
            return before;
        }
    }

    private final LogQueue queue;
    private final Map<Share, Ration> rations = new ConcurrentHashMap<>();

    public FailureLog(LogQueue queue) {
        this.queue = queue;
    }

    @Override
    public void accept(OutcomeEvent event) {
        Outcome outcome = event.outcome();
        if (event.late() || outcome.is(Outcome.Kind.CONFIRMED)) {
            return;
        }
        long skipped = rations.computeIfAbsent(
                        new Share(LogQueue.nameOf(event.caller()), outcome.kind()), share -> new Ration())
                .take();
        if (skipped >= 0) {
            LogLine line = new LogLine(event.caller(), event.envelope(), outcome).add("detail", outcome.detail());
            String text = (skipped == 0 ? line : line.addBare("skipped", skipped)).toString();
            if (!queue.offer(LOG, org.jboss.logmanager.Level.WARN, event.caller(), text.length(), () -> text)) {
                queue.countDropped();
            }
        }
    }
}

package io.confirmgate.telemetry;

import io.confirmgate.message.Envelope;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.ReplyListener;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Logs failed messages by id and cause, never by body. Each outcome has its own ration, so one flood hides no other. */
public final class FailureLog implements ReplyListener {
    private static final Logger LOG = Logger.getLogger(FailureLog.class);
    private static final int LINES_PER_PERIOD = 10;
    private static final Duration PERIOD = Duration.ofSeconds(5);
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\"\\\\]");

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

    private final Map<Outcome.Kind, Ration> rations = new EnumMap<>(Outcome.Kind.class);

    public FailureLog() {
        for (Outcome.Kind kind : Outcome.Kind.values()) {
            if (kind != Outcome.Kind.CONFIRMED) {
                rations.put(kind, new Ration());
            }
        }
    }

    @Override
    public void replied(@Nullable String client, @Nullable Envelope message, Outcome outcome) {
        Ration ration = rations.get(outcome.kind());
        long skipped = ration == null ? -1 : ration.take();
        if (skipped < 0) {
            return;
        }
        StringBuilder line = new StringBuilder(outcome.kind().label());
        append(
                line,
                "reason",
                outcome.reason() == null ? null : outcome.reason().label());
        append(line, "client", client);
        if (message != null) {
            append(line, "messageId", message.id());
            append(line, "exchange", message.destination().exchangeLabel());
            append(line, "routingKey", message.destination().routingKey());
        }
        append(line, "detail", outcome.detail());
        LOG.warn(skipped == 0 ? line : line.append(" skipped=").append(skipped));
    }

    // A caller's text cannot end its quotes, start a line or steer a terminal.
    private static void append(StringBuilder line, String name, @Nullable String value) {
        if (value != null) {
            String escaped = UNPRINTABLE
                    .matcher(value)
                    .replaceAll(
                            found -> String.format("\\\\u%04x", found.group().codePointAt(0)));
            line.append(' ').append(name).append("=\"").append(escaped).append('"');
        }
    }
}

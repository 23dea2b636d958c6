package io.confirmgate.access;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How many messages a client may send.
 *
 * @param burst how many may come at once
 */
public record RateLimit(int messages, Duration period, int burst) {
    private static final Pattern RATE = Pattern.compile("([1-9][0-9]{0,8}) ?/ ?([smh])");
    private static final Map<String, Duration> PERIODS =
            Map.of("s", Duration.ofSeconds(1), "m", Duration.ofMinutes(1), "h", Duration.ofHours(1));

    /** Rounded down, to no less than 1. */
    public long perMinute() {
        return Math.max(1, messages * 60L / period.toSeconds());
    }

    static RateLimit parse(String text, @Nullable Integer burst) {
        Matcher rate = RATE.matcher(text);
        if (!rate.matches()) {
            throw new IllegalArgumentException(
                    "expected messages per second, minute or hour, as in 100/s or 600/m, not '" + text + "'");
        }
        int messages = Integer.parseInt(rate.group(1));
        Duration period = Objects.requireNonNull(PERIODS.get(rate.group(2)));
        return new RateLimit(
                messages, period, burst != null ? burst : (int) Math.max(1, messages / period.toSeconds()));
    }
}

package io.confirmgate.message;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values that a numeric property may have. */
public enum Range {
    PRIORITY("priority", 0, 255),
    TTL("ttlMs", 1, 315_360_000_000L),
    // Clients keep a timestamp in milliseconds, in a signed long.
    TIMESTAMP("timestamp", 0, Long.MAX_VALUE / 1000);

    private static final Pattern DIGITS = Pattern.compile("[0-9]{1,18}");

    private final String field;
    private final long min;
    private final long max;

    Range(String field, long min, long max) {
        this.field = field;
        this.min = min;
        this.max = max;
    }

    public long parse(String text) {
        if (!DIGITS.matcher(text).matches()) {
            throw refusal(text);
        }
        long value = Long.parseLong(text);
        require(value);
        return value;
    }

    void require(@Nullable Long value) {
        if (value != null && (value < min || value > max)) {
            throw refusal(value.toString());
        }
    }

    private Refusal refusal(String text) {
        return Refusal.invalid(
                field + " must be a whole number from " + min + " to " + max + ", not " + Refusal.quote(text) + ".");
    }
}

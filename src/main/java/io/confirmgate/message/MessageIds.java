package io.confirmgate.message;

import java.security.SecureRandom;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes ids for messages that have none, and checks the ones that callers give. */
public final class MessageIds {
    private static final String URN = "urn:uuid:";
    private static final Pattern UUID_URN = Pattern.compile(URN + "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final int COUNTER_BITS = 12;

    private static final AtomicLong LAST_TICK = new AtomicLong();
    // Ids must be unique, not secret, so a securely seeded fast generator is enough.
    private static final ThreadLocal<SplittableRandom> RANDOM =
            ThreadLocal.withInitial(() -> new SplittableRandom(new SecureRandom().nextLong()));

    private MessageIds() {}

    /** A version 7 UUID. A counter within each millisecond keeps one process's ids in order. */
    static String generate() {
        long now = System.currentTimeMillis() << COUNTER_BITS;
        long tick = LAST_TICK.accumulateAndGet(now, (last, clock) -> Math.max(last + 1, clock));
        return uuid(
                7, (tick >>> COUNTER_BITS) << 16 | (tick & 0xFFF), RANDOM.get().nextLong());
    }

    /** A version 8 UUID that is the same each time for the same request and item. */
    public static String derive(Digest request, int index) {
        Digest digest = Digest.begin().add(request).add(index).finish();
        return uuid(8, digest.high(), digest.low());
    }

    static void requireUsable(String field, @Nullable String id) {
        if (id == null) {
            return;
        }
        int bytes = Text.requireShort(field, id);
        // RabbitMQ parses an id of exactly this shape when it writes to a stream, and drops the connection if it can't.
        if (bytes == URN.length() + 36
                && id.startsWith(URN)
                && !UUID_URN.matcher(id).matches()) {
            throw Refusal.invalid(field + " starts with urn:uuid: but what follows is not a UUID.");
        }
    }

    private static String uuid(long version, long high, long low) {
        return new UUID((high & ~0xF000L) | version << 12, low >>> 2 | Long.MIN_VALUE).toString();
    }
}

package io.confirmgate.rabbitmq;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What this connection has seen of one destination. The broker closes a channel over a publish that it refuses, and
 * leaves the other messages on it unconfirmed. So a message travels alone, as a probe, until one like it has passed.
 */
final class History {
    private static final int MOST_KEYS = 1024;
    private static final long KEYS_CHECKED_FOR = Duration.ofMinutes(10).toNanos();

    private boolean proven;
    private boolean refused;
    private boolean givenUp;
    private long nextProbeAt;

    /** Null unless the broker has lately refused a routing key, which shows that each needs a proof of its own. */
    private @Nullable Keys keys;

    private static final class Keys {
        final Map<String, Boolean> proven = leastRecentlyUsed(MOST_KEYS);
        final Map<String, Long> nextProbeAt = leastRecentlyUsed(MOST_KEYS);
        long lastRefusalAt;
    }

    static <K, V> Map<K, V> leastRecentlyUsed(int capacity) {
        return new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
                return size() > capacity;
            }
        };
    }

    boolean needsProbe(String routingKey, long now) {
        if (keys != null && now - keys.lastRefusalAt > KEYS_CHECKED_FOR) {
            keys = null;
        }
        return !proven || (keys != null && keys.proven.get(routingKey) == null);
    }

    boolean mayProbe(String routingKey, long now) {
        Long keysTurn = keys == null ? null : keys.nextProbeAt.get(routingKey);
        return (!refused || now - nextProbeAt >= 0) && (keysTurn == null || now - keysTurn >= 0);
    }

    /** Whether the last that was heard of the whole exchange is a refusal, so that one probe speaks for all keys. */
    boolean wasRefused() {
        return refused;
    }

    boolean wasGivenUp() {
        return givenUp;
    }

    void probePassed(String routingKey) {
        proven = true;
        refused = false;
        givenUp = false;
        if (keys != null) {
            keys.proven.put(routingKey, true);
        }
    }

    void exchangeRefused(long probeAgainAt) {
        proven = false;
        refused = true;
        nextProbeAt = probeAgainAt;
    }

    /** {@code routingKey} is null if the channel carried several messages, of which any may be the one. */
    void keyRefused(@Nullable String routingKey, long now, long probeAgainAt) {
        if (keys == null) {
            keys = new Keys();
        }
        refused = false;
        keys.lastRefusalAt = now;
        if (routingKey == null) {
            keys.proven.clear();
        } else {
            keys.proven.remove(routingKey);
            keys.nextProbeAt.put(routingKey, probeAgainAt);
        }
    }

    void channelLost(boolean byGivingUp) {
        proven = false;
        givenUp |= byGivingUp;
    }
}

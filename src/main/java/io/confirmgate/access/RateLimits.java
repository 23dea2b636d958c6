package io.confirmgate.access;

import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.github.bucket4j.TimeMeter;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Holds each client to its rate. A bucket is made on first use, and outlives any reload that leaves its limit alone. */
public final class RateLimits {
    private final Map<String, Allowance> allowances = new ConcurrentHashMap<>();

    /** Null if the messages may be sent, and are now counted. */
    public @Nullable Outcome take(Client client, int messages) {
        RateLimit limit = client.rateLimit();
        return limit == null || messages == 0
                ? null
                : allowanceOf(client.name(), limit).take(messages);
    }

    /** Throws a {@link Refusal} if the client could send nothing at all now. */
    public void requireAny(Client client) {
        RateLimit limit = client.rateLimit();
        Outcome refusal =
                limit == null ? null : allowanceOf(client.name(), limit).refusalOfAny();
        if (refusal != null) {
            throw new Refusal(refusal);
        }
    }

    private Allowance allowanceOf(String client, RateLimit limit) {
        Allowance known = allowances.get(client);
        return known != null && known.limit.equals(limit)
                ? known
                : allowances.compute(
                        client,
                        (name, old) -> old != null && old.limit.equals(limit)
                                ? old
                                : new Allowance(name, limit, TimeMeter.SYSTEM_NANOTIME));
    }
}

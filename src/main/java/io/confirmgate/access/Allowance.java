package io.confirmgate.access;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.confirmgate.message.Outcome;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.EstimationProbe;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.local.SynchronizationStrategy;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What is left of one client's rate limit on this replica: a token bucket, with a token for each message. */
final class Allowance {
    final RateLimit limit;
    private final String client;

    @GuardedBy("this")
    private final Bucket bucket;

    Allowance(String client, RateLimit limit, TimeMeter clock) {
        this.client = client;
        this.limit = limit;
        this.bucket = Bucket.builder()
                .addLimit(bandwidth -> bandwidth.capacity(limit.burst()).refillGreedy(limit.messages(), limit.period()))
                .withCustomTimePrecision(clock)
                .withSynchronizationStrategy(SynchronizationStrategy.NONE)
                .build();
    }

    /** Null if the messages may be sent. More than the burst may be when the bucket is full, and leave it in debt. */
    synchronized @Nullable Outcome take(int messages) {
        Outcome refusal = refusalOf(Math.min(messages, limit.burst()));
        if (refusal == null) {
            bucket.consumeIgnoringRateLimits(messages);
        }
        return refusal;
    }

    /** Not null if even one message would be refused. The wait is then long enough for any number. */
    synchronized @Nullable Outcome refusalOfAny() {
        return bucket.getAvailableTokens() > 0 ? null : refusalOf(limit.burst());
    }

    @GuardedBy("this")
    private @Nullable Outcome refusalOf(int tokens) {
        EstimationProbe probe = bucket.estimateAbilityToConsume(tokens);
        return probe.canBeConsumed()
                ? null
                : Outcome.rateLimited(
                        "The client " + client + " is over its rate (confirmgate.clients." + client + ".rate-limit).",
                        TimeUnit.NANOSECONDS.toSeconds(probe.getNanosToWaitForRefill() - 1) + 1);
    }
}

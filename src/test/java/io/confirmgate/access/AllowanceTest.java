package io.confirmgate.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Outcome;
import io.github.bucket4j.TimeMeter;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllowanceTest {
    private long now;

    @ParameterizedTest
    @CsvSource({"100/s, 100", "600/m, 10", "1/m, 1", "7200/h, 2"})
    void theBurstIsOneSecondsWorthAndAtLeastOne(String rate, int burst) {
        Allowance allowance = allowance(RateLimit.parse(rate, null));

        assertThat(IntStream.range(0, 200).filter(i -> allowance.take(1) == null))
                .hasSize(burst);
    }

    @Test
    void aBatchOverTheBurstNeedsAFullBucketAndIsPaidOffAfterwards() {
        Allowance allowance = allowance(RateLimit.parse("10/s", null));
        assertThat(allowance.take(1)).isNull();
        assertThat(allowance.take(50).retryAfterSeconds()).isEqualTo(1);
        pass(1);

        assertThat(allowance.take(50)).isNull();

        assertThat(allowance.take(1).retryAfterSeconds()).isEqualTo(5);
        assertThat(allowance.refusalOfAny().retryAfterSeconds()).isEqualTo(5);
    }

    @Test
    void aCallerWhoWaitsForRetryAfterGetsThroughAndNeverBeatsItsRate() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            RateLimit limit = RateLimit.parse(
                    1 + random.nextInt(500) + (random.nextBoolean() ? "/s" : "/m"), 1 + random.nextInt(50));
            Allowance allowance = allowance(limit);
            long start = now;
            long sentBefore = 0;
            for (int request = 0; request < 50; request++) {
                int messages = 1 + random.nextInt(100);
                Outcome refusal = random.nextBoolean() ? allowance.refusalOfAny() : null;
                refusal = refusal == null ? allowance.take(messages) : refusal;
                if (refusal != null) {
                    pass(refusal.retryAfterSeconds());
                    assertThat(allowance.take(messages)).as("seed %d", seed).isNull();
                }
                assertThat((double) sentBefore)
                        .isLessThanOrEqualTo(limit.burst()
                                + (double) limit.messages()
                                        * (now - start)
                                        / limit.period().toNanos());
                sentBefore += messages;
            }
        }
    }

    private void pass(long seconds) {
        now += TimeUnit.SECONDS.toNanos(seconds);
    }

    private Allowance allowance(RateLimit limit) {
        return new Allowance("shop", limit, new TimeMeter() {
            @Override
            public long currentTimeNanos() {
                return now;
            }

            @Override
            public boolean isWallClockBased() {
                return false;
            }
        });
    }
}

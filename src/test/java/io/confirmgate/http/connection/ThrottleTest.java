package io.confirmgate.http.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private final Throttle throttle = new Throttle();
    private final long start = System.nanoTime();

    @Test
    void aBurstOfRefusalsAndASteadyTricklePauseNobody() {
        assertThat(LongStream.range(0, 1900)
                        .map(i -> throttle.pauseNanos(start, 200))
                        .max()
                        .orElseThrow())
                .isNegative();
        assertThat(LongStream.range(0, 100_000)
                        .map(i -> throttle.pauseNanos(start + i * 1_000_000, 200))
                        .max()
                        .orElseThrow())
                .isNegative();
    }

    @Test
    void oneLargestBatchPausesNobodyAndASecondAtOnceDoes() {
        assertThat(throttle.pauseNanos(start, 10 << 20)).isNegative();
        assertThat(throttle.pauseNanos(start, 10 << 20)).isPositive();
    }

    @Test
    void aFloodPausesForASecondAtMostAndIsSoonForgotten() {
        assertThat(LongStream.range(0, 100_000)
                        .map(i -> throttle.pauseNanos(start, 200))
                        .max()
                        .orElseThrow())
                .isEqualTo(Duration.ofSeconds(1).toNanos());
        assertThat(throttle.pauseNanos(start + Duration.ofSeconds(2).toNanos(), 200))
                .isNegative();
    }
}

package io.confirmgate.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Outcome.Kind;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Drives the scheduler against a model broker, in seeded random interleavings. {@link World} holds it to its rules. */
class SchedulerModelTest {
    @Test
    void eachMessageGetsOneTrueOutcomeAndAllCapacityComesBack() {
        Set<Kind> seen = EnumSet.noneOf(Kind.class);
        for (int seed = 0; seed < 500; seed++) {
            new World(seed, true).run().forEach(outcome -> seen.add(outcome.kind()));
        }
        assertThat(seen)
                .contains(
                        Kind.CONFIRMED,
                        Kind.UNROUTABLE,
                        Kind.NACKED,
                        Kind.UNKNOWN,
                        Kind.NOT_SENT,
                        Kind.EXCHANGE_NOT_FOUND,
                        Kind.FORBIDDEN,
                        Kind.TOO_LARGE);
    }

    @Test
    void withNoFaultButAMissingExchangeNothingIsUnknownOrLeftWaiting() {
        for (int seed = 0; seed < 100; seed++) {
            assertThat(new World(seed, false).run())
                    .as("seed %d", seed)
                    .noneMatch(outcome -> outcome.is(Kind.UNKNOWN) || outcome.is(Kind.NOT_SENT));
        }
    }
}

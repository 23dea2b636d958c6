package io.confirmgate.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.admission.Admission;
import io.confirmgate.admission.ManualLoop;
import io.confirmgate.admission.Submissions;
import io.confirmgate.admission.Workers;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Recording;
import io.confirmgate.testing.TestSettings;
import java.time.Duration;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    @ParameterizedTest(name = "{0} exchange(s)")
    @ValueSource(ints = {1, 50})
    void aQuietClientsMessageIsWrittenAheadOfAnothersBacklog(int exchanges) {
        Scheduler scheduler = new Scheduler(8, Patience.of(Duration.ofSeconds(5), Duration.ofSeconds(30)), 0);
        Recording admitted = new Recording();
        Admission admission =
                new Admission(TestSettings.queue(100_000, 1 << 30), admitted, new Workers(Runnable::run), late -> {});
        int opening = 0;
        for (int i = 0; i <= 5000; i++) {
            Message message = new MessageBuilder()
                    .exchange("e" + (i == 5000 ? exchanges - 1 : i % exchanges))
                    .build(new byte[0]);
            Submissions.submit(
                    admission,
                    new ManualLoop(),
                    Submissions.sender(i == 5000 ? "quiet" : "noisy", "default"),
                    List.of(message),
                    outcomes -> {});
            opening += scheduler.enqueued(List.of(admitted.attempts.get(i)), 0).channelsToOpen;
        }

        int writtenBefore = 0;
        while (admitted.attempts.get(5000).isWaiting()) {
            Effects effects = scheduler.writerReady(false, 0);
            opening += effects.channelsToOpen;
            if (effects.write != null) {
                writtenBefore++;
                opening += scheduler.confirmed(
                                effects.write.channel(), effects.write.sequence(), false, Outcome.CONFIRMED, 0)
                        .channelsToOpen;
            } else {
                assertThat(opening--).isPositive();
                opening += scheduler.opened(new ModelChannel(new IdentityHashMap<>()).pooled, 0).channelsToOpen;
            }
        }

        assertThat(writtenBefore).isLessThan(5);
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

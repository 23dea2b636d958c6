package io.confirmgate.idempotency;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.admission.Admission;
import io.confirmgate.admission.ManualLoop;
import io.confirmgate.admission.Reservation;
import io.confirmgate.admission.Submissions;
import io.confirmgate.admission.Workers;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Recording;
import io.confirmgate.message.Sender;
import io.confirmgate.testing.TestSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetryPropertyTest {
    private static final Duration LONG = Duration.ofDays(1);

    private static final Outcome RETURNED = Outcome.unroutable(new Outcome.Returned(312, "NO_ROUTE", null));

    private Recording broker;
    private ManualLoop loop;
    private RetryTable table;
    private Doubts doubts;
    private Admission admission;

    @Test
    void repeatsNeverGetAFalseAnswerAndNothingPendingOrConfirmedIsPublishedAgain() {
        for (int seed = 0; seed < 300; seed++) {
            start(1000);
            Random random = new Random(seed);
            // By id: the content that was confirmed, and whether any attempt that was written may be stored.
            Map<String, Byte> confirmed = new HashMap<>();
            Set<String> inDoubt = new HashSet<>();
            List<Attempt> written = new ArrayList<>();
            for (int step = 0; step < 300; step++) {
                int dice = random.nextInt(10);
                if (dice < 4) {
                    Message message = message("id" + random.nextInt(step / 20 + 2), random.nextInt(8) / 7);
                    Submissions.submit(admission, loop, Submissions.CLIENT, List.of(message), outcomes -> {
                        Outcome reply = review(message, outcomes.get(0));
                        if (reply.is(Kind.CONFIRMED)) {
                            assertThat(confirmed).containsEntry(message.id(), message.body()[0]);
                        } else if (reply.is(Kind.NOT_SENT)) {
                            assertThat(confirmed).doesNotContainKey(message.id());
                            assertThat(inDoubt).doesNotContain(message.id());
                            assertThat(written)
                                    .noneMatch(other -> other.message().id().equals(message.id()));
                        }
                    });
                } else if (dice < 6 && !broker.attempts.isEmpty()) {
                    Attempt next = broker.attempts.remove(0);
                    if (next.claim()) {
                        String id = next.message().id();
                        assertThat(confirmed).as("seed %d", seed).doesNotContainKey(id);
                        assertThat(written)
                                .as("seed %d", seed)
                                .noneMatch(other -> other.message().id().equals(id));
                        written.add(next);
                    }
                } else if (dice < 8 && !written.isEmpty()) {
                    Attempt done = written.remove(random.nextInt(written.size()));
                    Outcome verdict = List.of(Outcome.CONFIRMED, Outcome.NACKED, Outcome.unknown(""), RETURNED)
                            .get(random.nextInt(4));
                    if (verdict.is(Kind.CONFIRMED)) {
                        confirmed.put(done.message().id(), done.message().body()[0]);
                    }
                    if (verdict.is(Kind.UNKNOWN) || verdict.is(Kind.NACKED)) {
                        inDoubt.add(done.message().id());
                    }
                    done.settle(verdict);
                } else {
                    loop.passOldestDeadline();
                }
            }
            while (loop.passOldestDeadline()) {}
            assertThat(admission.capacity().pendingMessages())
                    .as("seed %d", seed)
                    .isEqualTo(written.size());
        }
    }

    @Test
    void aFullTableForgetsTheOldestIdsAndKeepsTheNewest() {
        start(100);
        for (int i = 0; i < 1000; i++) {
            confirm(message("id" + i, 0));
        }
        assertThat(table.size()).isEqualTo(100);
        assertThat(table.evictions()).isEqualTo(900);
        for (int i = 900; i < 1000; i++) {
            assertThat(confirm(message("id" + i, 0))).isEqualTo(Outcome.DUPLICATE);
        }
        assertThat(confirm(message("id899", 0))).isEqualTo(Outcome.CONFIRMED);
    }

    @Test
    void aClientWithFewIdsKeepsThemAndItsCertaintyWhileAnotherFloodsTheTable() {
        start(100);
        for (int i = 0; i < 40; i++) {
            confirm(message("id" + i, 0));
        }
        Sender noisy = Submissions.sender("noisy", "default");
        for (int i = 0; i < 1000; i++) {
            Submissions.submit(admission, loop, noisy, List.of(message("id" + i, 0)), outcomes -> {});
            broker.attempts.remove(0).settle(i < 500 ? Outcome.CONFIRMED : Outcome.NACKED);
        }

        assertThat(IntStream.range(0, 40).mapToObj(i -> confirm(message("id" + i, 0))))
                .containsOnly(Outcome.DUPLICATE);
        assertThat(turnAway(message("new", 0))).isEqualTo(Kind.NOT_SENT);
        assertThat(table.size()).isEqualTo(100);
    }

    @Test
    void aGeneratedIdThatIsConfirmedInTimeIsNotKept() {
        start(100);
        assertThat(confirm(new MessageBuilder().queue("q").build(new byte[0]))).isEqualTo(Outcome.CONFIRMED);
        assertThat(table.size()).isZero();
    }

    @Test
    void aFullQueueStillKnowsARepeatButNeverComparesABodyThatItHasNotRead() {
        start(100);
        MessageBuilder empty = new MessageBuilder().queue("q").id("empty");
        confirm(empty.build(new byte[0]));
        confirm(event(0));
        assertThat(List.of(
                        turnAway(empty.build(new byte[0])),
                        turnAway(empty.build(new byte[1])),
                        doubts.reviewUnread(Submissions.CLIENT, empty.envelope(), null, Reservation.FULL, loop)
                                .result()
                                .kind(),
                        turnAway(event(1)),
                        turnAway(message("new", 0))))
                .containsExactly(Kind.CONFIRMED, Kind.CONFLICT, Kind.UNKNOWN, Kind.UNKNOWN, Kind.NOT_SENT);
    }

    @Test
    void aNackStartsADoubtAndStillFreesItsIdForAChangedMessage() {
        start(100);
        settle(message("m", 0), Outcome.NACKED);

        assertThat(turnAway(message("m", 0))).isEqualTo(Kind.UNKNOWN);
        assertThat(confirm(message("m", 1))).isEqualTo(Outcome.CONFIRMED);
    }

    @Test
    void aGeneratedIdThatWasNackedIsInDoubtWhenItIsSentBack() {
        start(100);
        Message first = new MessageBuilder().queue("q").build(new byte[1]);
        settle(first, Outcome.NACKED);

        assertThat(turnAway(message(first.id(), 0))).isEqualTo(Kind.UNKNOWN);
    }

    @Test
    void confirmedIdsAreEvictedBeforeAnyDoubt() {
        start(100);
        settle(message("doubted", 0), Outcome.unknown(""));
        confirm(event(0));
        settle(event(1), Outcome.unknown(""));
        for (int i = 0; i < 1000; i++) {
            confirm(message("id" + i, 0));
        }

        assertThat(Stream.of(message("doubted", 0), event(1), message("new", 0)).map(this::turnAway))
                .containsExactly(Kind.UNKNOWN, Kind.UNKNOWN, Kind.NOT_SENT);
        assertThat(table.size()).isEqualTo(100);
    }

    @Test
    void aTableThatHadToForgetADoubtNoLongerSaysNotSentOfAnyChosenId() {
        start(10);
        for (int i = 0; i < 11; i++) {
            settle(message("id" + i, 0), Outcome.NACKED);
        }

        assertThat(turnAway(message("id0", 0))).isEqualTo(Kind.UNKNOWN);
        assertThat(turnAway(new MessageBuilder().queue("q").build(new byte[0]))).isEqualTo(Kind.NOT_SENT);
        assertThat(table.size()).isEqualTo(10);
    }

    @Test
    void eachVersionOfAnEventIsPublishedOnce() {
        start(100);
        assertThat(Stream.of(0, 1, 0, 1, 2).map(version -> confirm(event(version))))
                .containsExactly(
                        Outcome.CONFIRMED, Outcome.CONFIRMED, Outcome.DUPLICATE, Outcome.DUPLICATE, Outcome.CONFIRMED);
    }

    private static Message event(int version) {
        return new MessageBuilder()
                .queue("q")
                .cloudEvent("e-1", "/shop", "created")
                .build(new byte[] {(byte) version});
    }

    private void start(int maxIds) {
        broker = new Recording();
        loop = new ManualLoop();
        table = new RetryTable(LONG, maxIds);
        doubts = new Doubts(table, null, null);
        admission = new Admission(
                TestSettings.queue(8, 1000),
                new IdempotentPublisher(broker, table, null, null),
                new Workers(Runnable::run),
                late -> {});
    }

    private Kind turnAway(Message message) {
        return review(message, Reservation.FULL).kind();
    }

    private Outcome review(Message message, Outcome outcome) {
        return doubts.review(Submissions.CLIENT, List.of(message), List.of(outcome), loop)
                .result()
                .get(0);
    }

    private Outcome confirm(Message message) {
        return settle(message, Outcome.CONFIRMED);
    }

    private Outcome settle(Message message, Outcome outcome) {
        List<Outcome> reply = new ArrayList<>();
        Submissions.submit(admission, loop, Submissions.CLIENT, List.of(message), reply::addAll);
        broker.attempts.forEach(attempt -> attempt.settle(outcome));
        broker.attempts.clear();
        return reply.get(0);
    }

    private static Message message(String id, int content) {
        return new MessageBuilder().queue("q").id(id).build(new byte[] {(byte) content});
    }
}

package io.confirmgate.idempotency;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.admission.Admission;
import io.confirmgate.admission.ManualLoop;
import io.confirmgate.admission.Ticket;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Draft;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Recording;
import io.confirmgate.testing.TestSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetryPropertyTest {
    private static final Duration LONG = Duration.ofDays(1);

    private Recording broker;
    private ManualLoop loop;
    private RetryTable table;
    private Admission admission;

    @Test
    void repeatsNeverGetAFalseAnswerAndNothingPendingOrConfirmedIsPublishedAgain() {
        for (int seed = 0; seed < 300; seed++) {
            start(1000);
            Random random = new Random(seed);
            // By id: the content that was confirmed, and whether the last attempt to be written is still in doubt.
            Map<String, Byte> confirmed = new HashMap<>();
            Map<String, Boolean> inDoubt = new HashMap<>();
            List<Attempt> written = new ArrayList<>();
            for (int step = 0; step < 300; step++) {
                int dice = random.nextInt(10);
                if (dice < 4) {
                    Message message = message("id" + random.nextInt(step / 20 + 2), random.nextInt(8) / 7);
                    admission.arrive(loop).submit("client", List.of(message), outcomes -> {
                        Outcome answer = outcomes.get(0);
                        if (answer.is(Kind.CONFIRMED)) {
                            assertThat(confirmed).containsEntry(message.id(), message.body()[0]);
                        } else if (answer.is(Kind.NOT_SENT)) {
                            assertThat(confirmed).doesNotContainKey(message.id());
                            assertThat(inDoubt.getOrDefault(message.id(), false))
                                    .isFalse();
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
                        inDoubt.put(id, true);
                    }
                } else if (dice < 8 && !written.isEmpty()) {
                    Attempt done = written.remove(random.nextInt(written.size()));
                    Outcome verdict = List.of(Outcome.CONFIRMED, Outcome.NACKED, Outcome.unknown(""))
                            .get(random.nextInt(3));
                    if (verdict.is(Kind.CONFIRMED)) {
                        confirmed.put(done.message().id(), done.message().body()[0]);
                    }
                    inDoubt.put(done.message().id(), verdict.is(Kind.UNKNOWN));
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
    void aGeneratedIdThatIsConfirmedInTimeIsNotKept() {
        start(100);
        assertThat(confirm(new Draft().set("queue", "q").build(new byte[0]))).isEqualTo(Outcome.CONFIRMED);
        assertThat(table.size()).isZero();
    }

    @Test
    void aFullQueueStillKnowsARepeatButNeverComparesABodyThatItHasNotRead() {
        start(100);
        Draft empty = new Draft().set("queue", "q").set("messageId", "empty");
        confirm(empty.build(new byte[0]));
        confirm(event(0));
        Ticket ticket = admission.arrive(loop);
        assertThat(Stream.of(
                                empty.build(new byte[0]),
                                empty.build(new byte[1]),
                                empty.build(Message.UNREAD),
                                event(1),
                                message("new", 0))
                        .map(message -> ticket.turnedAway("client", message, Ticket.FULL)
                                .kind()))
                .containsExactly(Kind.CONFIRMED, Kind.CONFLICT, Kind.UNKNOWN, Kind.UNKNOWN, Kind.NOT_SENT);
    }

    @Test
    void eachVersionOfAnEventIsPublishedOnce() {
        start(100);
        assertThat(Stream.of(0, 1, 0, 1, 2).map(version -> confirm(event(version))))
                .containsExactly(
                        Outcome.CONFIRMED, Outcome.CONFIRMED, Outcome.DUPLICATE, Outcome.DUPLICATE, Outcome.CONFIRMED);
    }

    private static Message event(int version) {
        return new Draft()
                .set("queue", "q")
                .cloudEvent("e-1", "/shop", "created")
                .build(new byte[] {(byte) version});
    }

    private void start(int maxIds) {
        broker = new Recording();
        loop = new ManualLoop();
        table = new RetryTable(LONG, maxIds);
        admission = new Admission(
                TestSettings.queue(8, 1000), new IdempotentPublisher(broker, "/", table, null), late -> {});
    }

    private Outcome confirm(Message message) {
        List<Outcome> answer = new ArrayList<>();
        admission.arrive(loop).submit("client", List.of(message), answer::addAll);
        broker.attempts.forEach(attempt -> attempt.settle(Outcome.CONFIRMED));
        broker.attempts.clear();
        return answer.get(0);
    }

    private static Message message(String id, int content) {
        return new Draft().set("queue", "q").set("messageId", id).build(new byte[] {(byte) content});
    }
}

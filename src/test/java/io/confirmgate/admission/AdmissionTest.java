package io.confirmgate.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Draft;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Recording;
import io.confirmgate.testing.TestSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdmissionTest {
    private final Recording broker = new Recording();
    private final ManualLoop loop = new ManualLoop();
    private final List<Outcome> late = new ArrayList<>();
    private final Admission admission = new Admission(TestSettings.queue(100, 10_000), broker, late::add);

    @Test
    void oneExchangeGetsThreeQuartersAndTheNextStillGetsIn() {
        for (int i = 0; i < 100; i++) {
            post("stuck", 1, 1);
        }
        assertThat(broker.attempts).hasSize(75);
        assertThat(post("healthy", 1, 1)).isEmpty();
        assertThat(broker.attempts).hasSize(76);
    }

    @Test
    void theShareHoldsForBytesToo() {
        for (int i = 0; i < 10; i++) {
            post("stuck", 1, 1000);
        }
        assertThat(admission.capacity().pendingBytes()).isEqualTo(7000);
    }

    @Test
    void aBatchAsLargeAsTheQueueGoesThroughWhenItIsIdleAndNotAtAllWhenItIsNot() {
        post("other", 1, 1);
        assertThat(post("orders", 100, 1)).hasSize(100).containsOnly(Ticket.FULL);
        broker.attempts.remove(0).settle(Outcome.CONFIRMED);
        post("orders", 100, 100);
        assertThat(broker.attempts).hasSize(100);
    }

    @Test
    void aBatchThatCouldNeverFitIsTooLarge() {
        admission.limits().requireCouldFit(100, 10_000);
        assertThatThrownBy(() -> admission.limits().requireCouldFit(101, 1)).hasMessageContaining("queue.max-messages");
        assertThatThrownBy(() -> admission.limits().requireCouldFit(1, 10_001)).hasMessageContaining("queue.max-bytes");
    }

    @Test
    void atTheDeadlineAWrittenMessageIsUnknownAndKeepsItsRoomWhileAnUnwrittenOneIsNeverSent() {
        List<Outcome> answer = post("orders", 2, 10);
        assertThat(broker.attempts.get(0).claim()).isTrue();
        loop.passOldestDeadline();

        assertThat(answer).extracting(Outcome::kind).containsExactly(Kind.UNKNOWN, Kind.NOT_SENT);
        assertThat(broker.attempts.get(1).claim()).isFalse();
        assertThat(admission.capacity().pendingBytes()).isEqualTo(10);

        broker.attempts.get(0).settle(Outcome.CONFIRMED);
        assertThat(late).containsExactly(Outcome.CONFIRMED);
        assertThat(admission.capacity().pendingMessages()).isZero();
    }

    @Test
    void aBatchKeepsTheRoomOfItsConfirmedItemsForAsLongAsItKeepsTheirBodies() {
        post("orders", 2, 10);
        broker.attempts.forEach(Attempt::claim);
        broker.attempts.get(0).settle(Outcome.CONFIRMED);
        assertThat(admission.capacity().pendingBytes()).isEqualTo(20);
        loop.passOldestDeadline();
        assertThat(admission.capacity().pendingBytes()).isEqualTo(10);
    }

    @Test
    void aRequestWhoseDeadlinePassedWhileItWasDecodedIsNotSent() {
        List<Outcome> answer = new ArrayList<>();
        new Admission(TestSettings.of("publish.timeout=1ms").limits(), broker, late::add)
                .arrive(loop)
                .submit("client", List.of(new Draft().set("queue", "q").build(new byte[0])), answer::addAll);
        assertThat(answer).containsExactly(Ticket.LATE);
        assertThat(broker.attempts).isEmpty();
    }

    private List<Outcome> post(String exchange, int messages, int bytes) {
        List<Outcome> answer = new ArrayList<>();
        admission
                .arrive(loop)
                .submit(
                        "client",
                        Collections.nCopies(
                                messages, new Draft().set("exchange", exchange).build(new byte[bytes])),
                        answer::addAll);
        return answer;
    }
}

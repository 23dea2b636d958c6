package io.confirmgate.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Recording;
import io.confirmgate.message.Refusal;
import io.confirmgate.testing.TestSettings;
import io.confirmgate.testing.Tools;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdmissionTest {
    private final Recording broker = new Recording();
    private final ManualLoop loop = new ManualLoop();
    private final List<Outcome> late = new ArrayList<>();
    private final Admission admission = new Admission(
            TestSettings.queue(100, 10_000), broker, new Workers(Runnable::run), event -> late.add(event.outcome()));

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
        assertThat(post("orders", 100, 1)).hasSize(100).containsOnly(Reservation.FULL);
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
        List<Outcome> reply = post("orders", 2, 10);
        assertThat(broker.attempts.get(0).claim()).isTrue();
        loop.passOldestDeadline();

        assertThat(reply).extracting(Outcome::kind).containsExactly(Kind.UNKNOWN, Kind.NOT_SENT);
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
        List<Outcome> reply = new ArrayList<>();
        Reservation reservation = new Admission(
                        TestSettings.of("publish.timeout=1ms").limits(),
                        broker,
                        new Workers(Runnable::run),
                        event -> late.add(event.outcome()))
                .arrive(loop);
        Tools.eventually().until(loop::hasOverdueDeadline);
        reservation.assignTo(Submissions.CLIENT);
        Outcome refusal = reservation.submit(
                Submissions.callerOf(Submissions.CLIENT),
                List.of(new MessageBuilder().queue("q").build(new byte[0])),
                0,
                (published, outcomes) -> reply.addAll(outcomes));
        assertThat(refusal).isEqualTo(Reservation.LATE);
        assertThat(reply).isEmpty();
        assertThat(broker.attempts).isEmpty();
    }

    @Test
    void aRequestThatIsTurnedAwayKeepsItsRoomUntilItIsClosed() {
        Reservation reservation = Submissions.arrive(admission, loop, Submissions.CLIENT);
        reservation.holdDecoded(1000);
        Message tooMuch = new MessageBuilder().queue("q").build(new byte[10_001]);

        Outcome refusal = reservation.submit(
                Submissions.callerOf(Submissions.CLIENT), List.of(tooMuch), 0, (published, outcomes) -> {});

        assertThat(refusal).isEqualTo(Reservation.FULL);
        assertThat(admission.capacity().pendingBytes()).isEqualTo(1000);
        reservation.close();
        assertThat(admission.capacity().pendingBytes()).isZero();
    }

    @Test
    void unfinishedUploadsTogetherLeaveRoomForWholeMessages() {
        for (int i = 0; i < 200; i++) {
            tryUpload(1000);
            tryUpload(1);
        }

        assertThat(admission.capacity().pendingBytes()).isLessThanOrEqualTo(7500);
        assertThat(admission.capacity().pendingMessages()).isLessThanOrEqualTo(75);
        assertThat(post("orders", 20, 100)).isEmpty();
    }

    @Test
    void anUploadAloneMayTakeTheWholeQueueAndGivesItBack() {
        Reservation reservation = Submissions.arrive(admission, loop, Submissions.CLIENT);
        reservation.holdUpload(10_000, 10_000);
        assertThatThrownBy(() -> reservation.holdDecoded(10_001)).isInstanceOf(Refusal.class);

        reservation.close();

        assertThatThrownBy(() -> reservation.holdDecoded(1)).isInstanceOf(Refusal.class);
        assertThat(admission.capacity().pendingBytes()).isZero();
    }

    @Test
    void longPropertiesAndALargeHeadCountUntilTheReply() {
        String text = "x".repeat(255);
        Message message = new MessageBuilder().queue(text).id(text).appId(text).build(new byte[0]);

        Submissions.arrive(admission, loop, Submissions.CLIENT)
                .submit(Submissions.callerOf(Submissions.CLIENT), List.of(message), 5000, (published, outcomes) -> {});

        assertThat(admission.capacity().pendingBytes()).isGreaterThan(5000 + 2 * 255);
        broker.attempts.get(0).settle(Outcome.CONFIRMED);
        assertThat(admission.capacity().pendingBytes()).isZero();
    }

    @Test
    void aPublisherThatThrowsKeepsOnlyTheRoomOfWhatItHadWritten() {
        Admission failing = new Admission(
                TestSettings.queue(100, 10_000),
                attempts -> {
                    broker.publish(attempts);
                    attempts.get(0).claim();
                    throw new IllegalStateException("a fault that this test expects");
                },
                new Workers(Runnable::run),
                event -> late.add(event.outcome()));

        List<Outcome> reply = post(failing, "orders", 3, 10);
        broker.attempts.get(0).settle(Outcome.CONFIRMED);

        assertThat(reply).containsExactly(Outcome.CONFIRMED, Outcome.GATEWAY_FAILED, Outcome.GATEWAY_FAILED);
        assertThat(broker.attempts.get(1).claim()).isFalse();
        assertThat(failing.capacity().pendingMessages()).isZero();
    }

    @Test
    void aListenerThatThrowsStrandsNeitherTheCallerNorTheRoom() {
        List<Outcome> reply = post("orders", 2, 10);
        for (Attempt attempt : broker.attempts) {
            attempt.intercept(caller -> new Attempt.Listener() {
                @Override
                public void settled(Outcome outcome) {
                    throw new IllegalStateException("a fault that this test expects");
                }

                @Override
                public void overdue(Outcome provisional) {
                    settled(provisional);
                }
            });
            attempt.claim();
        }

        broker.attempts.get(0).settle(Outcome.CONFIRMED);
        loop.passOldestDeadline();
        broker.attempts.get(1).settle(Outcome.CONFIRMED);

        assertThat(reply).extracting(Outcome::kind).containsExactly(Kind.CONFIRMED, Kind.UNKNOWN);
        assertThat(admission.capacity().pendingMessages()).isZero();
    }

    private void tryUpload(int bytes) {
        Reservation reservation = Submissions.arrive(admission, loop, Submissions.CLIENT);
        try {
            reservation.holdUpload(bytes, bytes);
        } catch (Refusal full) {
            reservation.close();
        }
    }

    private List<Outcome> post(String exchange, int messages, int bytes) {
        return post(admission, exchange, messages, bytes);
    }

    private List<Outcome> post(Admission admission, String exchange, int messages, int bytes) {
        List<Outcome> reply = new ArrayList<>();
        Submissions.submit(
                admission,
                loop,
                Submissions.CLIENT,
                Collections.nCopies(
                        messages, new MessageBuilder().exchange(exchange).build(new byte[bytes])),
                reply::addAll);
        return reply;
    }
}

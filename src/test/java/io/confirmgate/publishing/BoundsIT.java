package io.confirmgate.publishing;

import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Requests.OVERLOADED;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.awaitConfirmed;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static io.confirmgate.testing.Requests.idsOf;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The queue's limits hold whatever callers do, and every refusal is an answer. */
class BoundsIT extends BehindProxy {
    private static final int MAX_MESSAGES = 40;
    private static final int MAX_BYTES = 4 * 1024 * 1024;
    private static final byte[] LARGE = new byte[900_000];

    @Override
    void configure(Gateway unstarted) {
        unstarted
                .set("confirmgate.queue.max-messages", MAX_MESSAGES)
                .set("confirmgate.queue.max-bytes", "4M")
                .set("confirmgate.publish.give-up-after", "9s");
    }

    @Test
    void messagesBeyondTheCountAreOverloadedAndTimedOutOnesKeepTheirPlace() {
        List<HttpReply> replies;
        try (Fault held = proxy.holdReplies()) {
            replies = replies(atOnce(2 * MAX_MESSAGES, i -> gateway.postAsync(route.path(), "body")));
            assertThat(gateway.metric("confirmgate_pending_messages"))
                    .isEqualTo(idsOf(replies, 504).size())
                    .isLessThanOrEqualTo(MAX_MESSAGES);
            assertProblem(gateway.post(route.path(), "body"), OVERLOADED);
        }

        assertOnlyTheUnknownAreStored(replies);
    }

    @Test
    void messagesBeyondTheBytesAreOverloadedWithAnAnswerNotAReset() {
        List<HttpReply> replies;
        try (Fault held = proxy.holdReplies()) {
            replies = replies(atOnce(10, i -> gateway.postAsync(route.path(), LARGE)));
        }

        assertThat(idsOf(replies, 504)).hasSizeLessThanOrEqualTo(MAX_BYTES / LARGE.length);
        assertOnlyTheUnknownAreStored(replies);
    }

    @Test
    void aFullQueueNeverSaysNotSentOfAMessageThatIsOrMayBeStored() {
        gateway.post(route.path("messageId=confirmed"), "body");
        awaitNothingPending(gateway);
        try (Fault held = proxy.holdReplies()) {
            gateway.post(route.path("messageId=waiting"), "body");
            replies(atOnce(2 * MAX_MESSAGES, i -> gateway.postAsync(route.path(), "filler")));

            assertThat(gateway.post(route.path("messageId=confirmed"), "body").summary())
                    .isEqualTo(DUPLICATE);
            assertThat(gateway.post(route.path("messageId=waiting"), "body").summary())
                    .isEqualTo(UNKNOWN);
        }

        awaitNothingPending(gateway);
        assertThat(broker.drainIds(route.queue())).containsOnlyOnce("confirmed", "waiting");
    }

    private void assertOnlyTheUnknownAreStored(List<HttpReply> replies) {
        assertThat(replies).map(HttpReply::summary).containsOnly(UNKNOWN, OVERLOADED);
        awaitNothingPending(gateway);
        assertThat(broker.drainIds(route.queue())).containsExactlyInAnyOrderElementsOf(idsOf(replies, 504));
    }

    @Test
    void aBodyCountsWhileItIsReadAndIsLetGoWhenItsCallerHangsUp() throws IOException {
        // A short deadline would let the body go before it could be seen.
        Gateway patient = Gateway.shared();
        double late = patient.metric("confirmgate_messages_total", "outcome=not-sent");
        try (var caller = new RawConnection(patient)) {
            caller.beginPost(route.path(), LARGE.length + 1);
            caller.send(LARGE);
            eventually().until(() -> patient.metric("confirmgate_pending_bytes") >= LARGE.length);
        }

        awaitNothingPending(patient);
        assertThat(patient.metric("confirmgate_messages_total", "outcome=not-sent"))
                .isEqualTo(late);
        assertThat(broker.drain(route.queue())).isEmpty();
    }

    @Test
    void aTricklingCallerIsAnsweredAtTheDeadlineAndHoldsNothingAfterIt() throws IOException {
        try (var caller = new RawConnection(gateway)) {
            caller.beginPost(route.path(), 1000);
            caller.send(new byte[5]);

            HttpReply reply = caller.reply();
            assertProblem(reply, "503 not-sent slow-upload");
            assertThat(reply.field("detail"))
                    .contains("5 of 1000 bytes", "publish.timeout")
                    .doesNotContain("Retry later");
            awaitNothingPending(gateway);
        }
        assertThat(broker.drain(route.queue())).isEmpty();
    }

    @Test
    void aCallerThatHangsUpWhileWaitingCanStillLearnItsVerdict() throws IOException {
        try (Fault held = proxy.holdReplies();
                var caller = new RawConnection(gateway)) {
            caller.beginPost(route.path("messageId=m"), 0, "Content-Type: text/plain");
            awaitDepth(1);
        }

        assertThat(gateway.post(route.path("messageId=m"), "").summary()).isEqualTo(DUPLICATE);
        assertThat(broker.drainIds(route.queue())).containsExactly("m");
    }

    @Test
    void aConfirmThatNeverComesIsGivenUp() {
        try (Fault stuck = broker.suspend(route.queue())) {
            assertThat(gateway.post(route.path(), "body").summary()).isEqualTo(UNKNOWN);
            assertThat(gateway.metric("confirmgate_pending_messages")).isEqualTo(1);

            awaitNothingPending(gateway);
        }
        awaitConfirmed(gateway, route);
    }
}

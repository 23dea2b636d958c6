package io.confirmgate.publishing;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.CONFLICT;
import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Requests.UNAVAILABLE;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.awaitConfirmed;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Fault;
import io.confirmgate.testing.HttpReply;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A repeated id whose first attempt got a 504, on one replica. */
class RetryAfterTimeoutIT extends BehindProxy {
    @Test
    void aRepeatWaitsForTheFirstAttemptsConfirmToItsOwnDeadline() {
        CompletableFuture<HttpReply> third;
        try (Fault held = proxy.holdReplies()) {
            assertThat(post("messageId=m")).isEqualTo(UNKNOWN);
            assertThat(post("messageId=m")).isEqualTo(UNKNOWN);
            third = gateway.postAsync(route.path("messageId=m"), "body");
            gateway.awaitMetric("confirmgate_pending_messages", 2);
        }

        assertThat(third.join().summary()).isEqualTo(DUPLICATE);
        assertThat(stored()).containsExactly("m");
    }

    @ParameterizedTest
    @ValueSource(strings = {"messageId=m", "routingKey=with-a-generated-id"})
    void aConfirmThatArrivesAfterIts504IsRemembered(String query) {
        double late = gateway.metric("confirmgate_late_verdicts_total", "outcome=confirmed");
        HttpReply first = postWithLateConfirm(route.path(query), "body");
        assertThat(first.summary()).isEqualTo(UNKNOWN);
        gateway.awaitMetric("confirmgate_late_verdicts_total", late + 1, "outcome=confirmed");

        HttpReply retry = gateway.post(route.path(query), "body", "Idempotency-Key", first.field("messageId"));

        assertThat(retry.summary()).isEqualTo(DUPLICATE);
        assertThat(stored()).containsExactly(first.field("messageId"));
    }

    @Test
    void aReturnThatArrivesAfterIts504FreesTheId() {
        broker.onChannel(channel -> channel.queueUnbind(route.queue(), route.exchange(), "#"));
        assertThat(postWithLateConfirm(route.path("messageId=m"), "body").summary())
                .isEqualTo(UNKNOWN);
        gateway.awaitMetric("confirmgate_late_verdicts_total", 1, "outcome=unroutable");
        broker.bind(route.exchange(), route.queue(), "#");

        assertThat(post("messageId=m")).isEqualTo(CONFIRMED);
        assertThat(stored()).containsExactly("m");
    }

    @Test
    void anAttemptWhoseChannelIsGoneStaysUnknownUntilItCanBePublishedAgain() {
        Fault outage;
        try (Fault held = proxy.holdReplies()) {
            assertThat(post("messageId=m")).isEqualTo(UNKNOWN);
            awaitDepth(1);
            outage = proxy.outage();
        }
        try (outage) {
            gateway.awaitMetric("confirmgate_broker_connected", 0);
            assertThat(post("messageId=m")).isEqualTo(UNKNOWN);
            assertThat(post("messageId=m")).isEqualTo(UNKNOWN);
            assertThat(post("messageId=new")).isEqualTo(UNAVAILABLE);
        }
        gateway.awaitReady();

        assertThat(post("messageId=m")).isEqualTo(CONFIRMED);
        assertThat(post("messageId=m")).isEqualTo(DUPLICATE);
        assertThat(gateway.post(route.path("messageId=new"), "changed").summary())
                .isEqualTo(CONFIRMED);
        assertThat(stored()).containsExactly("m", "m", "new");
    }

    @Test
    void aStoredMessageStaysInDoubtThroughANackAndALostBroker() {
        try (Fault held = proxy.holdReplies()) {
            assertThat(post("messageId=m")).isEqualTo(UNKNOWN);
            awaitDepth(1);
            proxy.cut();
        }
        awaitConfirmed(gateway, broker.route());
        broker.bind(
                route.exchange(),
                broker.queue("classic", Map.of("x-max-length", 0, "x-overflow", "reject-publish")),
                "#");
        assertThat(post("messageId=m")).isEqualTo("502 nacked");
        assertThat(post("messageId=nacked")).isEqualTo("502 nacked");

        try (Fault outage = proxy.outage()) {
            gateway.awaitMetric("confirmgate_broker_connected", 0);
            assertThat(List.of("m", "nacked", "new"))
                    .map(id -> post("messageId=" + id))
                    .containsExactly(UNKNOWN, UNKNOWN, UNAVAILABLE);
        }
        assertThat(stored()).containsExactly("m", "m", "nacked");
    }

    @Test
    void aDifferentMessageConflictsWithAnAttemptThatStillWaits() {
        try (Fault held = proxy.holdReplies()) {
            post("messageId=m");
            assertProblem(gateway.post(route.path("messageId=m"), "other body"), CONFLICT);
        }
        assertThat(stored()).containsExactly("m");
    }

    private String post(String query) {
        return gateway.post(route.path(query), "body").summary();
    }

    private List<String> stored() {
        awaitNothingPending(gateway);
        return broker.drainIds(route.queue());
    }
}

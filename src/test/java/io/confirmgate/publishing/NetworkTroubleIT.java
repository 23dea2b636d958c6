package io.confirmgate.publishing;

import static io.confirmgate.testing.Requests.OVERLOADED;
import static io.confirmgate.testing.Requests.UNAVAILABLE;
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
import io.confirmgate.testing.Route;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Verdicts when the way to the broker is slow, cut or silent. */
class NetworkTroubleIT extends BehindProxy {
    @Override
    void configure(Gateway unstarted) {
        unstarted.set("confirmgate.broker.heartbeat", "2s");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum", "stream"})
    void aConfirmHeldPastTheDeadlineIsUnknownThoughTheMessageIsStored(String queueType) {
        Route typed = broker.route(queueType, "#");
        HttpReply warming = gateway.post(typed.path("messageId=warm"), "");
        assertThat(warming.status()).isIn(202, 504);
        awaitNothingPending(gateway);

        HttpReply reply = postWithLateConfirm(typed.path(), "body");

        assertProblem(reply, UNKNOWN);
        awaitNothingPending(gateway);
        assertThat(broker.drainIds(typed.queue())).containsExactly("warm", reply.header("Message-Id"));
    }

    @Test
    void aConnectionLostBeforeTheConfirmIsUnknownAndNothingIsResent() {
        try (Fault held = proxy.holdReplies()) {
            var request = gateway.postAsync(route.path("messageId=m"), "");
            awaitDepth(1);
            proxy.cut();
            assertProblem(request.join(), UNKNOWN);
        }

        awaitConfirmed(gateway, route);
        assertThat(broker.drainIds(route.queue())).containsOnlyOnce("m");
    }

    @Test
    void withNoConnectionAMessageIsNotSentThenOrLater() {
        try (Fault outage = proxy.outage()) {
            gateway.awaitMetric("confirmgate_broker_connected", 0);
            assertProblem(gateway.post(route.path("messageId=m"), ""), UNAVAILABLE);
        }

        awaitConfirmed(gateway, route);
        assertThat(broker.drainIds(route.queue())).doesNotContain("m");
    }

    @Test
    void aMessageStillUnwrittenAtItsDeadlineIsNeverSent() {
        Route cold = broker.route();

        List<HttpReply> replies;
        // Until a new exchange has confirmed something, each of its few channels carries one message and the rest wait.
        try (Fault held = proxy.holdReplies()) {
            replies = replies(atOnce(20, i -> gateway.postAsync(cold.path("messageId=m" + i), "")));
        }

        assertThat(replies).map(HttpReply::summary).containsOnly(UNKNOWN, OVERLOADED);
        awaitNothingPending(gateway);
        assertThat(broker.drainIds(cold.queue())).containsExactlyInAnyOrderElementsOf(idsOf(replies, 504));
    }

    @Test
    void withTheWriterStuckInTheSocketEveryRequestIsStillAnswered() {
        byte[] mebibyte = new byte[1024 * 1024];
        List<HttpReply> replies;
        try (Fault held = proxy.holdRequests()) {
            replies = replies(atOnce(24, i -> gateway.postAsync(route.path("messageId=m" + i), mebibyte)));
        }

        assertThat(replies).map(HttpReply::status).containsOnly(503, 504);
        awaitNothingPending(gateway);
        awaitConfirmed(gateway, route);
        assertThat(broker.drainIds(route.queue())).doesNotContainAnyElementsOf(idsOf(replies, 503));
    }

    @Test
    void aSilentConnectionIsNoticedWithNoTrafficAndReplaced() {
        try (Fault silence = proxy.blackHole()) {
            eventually().until(() -> gateway.probe("ready") == 503);
        }

        awaitConfirmed(gateway, route);
    }
}

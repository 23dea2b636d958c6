package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.exchangePath;
import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static io.confirmgate.testing.Requests.encode;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.HttpReply;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators see of the traffic. */
class TelemetryIT extends BehindProxy {
    private static final String MESSAGES = "confirmgate_messages_total";

    @ParameterizedTest
    @ValueSource(strings = {"/q/health/live", "/q/health/ready", "/q/metrics"})
    void probesAndMetricsAreOnlyOnTheManagementPort(String path) {
        gateway.management().get(path).then().statusCode(200);
        gateway.api().get(path).then().statusCode(404);
    }

    @Test
    void eachAnswerIsCountedOnceEvenWhenItsConfirmComesLate() {
        String exchange = "exchange=" + route.exchange();
        double confirmed = gateway.metric(MESSAGES, exchange, "outcome=confirmed");
        double all = gateway.metric(MESSAGES);
        double timed = gateway.metric("confirmgate_confirm_seconds_count");

        gateway.post(route.path(), "");
        assertThat(gateway.metric("confirmgate_confirm_seconds_count")).isEqualTo(timed + 1);
        postWithLateConfirm(route.path(), "");
        awaitNothingPending(gateway);
        gateway.post(route.path("priority=high"), "");
        gateway.post(queuePath("no-such-queue"), "");
        try (Fault outage = proxy.outage()) {
            gateway.awaitMetric("confirmgate_broker_connected", 0);
            gateway.post(route.path(), "");
        }

        gateway.awaitMetric(MESSAGES, all + 5);
        gateway.awaitMetric(MESSAGES, confirmed + 1, exchange, "outcome=confirmed", "reason=none", "client=anonymous");
        gateway.awaitMetric(MESSAGES, 1, "outcome=unroutable", "exchange=amq.default");
        assertThat(gateway.metric(MESSAGES, exchange, "outcome=unknown")).isPositive();
        assertThat(gateway.metric(MESSAGES, exchange, "outcome=not-sent", "reason=broker-unavailable"))
                .isPositive();
        assertThat(gateway.metrics()).contains("confirmgate_confirm_seconds_bucket");
    }

    @Test
    void gaugesShowWhatWaitsForAConfirm() {
        // Bodies of a size that the broker has not yet taken would go one at a time.
        gateway.postAsync(route.path(), new byte[10_000]).join();

        try (Fault held = proxy.holdReplies()) {
            replies(atOnce(3, i -> gateway.postAsync(route.path(), new byte[10_000])));

            assertThat(gateway.metric("confirmgate_pending_messages")).isEqualTo(3);
            assertThat(gateway.metric("confirmgate_pending_bytes")).isBetween(30_000.0, 40_000.0);
            assertThat(gateway.metric("confirmgate_channels_open")).isPositive();
            assertThat(gateway.metric("confirmgate_broker_connected")).isEqualTo(1);
        }
    }

    @Test
    void aCallerCannotMintLabelValues() {
        gateway.post(exchangePath("minted-exchange"), "");
        gateway.post(exchangePath("minted-invalid") + "?minted=1", "");
        gateway.post(route.path("routingKey=minted"), "");
        gateway.post("/minted-path", "");
        gateway.send(gateway.request(route.path()).method("MINTED", BodyPublishers.noBody()))
                .join();

        gateway.awaitMetric(MESSAGES, 1, "outcome=exchange-not-found", "exchange=_other");
        assertThat(gateway.metrics()).doesNotContainIgnoringCase("minted");
    }

    @Test
    void failuresAreLoggedWithIdAndCauseButNotEveryOneAndNeverABody() {
        String full = broker.queue("classic", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));

        var replies = replies(
                atOnce(200, i -> gateway.postAsync(queuePath(full) + "?messageId=logged-" + i, "private body")));

        assertThat(replies).map(HttpReply::status).contains(502).doesNotContain(202);
        eventually()
                .untilAsserted(() -> assertThat(gateway.log().lines().filter(line -> line.contains("logged-")))
                        .hasSizeBetween(1, 50)
                        .anyMatch(line -> line.contains("nacked")));
        assertThat(gateway.log()).doesNotContain("private body");
    }

    @Test
    void aLineBreakInAnIdCannotStartALogLine() {
        String internal = Broker.uniqueName("internal");
        broker.onChannel(channel -> channel.exchangeDeclare(internal, "fanout", true, false, true, null));

        gateway.post(exchangePath(internal) + "?messageId=" + encode("id\nsecond-line"), "");

        eventually().until(() -> gateway.log().contains("second-line"));
        assertThat(gateway.log()).doesNotContain("\nsecond-line");
    }
}

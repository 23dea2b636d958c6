package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.UNAVAILABLE;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.awaitConfirmed;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static io.confirmgate.testing.Requests.idsOf;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Requests.warm;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** A broker of this class's own, which is absent, killed, alarmed and strict about sizes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BrokerTroubleIT {
    private static final int BROKERS_LIMIT = 65_536;

    private final Broker broker = Broker.stopped("max_message_size = " + BROKERS_LIMIT);
    private final Gateway gateway = Gateway.on(broker).set("confirmgate.publish.timeout", "3s");

    @BeforeAll
    void aGatewayStartedWithNoBrokerIsLiveAndBecomesReadyUnaided() {
        gateway.startUnready();
        assertLiveButNotReady();
        assertProblem(gateway.post(queuePath("any"), ""), UNAVAILABLE);

        broker.restart();
        gateway.awaitReady();
    }

    @AfterAll
    void stop() {
        gateway.close();
        broker.close();
    }

    private void assertLiveButNotReady() {
        eventually().until(() -> gateway.probe("ready") == 503);
        assertThat(gateway.probe("live")).isEqualTo(200);
        assertThat(gateway.metric("confirmgate_broker_connected")).isZero();
    }

    @Test
    void aBrokerKilledWhileIdleIsNoticedAndEveryConfirmedMessageSurvives() {
        List<Route> routes =
                List.of(broker.route("classic", "#"), broker.route("quorum", "#"), broker.route("stream", "#"));
        for (Route route : routes) {
            eventually()
                    .until(() ->
                            gateway.post(route.path("messageId=before"), "").status() == 202);
        }

        broker.saveDefinitions();
        broker.kill();
        assertLiveButNotReady();
        for (Route route : routes) {
            assertProblem(gateway.post(route.path("messageId=during"), ""), UNAVAILABLE);
        }
        broker.restart();
        gateway.awaitReady();

        for (Route route : routes) {
            eventually()
                    .until(() -> gateway.post(route.path("messageId=after"), "").status() == 202);
            assertThat(broker.drainIds(route.queue())).containsExactly("before", "after");
        }
    }

    @Test
    void anAlarmMakesWrittenMessagesUnknownAndNewOnesNotSent() {
        Route route = broker.route();
        var replies = new ArrayList<HttpReply>();
        // A connection that has never published hears of an alarm only when it does.
        broker.ctl("close_all_connections", "to start afresh");
        gateway.awaitReady();

        try (Fault alarm = broker.memoryAlarm()) {
            eventually().until(() -> {
                replies.add(0, gateway.post(route.path(), "body"));
                return replies.get(0).field("reason").equals("broker-blocked");
            });

            assertProblem(replies.get(0), "503 not-sent broker-blocked");
            assertThat(gateway.metric("confirmgate_broker_blocked")).isEqualTo(1);
            assertThat(gateway.probe("live")).isEqualTo(200);
            assertThat(gateway.probe("ready")).isEqualTo(200);
        }

        gateway.awaitMetric("confirmgate_broker_blocked", 0);
        awaitConfirmed(gateway, route);
        awaitNothingPending(gateway);
        assertThat(idsOf(replies, 504)).isNotEmpty();
        assertThat(broker.drainIds(route.queue()))
                .containsAll(idsOf(replies, 504))
                .doesNotContainAnyElementsOf(idsOf(replies, 503));
    }

    @Test
    void aBodyOverTheBrokersOwnLowerLimitIsTooLarge() {
        Route route = warm(gateway, broker, broker.route());

        assertProblem(gateway.post(route.path(), new byte[BROKERS_LIMIT + 1]), "413 too-large");
        HttpReply fitting = gateway.post(route.path(), new byte[BROKERS_LIMIT]);

        assertThat(fitting.summary()).isEqualTo(CONFIRMED);
        assertThat(broker.drainIds(route.queue())).containsExactly(fitting.field("messageId"));
    }
}

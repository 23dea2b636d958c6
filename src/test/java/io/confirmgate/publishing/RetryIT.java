package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.CONFLICT;
import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A repeated id whose first attempt got its verdict in time, on one replica. */
class RetryIT {
    private final Broker broker = Broker.shared();
    private final Gateway gateway = Gateway.shared();
    private final Route route = broker.route();

    @Test
    void aRepeatOfAConfirmedMessageIsADuplicateAndIsNotPublished() {
        double duplicates = gateway.metric("confirmgate_duplicates_total");

        assertThat(post("messageId=m")).isEqualTo(CONFIRMED);
        assertThat(gateway.post(route.path(), "body", "Idempotency-Key", "m").summary())
                .isEqualTo(DUPLICATE);

        assertThat(stored()).containsExactly("m");
        gateway.awaitMetric("confirmgate_duplicates_total", duplicates + 1);
    }

    @Test
    void simultaneousRepeatsArePublishedOnce() {
        var replies = replies(atOnce(30, i -> gateway.postAsync(route.path("messageId=m"), "body")));

        assertThat(replies)
                .map(HttpReply::summary)
                .containsOnly(CONFIRMED, DUPLICATE)
                .containsOnlyOnce(CONFIRMED);
        assertThat(stored()).containsExactly("m");
    }

    @Test
    void anIdIsFreeForAChangedMessageAfterEachKindOfRefusal() {
        var late = new Route(
                Broker.uniqueName("late"),
                broker.queue("classic", Map.of("x-max-length", 1, "x-overflow", "reject-publish")));
        String target = late.path("messageId=m");

        assertThat(gateway.post(target, "1").status()).isEqualTo(404);
        broker.onChannel(channel -> channel.exchangeDeclare(late.exchange(), "fanout"));
        eventually().until(() -> gateway.post(target, "2").status() == 422);
        broker.bind(late.exchange(), late.queue(), "");
        assertThat(gateway.post(late.path(), "filler").status()).isEqualTo(202);
        assertThat(gateway.post(target, "3").status()).isEqualTo(502);
        broker.drain(late.queue());

        assertThat(gateway.post(target, "4").summary()).isEqualTo(CONFIRMED);
        assertThat(broker.drain(late.queue()))
                .map(delivery -> new String(delivery.getBody(), UTF_8))
                .containsExactly("4");
    }

    @Test
    void aDifferentBodyPropertyOrHeaderUnderAUsedIdIsAConflict() {
        post("messageId=m");

        assertProblem(gateway.post(route.path("messageId=m"), "other body"), CONFLICT);
        assertProblem(gateway.post(route.path("messageId=m"), "body", "Content-Type", "text/csv"), CONFLICT);
        assertThat(post("messageId=m&priority=1")).isEqualTo(CONFLICT);
        assertThat(post("messageId=m&header.a=1")).isEqualTo(CONFLICT);
        assertThat(stored()).containsExactly("m");
    }

    @Test
    void traceContextAndTheOrderOfHeadersDoNotMakeADifferentMessage() {
        post("messageId=m&header.a=1&header.b=2");

        HttpReply repeat = gateway.post(
                route.path("header.b=2&header.a=1&messageId=m"),
                "body",
                "traceparent",
                "00-" + "1".repeat(32) + "-" + "2".repeat(16) + "-01",
                "tracestate",
                "vendor=2");

        assertThat(repeat.summary()).isEqualTo(DUPLICATE);
        assertThat(stored()).containsExactly("m");
    }

    @Test
    void anIdIsScopedToItsExchangeAndRoutingKey() {
        assertThat(post("messageId=m&routingKey=a")).isEqualTo(CONFIRMED);
        assertThat(post("messageId=m&routingKey=" + route.queue())).isEqualTo(CONFIRMED);
        assertThat(gateway.post(queuePath(route.queue()) + "?messageId=m", "body")
                        .summary())
                .isEqualTo(CONFIRMED);

        assertThat(stored()).containsExactly("m", "m", "m");
    }

    @Test
    void republishSkipsTheTable() {
        post("messageId=m");

        assertThat(post("messageId=m&republish=true")).isEqualTo(CONFIRMED);
        assertThat(post("messageId=m&republish=true&type=changed")).isEqualTo(CONFIRMED);
        assertThat(stored()).containsExactly("m", "m", "m");
    }

    @Test
    void aGeneratedIdThatWasConfirmedInTimeIsNotKept() {
        String id = gateway.post(route.path(), "body").field("messageId");

        assertThat(post("messageId=" + id)).isEqualTo(CONFIRMED);
        assertThat(stored()).containsExactly(id, id);
    }

    @Test
    void aFullStoreAndAnEndedWindowBothMeanPublishingAgain() {
        try (Gateway forgetful = Gateway.on(broker)
                .set("confirmgate.idempotency.max-ids", 10)
                .set("confirmgate.idempotency.window", "2s")
                .start()) {
            var first = replies(atOnce(50, i -> forgetful.postAsync(route.path("messageId=m" + i), "")));
            eventually().until(() -> forgetful.metric("confirmgate_idempotency_evictions_total") > 0);
            eventually().until(() -> forgetful.metric("confirmgate_idempotency_ids") <= 10);
            forgetful.awaitMetric("confirmgate_idempotency_ids", 0);
            var second = replies(atOnce(50, i -> forgetful.postAsync(route.path("messageId=m" + i), "")));

            assertThat(first).map(HttpReply::summary).containsOnly(CONFIRMED);
            assertThat(second).map(HttpReply::summary).containsOnly(CONFIRMED);
            assertThat(stored()).hasSize(100);
        }
    }

    private String post(String query) {
        return gateway.post(route.path(query), "body").summary();
    }

    private List<String> stored() {
        awaitNothingPending(gateway);
        return broker.drainIds(route.queue());
    }
}

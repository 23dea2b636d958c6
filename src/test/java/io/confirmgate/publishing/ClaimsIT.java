package io.confirmgate.publishing;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.CONFLICT;
import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static io.confirmgate.testing.Requests.warm;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Redis;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A retry that lands on another replica than its first attempt. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClaimsIT {
    private static final String NDJSON = "application/x-ndjson";

    private final Broker broker = Broker.shared();
    private final FaultProxy proxy = FaultProxy.to(broker);
    private final Redis redis = Redis.start();

    /** Gives up on a confirm quickly. */
    private final Gateway first = replica().set("confirmgate.publish.timeout", "1s");

    private final Gateway second = replica();

    /** Has a queue of one message, and a deadline that is longer than a lease. */
    private final Gateway small =
            replica().set("confirmgate.queue.max-messages", 1).set("confirmgate.publish.timeout", "4s");

    private Route route;

    private Gateway replica() {
        return Gateway.on(proxy)
                .set("confirmgate.idempotency.redis-uri", redis.uri())
                .set("confirmgate.idempotency.redis-timeout", "10s");
    }

    @BeforeAll
    void start() {
        Stream.of(first, second, small).forEach(Gateway::start);
    }

    @BeforeEach
    void warmUp() {
        route = broker.route();
        for (Gateway replica : List.of(first, second, small)) {
            replica.awaitMetric("confirmgate_redis_up", 1);
            warm(replica, broker, route);
        }
    }

    @AfterAll
    void stop() {
        Stream.of(first, second, small).forEach(Gateway::close);
        proxy.close();
        redis.close();
    }

    @Test
    void oneIdSentToBothAtOnceIsStoredOnce() {
        var replies = Requests.replies(Requests.atOnce(
                400, n -> (n % 2 == 0 ? first : second).postAsync(route.path("messageId=" + n / 2), "body")));

        assertThat(IntStream.range(0, 200)
                        .mapToObj(id -> second.postAsync(route.path("messageId=" + id), "body")
                                .join()
                                .status()))
                .containsOnly(202);
        assertThat(replies)
                .map(HttpReply::summary)
                .filteredOn(CONFIRMED::equals)
                .hasSizeLessThanOrEqualTo(200);
        assertThat(broker.drainIds(route.queue())).hasSize(200).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"messageId=chosen", "routingKey=generated"})
    void aRepeatWaitsForTheOthersConfirmForLongerThanALease(String query) {
        CompletableFuture<HttpReply> waiting;
        String id;
        try (Fault held = proxy.holdReplies()) {
            HttpReply timedOut = first.post(route.path(query), "body");
            assertThat(timedOut.summary()).isEqualTo(UNKNOWN);
            id = timedOut.field("messageId");
            String repeat = route.path(query.startsWith("messageId") ? query : query + "&messageId=" + id);
            waiting = second.postAsync(repeat, "body");

            assertThat(second.post(repeat, "changed").summary()).isEqualTo(CONFLICT);
            assertThat(small.post(repeat, "body").summary()).isEqualTo(UNKNOWN);
            assertThat(waiting).isNotDone();
        }

        assertThat(waiting.join().summary()).isEqualTo(DUPLICATE);
        assertThat(broker.drainIds(route.queue())).containsExactly(id);
    }

    @Test
    void aKilledReplicasClaimIsTakenOverWithinTheRequest() {
        CompletableFuture<HttpReply> waiting;
        try (Fault held = proxy.holdReplies()) {
            assertThat(first.post(route.path("messageId=m"), "body").summary()).isEqualTo(UNKNOWN);
            waiting = second.postAsync(route.path("messageId=m"), "body");
            first.kill();
        } finally {
            first.start();
        }

        assertThat(waiting.join().summary()).isEqualTo(CONFIRMED);
        assertThat(broker.drain(route.queue()))
                .hasSize(2)
                .map(copy ->
                        copy.getProperties().getHeaders().get(Stamps.DEDUP_ID).toString())
                .containsOnly(Stamps.of(
                                null,
                                new MessageBuilder()
                                        .exchange(route.exchange())
                                        .id("m")
                                        .envelope())
                        .dedupId());
    }

    @Test
    void aRefusedIdIsFreeAtOnceOnTheOtherForAChangedMessage() {
        Route unbound = broker.route("classic", "other");

        assertThat(second.post(unbound.path("messageId=m"), "body").summary()).isEqualTo("422 unroutable");
        broker.bind(unbound.exchange(), unbound.queue(), "");

        assertThat(small.post(unbound.path("messageId=m"), "changed").summary()).isEqualTo(CONFIRMED);
        assertThat(broker.drainIds(unbound.queue())).containsExactly("m");
    }

    @Test
    void aChangedEventIsPublishedOnceAndKeepsItsPlaceInItsBatch() {
        String type = "application/cloudevents-batch+json";
        String event = "{\"specversion\": \"1.0\", \"id\": \"%s\", \"source\": \"/\", \"type\": \"t\", \"data\": %d}";
        String changed = "[" + event.formatted("a", 2) + "," + event.formatted("b", 1) + "]";

        small.post(route.path(), "[" + event.formatted("a", 1) + "]", "Content-Type", type);
        second.post(route.path(), changed, "Content-Type", type);

        assertThat(first.post(route.path(), changed, "Content-Type", type)
                        .json()
                        .findValuesAsText("duplicate"))
                .containsExactly("true", "true");
        assertThat(broker.drainIds(route.queue())).containsExactly("a", "a", "b");
    }

    @Test
    void doubtIsSharedHoweverTheOtherTurnsARepeatAway() throws IOException {
        String batches = "/v1/exchanges/" + route.exchange() + "/batches?messageIdFrom=/0";
        String large = "x".repeat(500_000);
        assertThat(second.post(route.path("messageId=done"), "body").summary()).isEqualTo(CONFIRMED);
        try (Fault held = proxy.holdReplies()) {
            assertThat(first.post(route.path("messageId=m"), large).summary()).isEqualTo(UNKNOWN);
            assertThat(first.post(batches, "[\"b\", \"" + large + "\"]", "Content-Type", NDJSON)
                            .summary())
                    .isEqualTo(UNKNOWN);
            proxy.cut();
        }
        try (Fault outage = proxy.outage();
                var upload = new RawConnection(small)) {
            second.awaitMetric("confirmgate_broker_connected", 0);
            assertThat(second.post(route.path("messageId=m"), large).summary()).isEqualTo(UNKNOWN);
            assertThat(second.post(route.path("messageId=new"), large).status()).isEqualTo(503);

            upload.beginPost(route.path(), 1000);
            upload.send(new byte[1]);
            small.awaitMetric("confirmgate_pending_messages", 1);
            assertThat(Stream.of(
                                    small.postAsync(route.path("messageId=m"), large),
                                    small.postAsync(batches, "[\"b\", \"" + large + "\"]", "Content-Type", NDJSON),
                                    small.postAsync(route.path("messageId=done"), "body"),
                                    small.postAsync(route.path("messageId=new"), large))
                            .toList())
                    .map(reply -> reply.join().status())
                    .containsExactly(504, 504, 202, 503);
        }
    }
}

package io.confirmgate.rabbitmq;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.idsOf;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Requests.warm;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A missing, stuck or forbidden destination fails alone. No deadline passes here, so whatever is held up is seen to wait. */
class IsolationIT {
    private final Broker broker = Broker.shared();
    private final Gateway gateway = Gateway.on(broker).set("confirmgate.publish.timeout", "5m");

    @AfterEach
    void stop() {
        assertThat(gateway.log()).doesNotContain("Lost the connection");
        gateway.close();
    }

    @ParameterizedTest(name = "used before: {0}, batches: {1}")
    @CsvSource({"true, 1", "false, 1", "true, 20"})
    void batchesForAStuckQueueHoldUpNoOtherQueueOfTheirExchange(boolean usedBefore, int batches) {
        Route healthy = broker.route("classic", "healthy");
        String stuck = broker.queue();
        broker.bind(healthy.exchange(), stuck, "stuck");
        gateway.start();
        if (usedBefore) {
            assertThat(gateway.post(healthy.path("routingKey=unbound"), "").status())
                    .isEqualTo(422);
        }
        List<CompletableFuture<HttpReply>> waiting;
        try (Fault suspended = broker.suspend(stuck)) {
            waiting = atOnce(
                    batches,
                    batch -> postBatch(
                            300,
                            i -> "\"exchange\": \"%s\", \"routingKey\": \"stuck\", \"messageId\": \"%d-%d\""
                                    .formatted(healthy.exchange(), batch, i)));
            gateway.awaitMetric("confirmgate_pending_messages", 300 * batches);

            assertConfirmed(healthy, "routingKey=healthy");
            assertThat(waiting).noneMatch(CompletableFuture::isDone);
        }
        assertThat(replies(waiting)).map(HttpReply::summary).containsOnly(CONFIRMED);
        assertThat(broker.drainIds(stuck))
                .hasSize(300 * batches)
                .filteredOn(id -> id.startsWith("0-"))
                .isEqualTo(IntStream.range(0, 300).mapToObj(i -> "0-" + i).toList());
    }

    @ParameterizedTest(name = "in one batch: {0}")
    @ValueSource(booleans = {true, false})
    void threeHundredStuckQueuesLeaveChannelsForExchangesOldAndNew(boolean inOneBatch) {
        Route old = warm(gateway.start(), broker, broker.route());
        List<String> queues = Stream.generate(broker::queue).limit(300).toList();
        try (Fault suspended = broker.suspend(queues.toArray(String[]::new))) {
            var unused = inOneBatch
                    ? List.of(postBatch(300, i -> "\"queue\": \"" + queues.get(i) + "\""))
                    : atOnce(300, i -> gateway.postAsync(Gateway.queuePath(queues.get(i)), ""));
            eventually().until(() -> gateway.metric("confirmgate_pending_messages") >= 200);

            assertConfirmed(old, "");
            assertConfirmed(broker.route(), "");
            assertThat(gateway.metric("confirmgate_channels_open")).isLessThan(100);
        }
        broker.onChannel(channel -> queues.stream()
                .map(queue -> Tools.unchecked(() -> channel.queueDelete(queue)))
                .toList());
    }

    @Test
    void missingExchangesAreNotProbedForEveryMessageAndNeverTakeAHealthyOnesChannel() {
        Route healthy = warm(gateway.start(), broker, broker.route());
        String typo = Broker.uniqueName("typo") + "-";

        for (int round = 0; round < 2; round++) {
            var refused = atOnce(600, i -> gateway.postAsync(Gateway.exchangePath(typo + i % 60), ""));
            assertConfirmed(healthy, "");
            assertThat(replies(refused)).map(HttpReply::status).containsOnly(404);
        }

        assertThat(broker.log().lines().filter(line -> line.contains("no exchange '" + typo)))
                .hasSizeLessThan(600);
    }

    @Test
    void theFirstMessageAfterAnExchangeIsDeclaredIsNeverToldThatItIsMissing() {
        gateway.start();
        var late = new Route(Broker.uniqueName("late"), broker.queue());
        assertThat(gateway.post(late.path(), "").status()).isEqualTo(404);
        broker.onChannel(channel -> channel.exchangeDeclare(late.exchange(), "fanout"));
        broker.bind(late.exchange(), late.queue(), "");

        assertConfirmed(late, "");
    }

    @Test
    void afterTheFirstRefusalOfARoutingKeyForbiddenKeysAre403AndTheRest202() {
        Route route = broker.route();
        String user = Broker.uniqueName("topics");
        broker.user(user, "secret", ".*");
        broker.ctl("set_topic_permissions", user, route.exchange(), "^allowed", ".*");
        gateway.env("CONFIRMGATE_BROKER_USERNAME", user)
                .env("CONFIRMGATE_BROKER_PASSWORD", "secret")
                .start();
        assertConfirmed(route, "routingKey=allowed");
        assertThat(gateway.post(route.path("routingKey=denied"), "").status()).isEqualTo(403);

        // Keys that come again and keys that never do.
        IntFunction<String> key = i -> (i % 10 == 0 ? "denied." : "allowed.") + (i < 100 ? i % 30 : i);
        var replies = replies(atOnce(200, i -> gateway.postAsync(route.path("routingKey=" + key.apply(i)), "")));
        HttpReply batch = postBatch(
                        200,
                        i -> "\"exchange\": \"%s\", \"routingKey\": \"%s\"".formatted(route.exchange(), key.apply(i)))
                .join();

        List<Integer> expected =
                IntStream.range(0, 200).mapToObj(i -> i % 10 == 0 ? 403 : 202).toList();
        assertThat(replies).map(HttpReply::status).isEqualTo(expected);
        assertThat(batch.json().get("results"))
                .map(result -> result.get("status").asInt())
                .isEqualTo(expected);
        assertThat(broker.drainIds(route.queue())).hasSize(360).containsAll(idsOf(replies, 202));
    }

    @Test
    void whileConfirmsAreOnTheirWayEachBatchFillsAChannelAndASingleStillGoesOut() {
        try (FaultProxy proxy = FaultProxy.to(broker)) {
            gateway.env("CONFIRMGATE_BROKER_URI", proxy.amqpUri()).start();
            Route route = warm(gateway, broker, broker.route());
            IntFunction<CompletableFuture<HttpReply>> batch = key -> postBatch(
                    1000, i -> "\"exchange\": \"%s\", \"routingKey\": \"%d\"".formatted(route.exchange(), key));
            // Channels cannot be opened while replies are held, so stuck queues make the gateway open them first.
            String[] others = Stream.generate(broker::queue).limit(8).toArray(String[]::new);
            List<CompletableFuture<HttpReply>> waiting;
            try (Fault suspended = broker.suspend(others)) {
                waiting = atOnce(others.length, i -> gateway.postAsync(Gateway.queuePath(others[i]), ""));
                eventually().until(() -> gateway.metric("confirmgate_channels_open") > others.length);
            }
            replies(waiting);

            try (Fault held = proxy.holdReplies()) {
                waiting = new ArrayList<>(atOnce(6, batch));
                eventually().until(() -> broker.depth(route.queue()) == 6 * 190);
                waiting.add(gateway.postAsync(route.path(), ""));
                eventually().until(() -> broker.depth(route.queue()) == 6 * 190 + 1);
            }
            assertThat(replies(waiting)).map(HttpReply::summary).containsOnly(CONFIRMED);
            assertThat(broker.drain(route.queue())).hasSize(6001);
            gateway.close();
        }
    }

    private CompletableFuture<HttpReply> postBatch(int items, IntFunction<String> fields) {
        String lines = IntStream.range(0, items)
                .mapToObj(i -> "{" + fields.apply(i) + ", \"text\": \"\"}\n")
                .collect(Collectors.joining());
        return gateway.postAsync("/v1/batches", lines, "Content-Type", "application/x-ndjson");
    }

    private void assertConfirmed(Route route, String query) {
        var replies = replies(atOnce(20, i -> gateway.postAsync(route.path(query), "")));
        assertThat(replies).map(HttpReply::summary).containsOnly(CONFIRMED);
        assertThat(broker.drainIds(route.queue())).containsExactlyInAnyOrderElementsOf(idsOf(replies, 202));
    }
}

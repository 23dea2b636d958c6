package io.confirmgate.floods;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.OVERLOADED;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Slow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No caller can bring the gateway down, or keep it from a quiet caller, with the heap of k8s/ on a node of any size. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Slow
class FloodsIT {
    private static final String KEY = "Bearer a-key-for-this-test";
    private static final String DROPPED = "confirmgate_connections_dropped_total";

    private final Broker broker = Broker.shared();
    private final Route quiet = broker.route();
    private final Route kept = broker.route();
    private final Route sink = new Route(broker.exchange("fanout"), broker.queue("classic", Map.of("x-max-length", 1)));
    private final Gateway gateway = Gateway.on(broker)
            .jvm(
                    "-Xmx256m",
                    "-XX:ActiveProcessorCount=16",
                    "-XX:+ExitOnOutOfMemoryError",
                    "-XX:MaxDirectMemorySize=128m")
            .client(
                    "flood",
                    "a-key-for-this-test",
                    Stream.of(quiet, kept, sink)
                            .map(route -> "exchange:" + route.exchange() + ":#")
                            .collect(Collectors.joining(",")));
    private Floods floods;

    @BeforeAll
    void start() {
        broker.bind(sink.exchange(), sink.queue(), "");
        gateway.start();
    }

    @BeforeEach
    void prepare() {
        floods = new Floods(gateway, KEY);
    }

    @AfterEach
    void theGatewayIsUpAndLetsGoOfEverything() {
        floods.close();
        Requests.awaitNothingPending(gateway);
        eventually()
                .untilAsserted(() -> assertThat(gateway.metric("confirmgate_connections_bytes"))
                        .isLessThan(100_000));
        assertThat(gateway.log()).doesNotContain("OutOfMemoryError", "OutOfDirectMemoryError", " ERROR ", "LEAK");
    }

    @AfterAll
    void stop() {
        gateway.close();
    }

    @Test
    void pipelinedPostsAreConfirmedInOrderOneAtATime() {
        double dropped = gateway.metric(DROPPED);

        List<HttpReply> large = floods.pipeline(sink, 3000, 100_000, true);
        List<HttpReply> small = floods.pipeline(kept, 500, 2, true);

        assertThat(large).map(HttpReply::summary).containsOnly(CONFIRMED);
        assertThat(broker.drainIds(kept.queue()))
                .isEqualTo(Requests.idsOf(small, 202))
                .isEqualTo(IntStream.range(0, 500).mapToObj(String::valueOf).toList());
        assertThat(gateway.metric(DROPPED)).isEqualTo(dropped);
    }

    @Test
    void pipelinedPostsWithNoValidKeyAreEachRefused() {
        assertThat(floods.pipeline(kept, 5000, 100_000, false))
                .map(HttpReply::status)
                .containsOnly(401);
        assertThat(broker.depth(kept.queue())).isZero();
    }

    @Test
    void aHundredThousandPostsAtOnceOnOneHttp2ConnectionAreAllConfirmed() {
        assertThat(floods.multiplex(kept, 100_000)).isEqualTo(Map.of(202, 100_000L));
        assertThat(broker.drain(kept.queue())).hasSize(100_000);
    }

    @Test
    void someHeaderHeavyBatchesGetThroughAndTheRestAreNotSent() {
        List<HttpReply> replies = floods.headerHeavyBatches(kept, 8);

        assertThat(replies).map(HttpReply::summary).contains(CONFIRMED).isSubsetOf(CONFIRMED, OVERLOADED);
        long stored =
                broker.onChannel(channel -> channel.queuePurge(kept.queue()).getMessageCount());
        assertThat(stored).isEqualTo(1000L * Requests.idsOf(replies, 202).size());
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 80})
    void pausedUploadsLeaveRoomForSmallMessages(int uploads) {
        floods.pausedUploads(uploads);
        eventually().until(() -> gateway.metric("confirmgate_pending_bytes") >= (Math.min(uploads, 24) << 20));

        assertQuietCallerIsServedUntil(() -> true);
    }

    @Test
    void manyHttp2ConnectionsThatHeedNoLimitAreClosed() {
        double dropped = gateway.metric(DROPPED);

        floods.streamsAndReadNothing(25, 1000, sink);
        floods.streamsAndReadNothing(5, 50_000, sink);

        assertQuietCallerIsServedUntil(() -> gateway.metric(DROPPED) >= dropped + 80);
    }

    @Test
    void unfinishedHeadsAreCountedBeforeAnyKeyIsSeen() {
        double dropped = gateway.metric(DROPPED);

        floods.unfinishedHeads(500);

        assertQuietCallerIsServedUntil(() -> gateway.metric(DROPPED) >= dropped + 450);
    }

    @Test
    void aMixOfEveryLoadLeavesAQuietCallersMessagesConfirmed() {
        floods.pausedUploads(8);
        floods.unfinishedHeads(200);
        floods.pipelineAndReadNothing(10);
        floods.pingsAndReadNothing(10);
        floods.streamsAndReadNothing(10, 1000, sink);
        floods.silentConnections(500);
        var loads = CompletableFuture.allOf(
                floods.start(() -> floods.pipeline(sink, 500, 100_000, true)),
                floods.start(() -> floods.pipeline(sink, 2000, 100_000, false)),
                floods.start(() -> floods.multiplex(sink, 20_000)),
                floods.start(() -> floods.headerHeavyBatches(sink, 8)),
                floods.start(() -> floods.largestBatches(sink, 16)));

        assertQuietCallerIsServedUntil(loads::isDone);
    }

    /** At least 29 two-byte messages, of which each must be confirmed and stored. */
    private void assertQuietCallerIsServedUntil(BooleanSupplier done) {
        var replies = new ArrayList<HttpReply>();
        eventually()
                .atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> {
                    replies.add(gateway.post(quiet.path(), "hi", "Authorization", KEY));
                    return replies.size() >= 29 && done.getAsBoolean();
                });
        assertThat(broker.drainIds(quiet.queue())).isEqualTo(Requests.idsOf(replies, 202));
        assertThat(replies).map(HttpReply::summary).containsOnly(CONFIRMED);
    }
}

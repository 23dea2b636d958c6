package io.confirmgate.rabbitmq;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.UNAVAILABLE;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.idsOf;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static io.confirmgate.testing.Tools.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Slow;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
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

/** A broker of this class's own, with few channels, large messages and an HTTP service that decides on permissions. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Slow
class BrokerLimitsIT {
    private static final int CHANNEL_MAX = 16;
    private static final String LOST = "Lost the connection";

    private final AtomicInteger backendStatus = new AtomicInteger(200);
    private final HttpServer backend = startBackend();
    private final Broker broker = Broker.stopped(
                    "channel_max = " + CHANNEL_MAX,
                    "max_message_size = " + (128 << 20),
                    "auth_backends.1 = internal",
                    "auth_backends.2 = http",
                    backendPath("user"),
                    backendPath("vhost"),
                    backendPath("resource"),
                    backendPath("topic"))
            .withPlugin("rabbitmq_auth_backend_http");
    private Gateway gateway;

    @BeforeAll
    void start() {
        broker.restart();
    }

    @BeforeEach
    void prepare() {
        gateway = Gateway.on(broker);
    }

    @AfterEach
    void stopGateway() {
        gateway.close();
    }

    @AfterAll
    void stop() {
        broker.close();
        backend.stop(0);
    }

    @Test
    void givingUpAChannelOfAFullPoolCostsOnlyThatChannelsMessages() {
        gateway.set("confirmgate.publish.timeout", "3s")
                .set("confirmgate.publish.give-up-after", "3s")
                .start();
        List<Route> routes = routes(2 * CHANNEL_MAX);
        Route stuck = broker.route();
        var confirmed = new ArrayList<HttpReply>();
        try (Fault suspended = broker.suspend(stuck.queue())) {
            var lost = gateway.postAsync(stuck.path(), "");
            eventually().pollInterval(Duration.ofMillis(1)).until(() -> {
                confirmed.addAll(postToAll(routes));
                return gateway.log().contains("Giving up a channel");
            });
            confirmed.addAll(postToAll(routes));

            assertThat(lost.join().status()).isEqualTo(504);
        }
        assertStored(routes, confirmed);
        assertThat(gateway.log()).doesNotContain(LOST);
    }

    @Test
    void aStuckQueueWithNoOtherTrafficDoesNotCostTheConnection() {
        gateway.set("confirmgate.publish.timeout", "2s")
                .set("confirmgate.publish.give-up-after", "2s")
                .start();
        Route stuck = broker.route();
        try (Fault suspended = broker.suspend(stuck.queue())) {
            assertThat(gateway.post(stuck.path(), "").status()).isEqualTo(504);
            Requests.awaitNothingPending(gateway);
        }
        Requests.awaitConfirmed(gateway, stuck);
        assertThat(gateway.log()).contains("Giving up a channel").doesNotContain(LOST);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 4})
    void oneCallerNeedsNoMoreChannelsForEightExchangesThanForOne(int userLimit) {
        asUserWithChannels(userLimit).start();
        List<Route> routes = routes(8);

        var replies = IntStream.range(0, 48)
                .mapToObj(i -> gateway.post(routes.get(i % 8).path(), ""))
                .toList();

        assertStored(routes, replies);
        assertThat(gateway.log()).doesNotContain(LOST);
    }

    @Test
    void aLimitThatIsNotAnnouncedIsLearnedFromItsRefusal() {
        asUserWithChannels(4).start();
        List<Route> routes = routes(20);
        eventually()
                .until(() -> !postToAll(routes).isEmpty() && gateway.log().contains("confirmgate.broker.max-channels"));
        eventually().until(() -> postToAll(routes).stream().allMatch(reply -> reply.status() == 202));
        routes.forEach(route -> broker.drain(route.queue()));
        String logged = gateway.log();

        var replies = Stream.generate(() -> postToAll(routes))
                .limit(10)
                .flatMap(List::stream)
                .toList();

        assertStored(routes, replies);
        assertThat(gateway.log().substring(logged.length())).doesNotContain(LOST);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aLimitThatIsSetByHandIsNeverPassed(int channels) {
        asUserWithChannels(channels)
                .set("confirmgate.broker.max-channels", channels)
                .start();
        List<Route> routes = routes(20);

        var replies = Stream.generate(() -> postToAll(routes))
                .limit(10)
                .flatMap(List::stream)
                .toList();

        assertStored(routes, replies);
        assertThat(gateway.log()).doesNotContain(LOST);
    }

    @Test
    void aPermissionThatTheBrokerCannotCheckIsNotSentRatherThanForbidden() {
        gateway.env("CONFIRMGATE_BROKER_USERNAME", "known-to-the-backend").start();
        Route route = broker.route();
        backendStatus.set(500);
        try {
            Requests.assertProblem(gateway.post(route.path("messageId=m"), ""), UNAVAILABLE);
        } finally {
            backendStatus.set(200);
        }

        assertThat(gateway.post(route.path("messageId=m"), "").summary()).isEqualTo(CONFIRMED);
        assertThat(broker.drainIds(route.queue())).containsExactly("m");
    }

    @Test
    void aBodyOf64MibComesBackAsUnroutable() {
        gateway.jvm("-Xmx1g")
                .set("confirmgate.publish.max-message-size", "100M")
                .set("confirmgate.queue.max-bytes", "200M")
                .start();

        HttpReply reply = gateway.post(Gateway.queuePath("no-such-queue"), new byte[64 << 20]);

        assertThat(reply.summary()).isEqualTo("422 unroutable");
        assertThat(gateway.log()).doesNotContain(LOST);
    }

    private Gateway asUserWithChannels(int channels) {
        String user = Broker.uniqueName("limited");
        broker.user(user, "secret", ".*");
        broker.management()
                .body(Map.of("value", channels))
                .put("/api/user-limits/" + user + "/max-channels")
                .then()
                .statusCode(204);
        return gateway.env("CONFIRMGATE_BROKER_USERNAME", user).env("CONFIRMGATE_BROKER_PASSWORD", "secret");
    }

    private List<Route> routes(int count) {
        return Stream.generate(broker::route).limit(count).toList();
    }

    private List<HttpReply> postToAll(List<Route> routes) {
        return replies(atOnce(
                3 * routes.size(),
                i -> gateway.postAsync(routes.get(i % routes.size()).path(), "")));
    }

    private void assertStored(List<Route> routes, List<HttpReply> replies) {
        assertThat(replies).map(HttpReply::summary).containsOnly(CONFIRMED);
        assertThat(routes.stream()
                        .flatMap(route -> broker.drainIds(route.queue()).stream())
                        .sorted()
                        .toList())
                .isEqualTo(idsOf(replies, 202).stream().sorted().toList());
    }

    private HttpServer startBackend() {
        HttpServer server =
                unchecked(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(backendStatus.get(), 0);
                exchange.getResponseBody().write("allow".getBytes(UTF_8));
            }
        });
        server.start();
        return server;
    }

    private String backendPath(String name) {
        return "auth_http." + name + "_path = http://" + LOOPBACK + ":"
                + backend.getAddress().getPort() + "/" + name;
    }
}

package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.exchangePath;
import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.idsOf;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The verdicts that a healthy broker gives. */
class VerdictsIT {
    private static final Map<String, Object> ROOM_FOR_ONE = Map.of("x-max-length", 1, "x-overflow", "reject-publish");

    private final Broker broker = Broker.shared();
    private final Gateway gateway = Gateway.shared();

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum", "stream"})
    void aMessageThatAQueueAcceptsIsConfirmed(String queueType) {
        Route route = broker.route(queueType, "order.#");

        gateway.api()
                .queryParam("routingKey", "order.created")
                .header("Idempotency-Key", "first")
                .contentType("application/json")
                .body("{\"orderId\": \"ORD-1\"}")
                .post(route.path())
                .then()
                .statusCode(202)
                .contentType("application/json")
                .header("Confirmgate-Outcome", "confirmed")
                .header("Message-Id", "first")
                .body("$", equalTo(Map.of("outcome", "confirmed", "messageId", "first", "duplicate", false)));
        gateway.api()
                .queryParam("messageId", "second")
                .post(queuePath(route.queue()))
                .then()
                .statusCode(202);

        assertThat(broker.drainIds(route.queue())).containsExactly("first", "second");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum", "stream"})
    void aMessageIsUnroutableUntilAQueueIsBound(String queueType) {
        Route route = broker.route(queueType, "other");
        String target = route.path("routingKey=order.created&messageId=m");

        HttpReply returned = gateway.post(target, "body");
        assertProblem(returned, "422 unroutable");
        assertThat(List.of("messageId", "exchange", "routingKey", "replyCode", "replyText"))
                .map(returned::field)
                .containsExactly("m", route.exchange(), "order.created", "312", "NO_ROUTE");

        broker.bind(route.exchange(), route.queue(), "order.#");
        assertThat(gateway.post(target, "body").summary()).isEqualTo(CONFIRMED);
        assertThat(broker.drainIds(route.queue())).containsExactly("m");
    }

    @Test
    void aMissingQueueIsUnroutable() {
        assertProblem(gateway.post(queuePath("no-such-queue"), "body"), "422 unroutable");
    }

    @Test
    void aFullClassicQueueNacksRatherThanTimingOut() {
        String queue = broker.queue("classic", ROOM_FOR_ONE);

        assertThat(gateway.post(queuePath(queue) + "?messageId=fits", "").summary())
                .isEqualTo(CONFIRMED);
        assertProblem(gateway.post(queuePath(queue) + "?messageId=spills", ""), "502 nacked");
        assertThat(broker.drainIds(queue)).containsExactly("fits");
    }

    @Test
    void aFullQuorumQueueNacksAfterOvershootingALittle() {
        String queue = broker.queue("quorum", ROOM_FOR_ONE);
        var replies = new ArrayList<HttpReply>();

        eventually().until(() -> {
            replies.add(0, gateway.post(queuePath(queue), ""));
            return replies.get(0).status() != 202;
        });

        assertProblem(replies.get(0), "502 nacked");
        assertThat(broker.drainIds(queue)).containsExactlyInAnyOrderElementsOf(idsOf(replies, 202));
    }

    @Test
    void aNackCarriesTheIdBecauseOtherQueuesMayHoldTheMessage() {
        Route healthy = broker.route();
        String full = broker.queue("classic", ROOM_FOR_ONE);
        broker.bind(healthy.exchange(), full, "#");
        gateway.post(queuePath(full) + "?messageId=filler", "");

        HttpReply reply = gateway.post(healthy.path(), "body");

        assertProblem(reply, "502 nacked");
        assertThat(broker.drainIds(healthy.queue())).containsExactly(reply.field("messageId"));
        assertThat(broker.drainIds(full)).containsExactly("filler");
    }

    @Test
    void aMissingExchangeIsNotFoundUntilItIsDeclared() {
        var route = new Route(Broker.uniqueName("late"), broker.queue());
        assertProblem(gateway.post(route.path("messageId=m"), ""), "404 exchange-not-found");

        broker.onChannel(channel -> channel.exchangeDeclare(route.exchange(), "fanout"));
        broker.bind(route.exchange(), route.queue(), "");

        eventually().until(() -> gateway.post(route.path("messageId=m"), "").summary(), CONFIRMED::equals);
        assertThat(broker.drainIds(route.queue())).containsExactly("m");
    }

    @Test
    void anExchangeThatTheBrokerRefusesIsForbidden() {
        var internal = new Route(Broker.uniqueName("internal"), broker.queue());
        broker.onChannel(channel -> channel.exchangeDeclare(internal.exchange(), "fanout", true, false, true, null));
        broker.bind(internal.exchange(), internal.queue(), "");

        assertProblem(gateway.post(internal.path(), ""), "403 forbidden");
        assertThat(broker.drain(internal.queue())).isEmpty();
    }

    @Test
    void reachingAQueueThroughAnAlternateExchangeIsConfirmed() {
        Route alternate = broker.route();
        String exchange = Broker.uniqueName("unbound");
        Map<String, Object> arguments = Map.of("alternate-exchange", alternate.exchange());
        broker.onChannel(channel -> channel.exchangeDeclare(exchange, "direct", true, false, arguments));

        assertThat(gateway.post(exchangePath(exchange) + "?messageId=m", "").summary())
                .isEqualTo(CONFIRMED);
        assertThat(broker.drainIds(alternate.queue())).containsExactly("m");
    }

    @Test
    void concurrentMessagesWithOneIdEachGetTheirOwnVerdict() {
        Route route = broker.route("classic", "bound.*");
        List<String> keys = IntStream.range(0, 100)
                .mapToObj(i -> (i % 2 == 0 ? "bound." : "unbound.") + i)
                .toList();

        var replies =
                replies(atOnce(100, i -> gateway.postAsync(route.path("messageId=m&routingKey=" + keys.get(i)), "")));

        assertThat(replies)
                .map(HttpReply::status)
                .isEqualTo(keys.stream()
                        .map(key -> key.startsWith("bound") ? 202 : 422)
                        .toList());
        assertThat(broker.drain(route.queue()))
                .map(delivery -> delivery.getEnvelope().getRoutingKey())
                .hasSize(50)
                .doesNotHaveDuplicates()
                .allMatch(key -> key.startsWith("bound"));
    }

    @Test
    void concurrentMessagesWithOneIdAndOneRoutingKeyNeverSwapVerdicts() {
        var route = new Route(broker.exchange("headers"), broker.queue());
        broker.onChannel(channel -> channel.queueBind(route.queue(), route.exchange(), "", Map.of("even", "true")));
        String target = route.path("messageId=m&republish=true&header.even=");

        var replies = replies(atOnce(100, i -> gateway.postAsync(target + (i % 2 == 0), "body")));

        for (int i = 0; i < 100; i++) {
            assertThat(replies.get(i).status()).isIn(i % 2 == 0 ? 202 : 422, 504);
        }
        assertThat(broker.drain(route.queue()))
                .hasSizeBetween(idsOf(replies, 202).size(), 50)
                .isNotEmpty();
    }

    @Test
    void aMissingExchangeDoesNotFailTheOthers() {
        Route route = broker.route();

        var replies =
                replies(atOnce(200, i -> gateway.postAsync(i % 2 == 0 ? route.path() : exchangePath("typo"), "")));

        assertThat(replies)
                .map(HttpReply::status)
                .isEqualTo(IntStream.range(0, 200)
                        .mapToObj(i -> i % 2 == 0 ? 202 : 404)
                        .toList());
        assertThat(broker.drainIds(route.queue())).containsExactlyInAnyOrderElementsOf(idsOf(replies, 202));
    }

    @Test
    void moreExchangesThanChannelsAreAllServed() {
        String queue = broker.queue();
        List<String> exchanges =
                IntStream.range(0, 300).mapToObj(i -> Broker.uniqueName("many")).toList();
        broker.onChannel(channel -> {
            for (String exchange : exchanges) {
                channel.exchangeDeclare(exchange, "fanout", false, true, null);
                channel.queueBind(queue, exchange, "");
            }
            return null;
        });

        var replies = replies(atOnce(300, i -> gateway.postAsync(exchangePath(exchanges.get(i)), "")));

        assertThat(replies).map(HttpReply::summary).containsOnly(CONFIRMED);
        assertThat(gateway.metric("confirmgate_channels_open")).isBetween(1.0, 256.0);
        assertThat(broker.drainIds(queue)).containsExactlyInAnyOrderElementsOf(idsOf(replies, 202));
    }

    @Test
    void anUnknownPathAndAWrongMethodAreProblemsToo() {
        assertProblem(gateway.post("/v1/exchanges", ""), "404 invalid");
        assertProblem(gateway.send(gateway.request(exchangePath("any")).GET()).join(), "405 invalid");
    }
}

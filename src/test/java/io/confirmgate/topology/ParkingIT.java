package io.confirmgate.topology;

import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Delivery;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ParkingIT {
    private static final Broker BROKER = Broker.shared();
    private static final String PARK = Broker.uniqueName("park");
    private static Gateway gateway;

    private final Route route = BROKER.route("classic", "bound");

    @BeforeAll
    static void start() {
        gateway = Gateway.on(BROKER)
                .set("confirmgate.unroutable.park-exchange", PARK)
                .start();
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @AfterEach
    void removeTheParkExchange() {
        BROKER.onChannel(channel -> channel.exchangeDelete(PARK));
        gateway.awaitMetric("confirmgate_pending_messages", 0);
    }

    @Test
    void aReturnedMessageIsCopiedWithItsIdAndOriginAndStays422() {
        String parked = parkingQueue(Map.of());
        double before = gateway.metric("confirmgate_parked_total", "result=parked");

        HttpReply reply = gateway.post(
                route.path("routingKey=typo&messageId=m-1&ttlMs=1&persistent=false&header.tenant=a"), "event");

        assertThat(reply.summary()).isEqualTo("422 unroutable");
        assertThat(reply.field("parked")).isEqualTo("true");
        List<Delivery> copies = BROKER.drain(parked);
        assertThat(copies).extracting(copy -> new String(copy.getBody(), UTF_8)).containsExactly("event");
        AMQP.BasicProperties properties = copies.get(0).getProperties();
        assertThat(properties.getMessageId()).isEqualTo("m-1");
        assertThat(properties.getExpiration()).isNull();
        assertThat(properties.getDeliveryMode()).isEqualTo(2);
        assertThat(Instant.parse(properties
                        .getHeaders()
                        .remove("x-confirmgate-parked-at")
                        .toString()))
                .isBeforeOrEqualTo(Instant.now());
        assertThat(properties.getHeaders().entrySet())
                .extracting(Object::toString)
                .containsExactlyInAnyOrder(
                        "tenant=a",
                        Stamps.DEDUP_ID + "="
                                + Stamps.of(
                                                null,
                                                new MessageBuilder()
                                                        .exchange(route.exchange())
                                                        .routingKey("typo")
                                                        .id("m-1")
                                                        .envelope())
                                        .dedupId(),
                        "x-confirmgate-exchange=" + route.exchange(),
                        "x-confirmgate-routing-key=typo",
                        "x-confirmgate-reply-code=312",
                        "x-confirmgate-reply-text=NO_ROUTE",
                        "x-confirmgate-ttl-ms=1");
        assertThat(gateway.metric("confirmgate_parked_total", "result=parked")).isEqualTo(before + 1);
    }

    @Test
    void aMissingParkExchangeGivesParkedFalseAndHarmsNothingElse() {
        double before = gateway.metric("confirmgate_parked_total", "result=failed");
        List<CompletableFuture<HttpReply>> replies = IntStream.range(0, 100)
                .mapToObj(i -> gateway.postAsync(route.path("routingKey=" + (i % 2 == 0 ? "bound" : "typo")), "event"))
                .toList();

        for (int i = 0; i < replies.size(); i++) {
            HttpReply reply = replies.get(i).join();
            assertThat(reply.summary() + reply.field("parked"))
                    .isEqualTo(i % 2 == 0 ? "202 confirmed" : "422 unroutablefalse");
        }
        assertThat(BROKER.drain(route.queue())).hasSize(50);
        assertThat(gateway.metric("confirmgate_parked_total", "result=failed")).isEqualTo(before + 50);
        assertThat(gateway.management()
                        .get("/q/health/ready")
                        .jsonPath()
                        .getInt("checks.find { it.name == 'confirmgate' }.data.failedCopies"))
                .isEqualTo((int) before + 50);
        String cause = "not parked in '" + PARK + "' (unroutable.park-exchange): the broker has no such exchange";
        assertThat(gateway.post(route.path("routingKey=typo"), "event").field("detail"))
                .contains(cause);
        assertThat(gateway.management().get("/q/health/ready").asString()).contains(cause);
        // The lines for this outcome are rationed.
        eventually()
                .until(() ->
                        gateway.post(route.path("routingKey=typo"), "event").status() == 422
                                && gateway.log().contains(cause));
    }

    @Test
    void aCopyThatIsItselfReturnedOrNackedIsNotParkedAndGoesNoFurther() {
        BROKER.onChannel(channel -> channel.exchangeDeclare(PARK, "fanout"));
        double before = gateway.metric("confirmgate_confirm_seconds_count");
        assertThat(gateway.post(route.path("routingKey=typo"), "event").field("parked"))
                .isEqualTo("false");
        assertThat(gateway.post(Gateway.exchangePath(PARK), "event").field("parked"))
                .isEqualTo("false");
        assertThat(gateway.metric("confirmgate_confirm_seconds_count")).isEqualTo(before + 3);

        String full = parkingQueue(Map.of("x-max-length", 0L, "x-overflow", "reject-publish"));
        HttpReply reply = gateway.post(route.path("routingKey=typo"), "event");
        assertThat(reply.summary()).isEqualTo("422 unroutable");
        assertThat(reply.field("parked")).isEqualTo("false");
        assertThat(reply.field("detail")).contains("refused the copy");
        assertThat(BROKER.depth(full)).isZero();
    }

    private static String parkingQueue(Map<String, Object> arguments) {
        BROKER.onChannel(channel -> channel.exchangeDeclare(PARK, "fanout"));
        String queue = BROKER.queue("classic", arguments);
        BROKER.bind(PARK, queue, "");
        return queue;
    }
}

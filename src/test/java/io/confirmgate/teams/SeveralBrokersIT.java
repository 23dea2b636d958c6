package io.confirmgate.teams;

import static io.confirmgate.testing.Gateway.exchangePath;
import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.UNAVAILABLE;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SeveralBrokersIT {
    private final Broker broker = Broker.shared();
    private final String vhost = Broker.uniqueName("eu");
    private final String queue = broker.queue();
    private final FaultProxy wayToEu = FaultProxy.to(broker);
    private final FaultProxy wayToDefault = FaultProxy.to(broker);
    private final Gateway gateway = Gateway.on(wayToDefault)
            .set("confirmgate.compat.enabled", true)
            .set("confirmgate.brokers.eu-west.uri", wayToEu.amqpUri() + "/" + vhost)
            .client("eu-shop", "eu-key", "queue:" + queue + ",exchange:amq.direct:#")
            .set("confirmgate.clients.eu-shop.broker", "eu-west");

    @BeforeEach
    void createTheVhost() {
        broker.createVhost(vhost);
        broker.management()
                .body(Map.of("durable", true))
                .put("/api/queues/" + vhost + "/" + queue)
                .then()
                .statusCode(201);
    }

    @AfterEach
    void stop() {
        gateway.close();
        wayToEu.close();
        wayToDefault.close();
        broker.management().delete("/api/vhosts/" + vhost);
    }

    @Test
    void aClientsBrokerDecidesItsVhostItsParkingAndItsLabels() {
        gateway.client("shop", "key", "queue:" + queue + ",exchange:amq.direct:#")
                .set("confirmgate.brokers.eu-west.unroutable.park-exchange", "amq.fanout")
                .start()
                .awaitMetric("confirmgate_broker_connected", 2);
        String call = """
                {"properties": {}, "routing_key": "%s", "payload": "", "payload_encoding": "string"}""".formatted(queue);

        assertThat(post(queuePath(queue) + "?messageId=1", "key", "").summary()).isEqualTo(CONFIRMED);
        assertThat(post(queuePath(queue) + "?messageId=1", "eu-key", "").summary())
                .isEqualTo(CONFIRMED);
        assertThat(post("/api/exchanges/" + vhost + "/amq.default/publish", "eu-key", call)
                        .status())
                .isEqualTo(200);
        assertThat(post("/api/exchanges/%2F/amq.default/publish", "eu-key", call)
                        .status())
                .isEqualTo(404);
        assertThat(post("/api/exchanges/" + vhost + "/amq.default/publish", "key", call)
                        .status())
                .isEqualTo(404);
        assertThat(post(exchangePath("amq.direct"), "eu-key", "").field("parked"))
                .isEqualTo("false");
        assertThat(post(exchangePath("amq.direct"), "key", "").field("parked")).isEmpty();

        assertThat(broker.drain(queue)).hasSize(1);
        assertThat(broker.management()
                        .body(Map.of("count", 9, "ackmode", "ack_requeue_false", "encoding", "auto"))
                        .post("/api/queues/" + vhost + "/" + queue + "/get")
                        .jsonPath()
                        .getList("$"))
                .hasSize(2);
        assertThat(gateway.metric("confirmgate_messages_total", "broker=eu-west", "outcome=confirmed"))
                .isEqualTo(2);
        assertThat(gateway.metric("confirmgate_messages_total", "broker=default", "outcome=confirmed"))
                .isEqualTo(1);
    }

    @Test
    void aBrokerThatIsStuckFullOrDownDoesNotTouchTheOther() {
        gateway.client("shop", "key", "queue:" + queue)
                .set("confirmgate.queue.max-messages", 100)
                .start()
                .awaitMetric("confirmgate_broker_connected", 2);
        String batch = ("{\"queue\": \"" + queue + "\", \"text\": \"\"}\n").repeat(25);
        String[] asShop = {"Authorization", "Bearer key", "Content-Type", "application/x-ndjson"};

        try (Fault stuck = wayToEu.holdReplies()) {
            var flood = atOnce(150, i -> gateway.postAsync(queuePath(queue), "", "Authorization", "Bearer eu-key"));
            eventually()
                    .until(() ->
                            flood.stream().filter(CompletableFuture::isDone).count()
                                            + gateway.metric("confirmgate_pending_messages")
                                    == 150);
            assertThat(gateway.post("/v1/batches", batch, asShop).summary()).isEqualTo(CONFIRMED);
        }
        try (Fault down = wayToEu.outage()) {
            gateway.awaitMetric("confirmgate_broker_connected", 0, "broker=eu-west");
            assertThat(post(queuePath(queue), "eu-key", "").summary()).isEqualTo(UNAVAILABLE);
            assertThat(gateway.post("/v1/batches", batch, asShop).summary()).isEqualTo(CONFIRMED);
            assertThat(gateway.management()
                            .get("/q/health/ready")
                            .then()
                            .statusCode(200)
                            .extract()
                            .jsonPath()
                            .getMap("checks.find { it.name == 'confirmgate' }.data"))
                    .containsEntry("brokerConnected", true)
                    .containsEntry("eu-west.brokerConnected", false);
            try (Fault alsoDown = wayToDefault.outage()) {
                eventually().until(() -> gateway.probe("ready") == 503);
            }
        }
        assertThat(broker.drain(queue)).hasSize(50);
    }

    @Test
    void theDefaultBrokerIsNotDialledWhenNoClientCanReachIt() {
        gateway.start();

        assertThat(post(queuePath(queue), "eu-key", "").summary()).isEqualTo(CONFIRMED);
        assertThat(wayToDefault.connections()).isZero();
        assertThat(gateway.metrics()).doesNotContain("broker=\"default\"");
    }

    private HttpReply post(String path, String key, String body) {
        return gateway.post(path, body, "Authorization", "Bearer " + key);
    }
}

package io.confirmgate.topology;

import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeclareIT {
    private static final String REPAIRS = "confirmgate_topology_repairs_total";

    private final Broker broker = Broker.shared();
    private final Blueprint file = new Blueprint();
    private final String orders = file.exchange("topic");
    private final String inventory = file.subscriber(orders, "order.#");
    private final String notifications = file.subscriber(orders, "order.created");
    private final String path = Gateway.exchangePath(orders) + "?routingKey=order.created";

    @ParameterizedTest(name = "with the management API: {0}")
    @ValueSource(booleans = {true, false})
    void whatIsMissingIsCreatedBeforeReadinessAndAgainUnderLoadWhileConflictsAreOnlyReported(boolean management) {
        String differing =
                file.queue(broker.queue("classic", Map.of("x-max-length", 5L)), Map.of("x-max-length", 1000));
        file.exchange(Broker.uniqueName("odd"), "x-no-such-type", Map.of());
        String alternate = file.exchange("fanout");
        String strays = file.subscriber(alternate, "");
        String lenient = file.exchange(Broker.uniqueName("lenient"), "direct", Map.of("alternate-exchange", alternate));
        file.exchange(Broker.uniqueName("careless"), "direct", Map.of("alternate-exchange", "nowhere"));
        Gateway configured = file.gateway(Gateway.on(broker));
        if (management) {
            configured.set("confirmgate.topology.management-uri", broker.managementUri());
        }
        try (Gateway gateway = configured.start()) {
            assertThat(gateway.post(path, "first").status()).isEqualTo(202);
            assertThat(broker.drain(inventory)).hasSize(1);
            assertThat(broker.drain(notifications)).hasSize(1);
            gateway.awaitMetric("confirmgate_topology_conflicts", 2);
            gateway.awaitMetric("confirmgate_alternate_dead_ends", 1);
            assertThat(gateway.log()).contains(differing, "x-no-such-type").doesNotContain("Lost the connection");
            // Four exchanges and three queues. Only the management API shows that the three bindings were missing.
            assertThat(gateway.metric(REPAIRS)).isEqualTo(management ? 10 : 7);

            broker.onChannel(channel -> channel.queueUnbind(notifications, orders, "order.created"));
            eventually().until(() -> gateway.post(path, "load").status() == 202 && broker.depth(notifications) > 0);
            broker.onChannel(channel -> channel.queueDelete(inventory));
            eventually()
                    .until(() -> broker.management()
                                    .get("/api/queues/%2F/" + inventory)
                                    .statusCode()
                            == 200);
            eventually().until(() -> gateway.post(path, "load").status() == 202 && broker.depth(inventory) > 0);
            // Without it, a queue that goes in the middle of a check is declared again uncounted.
            if (management) {
                gateway.awaitMetric(REPAIRS, 13);
            }

            assertThat(gateway.post(Gateway.exchangePath(lenient), "stray").status())
                    .isEqualTo(202);
            gateway.awaitMetric("confirmgate_alternate_queue_messages", 1, "queue=" + strays);
            assertThat(broker.management()
                            .get("/api/queues/%2F/" + differing)
                            .jsonPath()
                            .getInt("arguments.x-max-length"))
                    .isEqualTo(5);
            assertThat(broker.management()
                            .get("/api/exchanges/%2F/" + orders + "/bindings/source")
                            .jsonPath()
                            .getList("$"))
                    .hasSize(2);
        }
    }

    @Test
    void afterAReconnectNothingIsPublishedUntilTheTopologyIsBack() {
        try (FaultProxy proxy = FaultProxy.to(broker);
                Gateway gateway = file.gateway(Gateway.on(proxy))
                        .set("confirmgate.topology.check-interval", "1h")
                        .start()) {
            try (Fault outage = proxy.outage()) {
                gateway.awaitMetric("confirmgate_broker_connected", 0);
                broker.onChannel(channel -> channel.queueDelete(notifications));
                assertThat(gateway.post(path, "event").summary()).isEqualTo("503 not-sent broker-unavailable");
            }
            for (int tries = 0; gateway.post(path, "event").status() != 202; tries++) {
                assertThat(tries).isLessThan(100_000);
            }
            assertThat(broker.drain(notifications)).hasSize(1);
            assertThat(broker.drain(inventory)).hasSize(1);
        }
    }

    @Test
    void theBrokersOwnExportRebuildsItsVhost() throws IOException {
        String vhost = Broker.uniqueName("shop");
        broker.createVhost(vhost);
        broker.management()
                .body(Map.of("type", "headers"))
                .put("/api/exchanges/" + vhost + "/events")
                .then()
                .statusCode(201);
        for (String type : new String[] {"classic", "quorum", "stream"}) {
            broker.management()
                    .body(Map.of(
                            "durable",
                            true,
                            "arguments",
                            Map.of("x-queue-type", type, "x-max-length-bytes", 5_000_000)))
                    .put("/api/queues/" + vhost + "/" + type)
                    .then()
                    .statusCode(201);
            broker.management()
                    .body(Map.of("arguments", Map.of("version", 2)))
                    .post("/api/bindings/" + vhost + "/e/events/q/" + type)
                    .then()
                    .statusCode(201);
        }
        Path export = Files.writeString(
                Tools.scratch("export").resolve("all.json"),
                broker.management().get("/api/definitions").asString());
        Definitions exported = DefinitionsFile.read(export, vhost).listed();
        assertThat(exported.bindings()).hasSize(3);
        broker.management().delete("/api/vhosts/" + vhost).then().statusCode(204);
        broker.createVhost(vhost);

        try (Gateway gateway = Gateway.on("amqp://127.0.0.1:" + broker.port() + "/" + vhost)
                .set("confirmgate.topology.file", export)
                .start()) {
            assertThat(gateway.metric("confirmgate_topology_conflicts")).isZero();
            Files.writeString(
                    export, broker.management().get("/api/definitions/" + vhost).asString());
            Definitions rebuilt = DefinitionsFile.read(export, vhost).listed();
            assertThat(rebuilt.exchanges()).isEqualTo(exported.exchanges());
            assertThat(rebuilt.queues()).containsExactlyInAnyOrderElementsOf(exported.queues());
            assertThat(rebuilt.bindings()).containsExactlyInAnyOrderElementsOf(exported.bindings());
        } finally {
            broker.management().delete("/api/vhosts/" + vhost);
        }
    }
}

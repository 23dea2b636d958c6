package io.confirmgate.topology;

import static io.confirmgate.testing.Gateway.exchangePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Slow;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that the broker itself wrote while clients were using it. */
@Slow
class ExportsIT {
    private final Broker broker = Broker.shared();
    private final String vhost = Broker.uniqueName("shop");
    private final List<Connection> connections = new ArrayList<>();

    @AfterEach
    void removeTheVhost() {
        connections.forEach(Connection::abort);
        broker.management().delete("/api/vhosts/" + vhost);
    }

    @ParameterizedTest
    @CsvSource({
        "/api/definitions, verify",
        "/api/definitions/VHOST, declare",
        "rabbitmqctl, verify",
        "rabbitmqctl, redeclare"
    })
    void whatClientsLeftBehindBlocksNothingAndIsNotCreatedAgain(String exporter, String mode) throws Exception {
        broker.createVhost(vhost);
        Channel client = connect();
        client.exchangeDeclare("orders", "topic", true);
        client.queueDeclare("billing", true, false, false, Map.of());
        client.queueBind("billing", "orders", "#");
        client.queueBind(client.queueDeclare().getQueue(), "orders", "#");
        client.queueBind(
                client.queueDeclare("own", false, true, false, Map.of()).getQueue(), "orders", "#");
        String serverNamed =
                client.queueDeclare("", true, false, false, Map.of()).getQueue();
        client.queueBind(serverNamed, "orders", "#");
        // As MassTransit gives each process an endpoint.
        client.exchangeDeclare("bus", "fanout", false, true, Map.of());
        client.exchangeBind("bus", "orders", "#");
        client.queueBind(
                client.queueDeclare("bus", false, false, true, Map.of()).getQueue(), "bus", "");
        client.basicConsume("bus", true, (tag, message) -> {}, tag -> {});
        Path file = export(exporter);
        client.queueDelete(serverNamed);
        client.getConnection().close();
        eventually().until(() -> names("queues").equals(List.of("billing")));

        try (Gateway gateway = start(file, mode)) {
            assertThat(gateway.post(exchangePath("orders") + "?routingKey=a", "")
                            .summary())
                    .isEqualTo(CONFIRMED);
            assertNothingIsAmiss(gateway);
            assertThat(gateway.log()).containsOnlyOnce("Topology:").contains("skipping", serverNamed, "exchange 'bus'");
        }
        assertThat(connect().messageCount("billing")).isEqualTo(1);
        assertThat(names("queues")).containsExactly("billing");
        assertThat(names("exchanges")).doesNotContain("bus");
    }

    @ParameterizedTest
    @ValueSource(strings = {"written", "exported"})
    void argumentsOfEveryTypeAreCreatedOnceAndThenSeen(String origin) throws Exception {
        broker.createVhost(vhost);
        String values = """
                {"none": null, "yes": true, "small": 1, "large": 9007199254740993, "whole": 2.0, "part": 0.1, "huge": 1e300,
                 "text": "é", "empty": "", "list": [], "table": {}, "nested": [1, null, "a", [], {"b": {"c": null}}]}""";
        Path file = Files.writeString(Tools.scratch("written").resolve("all.json"), """
                {"exchanges": [{"name": "h", "type": "headers", "arguments": VALUES}],
                 "queues": [{"name": "q", "arguments": VALUES}],
                 "bindings": [{"source": "h", "destination": "q", "destination_type": "queue", "routing_key": "", "arguments": VALUES}]}""".replace("VALUES", values));
        if (origin.equals("exported")) {
            var amqpOnly = new HashMap<String, Object>(Map.of(
                    "time",
                    Date.from(Instant.EPOCH),
                    "bytes",
                    new byte[] {-1, 0},
                    "decimal",
                    new BigDecimal("1.5"),
                    "float",
                    0.1f,
                    "short",
                    (short) 1));
            amqpOnly.put("none", null);
            Channel client = connect();
            client.exchangeDeclare("h", "headers", true, false, amqpOnly);
            client.queueDeclare("q", true, false, false, amqpOnly);
            client.queueBind("q", "h", "", amqpOnly);
            file = export("rabbitmqctl");
        }

        try (Gateway gateway = start(file, "declare")) {
            assertNothingIsAmiss(gateway);
            assertThat(gateway.metric("confirmgate_topology_repairs_total"))
                    .isEqualTo(origin.equals("written") ? 3 : 0);
            assertThat(gateway.post(exchangePath("h"), "").status()).isEqualTo(422);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"policy in the file", "policy on the broker"})
    void anAlternateExchangeThatAPolicySetsIsSeen(String place) throws Exception {
        broker.createVhost(vhost);
        Channel client = connect();
        client.exchangeDeclare("orders", "direct", true);
        client.exchangeDeclare("unrouted", "fanout", true);
        client.queueDeclare("strays", true, false, false, Map.of());
        client.queueBind("strays", "unrouted", "");
        Path without = export("/api/definitions");
        policy("all", ".*", 1, "unrouted");
        policy("outranked", "^ord", 0, "nowhere");
        boolean inFile = place.endsWith("file");

        try (Gateway gateway = start(inFile ? export("/api/definitions") : without, inFile ? "redeclare" : "verify")) {
            assertThat(gateway.post(exchangePath("orders"), "").summary()).isEqualTo(CONFIRMED);
            gateway.awaitMetric("confirmgate_alternate_queue_messages", 1, "exchange=orders", "queue=strays");
            assertNothingIsAmiss(gateway);
            if (!inFile) {
                client.queueUnbind("strays", "unrouted", "");
                gateway.awaitMetric("confirmgate_alternate_dead_ends", 1);
                assertThat(gateway.post(exchangePath("orders"), "").summary())
                        .isEqualTo("503 not-sent topology-incomplete");
            }
        }
    }

    private void policy(String name, String pattern, int priority, String alternate) {
        broker.management()
                .body(Map.of(
                        "pattern",
                        pattern,
                        "priority",
                        priority,
                        "apply-to",
                        "exchanges",
                        "definition",
                        Map.of("alternate-exchange", alternate)))
                .put("/api/policies/" + vhost + "/" + name)
                .then()
                .statusCode(201);
    }

    private static void assertNothingIsAmiss(Gateway gateway) {
        String checked = "confirmgate_topology_last_success_timestamp_seconds";
        double before = gateway.metric(checked);
        eventually().until(() -> gateway.metric(checked) > before);
        assertThat(Stream.of("topology_missing", "topology_conflicts", "alternate_dead_ends")
                        .map(name -> gateway.metric("confirmgate_" + name)))
                .as(gateway.log())
                .containsOnly(0.0);
    }

    private Gateway start(Path file, String mode) {
        Gateway gateway = Gateway.on(broker.uri() + "/" + vhost)
                .set("confirmgate.topology.file", file)
                .set("confirmgate.topology.check-interval", "100ms");
        if (!mode.equals("redeclare")) {
            gateway.set("confirmgate.topology.mode", mode)
                    .set("confirmgate.topology.management-uri", broker.managementUri());
        }
        return gateway.start();
    }

    private Path export(String exporter) throws IOException {
        Path file = Tools.scratch("export").resolve("definitions.json");
        if (exporter.equals("rabbitmqctl")) {
            broker.ctl("export_definitions", file.toString());
            return file;
        }
        return Files.write(
                file, broker.management().get(exporter.replace("VHOST", vhost)).asByteArray());
    }

    private List<String> names(String kind) {
        return broker.management()
                .get("/api/" + kind + "/" + vhost + "?disable_stats=true")
                .jsonPath()
                .getList("name");
    }

    private Channel connect() throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(broker.uri() + "/" + vhost);
        factory.setAutomaticRecoveryEnabled(false);
        Connection connection = factory.newConnection();
        connections.add(connection);
        return connection.createChannel();
    }
}

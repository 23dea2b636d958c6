package io.confirmgate.schemas;

import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Bytes;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.MountedSecret;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import io.confirmgate.webhooks.Hmac;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SchemasIT {
    private static final Broker BROKER = Broker.shared();
    private static final Route ROUTE = BROKER.route();
    private static final MountedSecret FILES = new MountedSecret();
    private static final String JSON = "application/json";
    private static final String EVENT =
            "{\"specversion\": \"1.0\", \"id\": \"%s\", \"source\": \"/\", \"type\": \"order.a\", \"data\": %s}";

    private static Gateway gateway;

    @BeforeAll
    static void start() {
        FILES.put(
                "order.json",
                        "{\"required\": [\"orderId\"], \"properties\": {\"orderId\": {\"$ref\": \"id.json\"}, \"note\": {\"$ref\": \"note.json\"}}}",
                "id.json", "{\"type\": \"string\"}",
                "note.json", "{\"type\": \"string\"}",
                "safe.json", """
                        {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {
                         "slow": {"pattern": "^(.*a){25}$"}, "long": {"pattern": "^(a|bc)*$"}, "host": {"format": "idn-hostname"}}}""",
                "schemas.properties",
                        """
                        confirmgate.schemas.order.file=%1$s
                        confirmgate.schemas.order.applies-to=exchange:%3$s:order.#, queue:%4$s
                        confirmgate.schemas.safe.file=%2$s
                        confirmgate.schemas.safe.applies-to=exchange:%3$s:order.*
                        confirmgate.schemas.elsewhere.file=%1$s
                        confirmgate.schemas.elsewhere.applies-to=exchange:%3$s:#
                        confirmgate.schemas.elsewhere.broker=other
                        """.formatted(
                                FILES.path("order.json"), FILES.path("safe.json"), ROUTE.exchange(), ROUTE.queue()));
        String grants = "exchange:" + ROUTE.exchange() + ":#,queue:" + ROUTE.queue();
        gateway = Gateway.on(BROKER)
                .set("quarkus.config.locations", FILES.path("schemas.properties"))
                .set("confirmgate.reload.interval", "100ms")
                .set("confirmgate.publish.timeout", "4s")
                .set("confirmgate.compat.enabled", true)
                .set("confirmgate.brokers.other.uri", BROKER.uri())
                .set("confirmgate.webhooks.order.scheme", "github")
                .set("confirmgate.webhooks.order.secret", "s")
                .set("confirmgate.webhooks.order.exchange", ROUTE.exchange())
                .client("shop", "shop", grants)
                .client("slow", "slow", grants)
                .start();
        gateway.awaitMetric("confirmgate_broker_connected", 2);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void noEndpointOrFormatGetsAnInvalidBodyPastAndAValidOneTravelsUntouched() {
        String valid = "{ \"orderId\": \"é\", \"amount\": 199.00 }";
        double before = gateway.metric("confirmgate_schema_refusals_total", "schema=order");

        List<HttpReply> refused = sendInEveryWay("{\"orderId\": 1}");

        assertThat(refused).allSatisfy(reply -> {
            assertThat(reply.status()).as(reply.body()).isEqualTo(400);
            assertThat(reply.field("schema")).isEqualTo("order");
            assertThat(reply.json().at("/errors/0/pointer").asText()).isEqualTo("/orderId");
            assertThat(reply.json().at("/errors/0/detail").asText()).isEqualTo("integer found, string expected");
        });
        assertThat(sendInEveryWay("{\"orderId\": 1, \"orderId\": \"a\"}"))
                .map(HttpReply::status)
                .containsOnly(400);
        assertThat(BROKER.drain(ROUTE.queue())).isEmpty();
        assertThat(gateway.metric("confirmgate_schema_refusals_total", "schema=order"))
                .isEqualTo(before + 2 * refused.size());

        assertThat(sendInEveryWay(valid))
                .map(reply -> reply.header("Confirmgate-Outcome"))
                .containsOnly("confirmed");
        assertThat(BROKER.drain(ROUTE.queue()))
                .hasSameSizeAs(refused)
                .allSatisfy(
                        message -> assertThat(message.getBody()).asString(UTF_8).contains(valid));
    }

    @Test
    void everySchemaThatAppliesMustPassAndNoOtherIsAsked() {
        assertThat(post(ROUTE.path("routingKey=order.a"), "[]", JSON).field("schema"))
                .isEqualTo("safe");
        assertThat(post(ROUTE.path("routingKey=order.a"), "{\"orderId\": \"a\", \"host\": \"-é\"}", JSON)
                        .field("schema"))
                .isEqualTo("safe");
        assertThat(post(ROUTE.path("routingKey=order.a"), "{\"orderId\": \"a\", \"host\": \"é.example\"}", JSON)
                        .status())
                .isEqualTo(202);
        assertThat(post(ROUTE.path("routingKey=order.a.b"), "[]", JSON).status())
                .isEqualTo(202);
        assertThat(post(ROUTE.path("routingKey=invoice"), "not JSON", JSON).status())
                .isEqualTo(202);
        assertThat(BROKER.drain(ROUTE.queue())).hasSize(3);
    }

    @Test
    void theLastItemOfALargeBatchRefusesAllOfIt() {
        String events = ("{\"orderId\": \"" + "x".repeat(1000) + "\"}\n").repeat(999) + "{}";

        HttpReply reply = post("/v1/queues/" + ROUTE.queue() + "/batches", events, "application/x-ndjson");

        assertProblem(reply, "400 invalid");
        assertThat(reply.field("item") + " " + reply.field("schema")).isEqualTo("999 order");
        assertThat(BROKER.drain(ROUTE.queue())).isEmpty();
    }

    @Test
    void endlessChecksEndAtTheDeadlineAndHoldUpNoOtherClient() {
        String target = ROUTE.path("routingKey=order.a");
        String endless = "{\"orderId\": \"a\", \"slow\": \"" + "a".repeat(100) + "!\"}";
        var slow = Requests.atOnce(8, n -> gateway.postAsync(target, endless, "Authorization", "Bearer slow"));
        gateway.awaitMetric("confirmgate_pending_messages", 8);

        assertThat(post(target, "{\"orderId\": \"a\", \"long\": \"" + "abc".repeat(12_000) + "\"}", JSON)
                        .summary())
                .isEqualTo("202 confirmed");

        assertThat(slow).noneMatch(CompletableFuture::isDone);
        assertThat(Requests.replies(slow)).allSatisfy(reply -> {
            assertProblem(reply, Requests.OVERLOADED);
            assertThat(reply.field("detail")).contains("schema");
        });
        awaitNothingPending(gateway);
        assertThat(BROKER.drain(ROUTE.queue())).hasSize(1);
    }

    @Test
    void bodiesWhoseCallersHaveLeftDoNotStayInLine() throws IOException {
        String endless = "{\"orderId\": \"a\", \"slow\": \"" + "a".repeat(100) + "!\"}";
        byte[] large = Bytes.gzip(("{\"orderId\": \"" + "x".repeat(1_000_000) + "\"}\n").repeat(9));
        gateway.set("confirmgate.publish.timeout", "10m").jvm("-Xmx160m").start();
        try {
            var unused = gateway.postAsync(ROUTE.path("routingKey=order.a"), endless, "Authorization", "Bearer slow");
            gateway.awaitMetric("confirmgate_pending_messages", 1);
            for (int i = 0; i < 25; i++) {
                try (var caller = new RawConnection(gateway)) {
                    caller.beginPost(
                            "/v1/queues/" + ROUTE.queue() + "/batches",
                            large.length,
                            "Authorization: Bearer slow",
                            "Content-Type: application/x-ndjson",
                            "Content-Encoding: gzip");
                    caller.send(large);
                    eventually().until(() -> gateway.metric("confirmgate_pending_bytes") > 9_000_000);
                }
                gateway.awaitMetric("confirmgate_pending_messages", 1);
            }
            assertThat(gateway.isAlive()).isTrue();
        } finally {
            gateway.set("confirmgate.publish.timeout", "4s").start();
        }
    }

    @Test
    void aReferencedFileIsReloadedAndABadOneLeavesTheLastGoodInForce() {
        Supplier<Integer> status =
                () -> post(Gateway.queuePath(ROUTE.queue()), "{\"orderId\": \"a\", \"note\": 1}", JSON)
                        .status();
        assertThat(status.get()).isEqualTo(400);

        FILES.put("note.json", "{\"type\": \"numbr\"}");
        gateway.awaitMetric("confirmgate_settings_valid", 0);
        assertThat(status.get()).isEqualTo(400);
        eventually().untilAsserted(() -> assertThat(gateway.log()).contains("note.json is not a valid schema: #/type"));

        FILES.put("note.json", "{\"type\": \"number\"}");
        eventually().until(() -> status.get() == 202);
        assertThat(BROKER.drain(ROUTE.queue())).hasSize(1);
    }

    private static List<HttpReply> sendInEveryWay(String body) {
        String quoted = new com.fasterxml.jackson.databind.node.TextNode(body).toString();
        String base64 = Base64.getEncoder().encodeToString(body.getBytes(UTF_8));
        String item = "[{\"exchange\": \"" + ROUTE.exchange() + "\", \"routingKey\": \"order.a\", %s}]";
        String call =
                "{\"properties\": {}, \"routing_key\": \"%s\", \"payload\": \"%s\", \"payload_encoding\": \"base64\"}";
        String events = "/v1/exchanges/" + ROUTE.exchange() + "/batches?routingKey=order.a";
        return List.of(
                post(ROUTE.path("routingKey=order.a"), body, JSON),
                post(ROUTE.path("routingKey=order&republish=1"), body, "application/octet-stream"),
                post(Gateway.queuePath(ROUTE.queue()), body, "text/plain"),
                post(Gateway.exchangePath("amq.default") + "?routingKey=" + ROUTE.queue(), body, JSON),
                post(
                        ROUTE.path(),
                        body,
                        JSON,
                        "ce-specversion",
                        "1.0",
                        "ce-id",
                        "1",
                        "ce-source",
                        "/",
                        "ce-type",
                        "order.a"),
                post(ROUTE.path(), EVENT.formatted(2, body), "application/cloudevents+json"),
                post(ROUTE.path(), "[" + EVENT.formatted(3, body) + "]", "application/cloudevents-batch+json"),
                post("/v1/batches", item.formatted("\"json\": " + body), JSON),
                post("/v1/batches", item.formatted("\"text\": " + quoted), JSON),
                post("/v1/batches", item.formatted("\"base64\": \"" + base64 + "\""), JSON),
                post(
                        "/v1/batches",
                        item.formatted("\"contentType\": \"application/cloudevents+json\", \"json\": "
                                + EVENT.formatted(4, body)),
                        JSON),
                post(events, body, "application/x-ndjson"),
                gateway.post(
                        events,
                        Bytes.gzip("[" + body + "]"),
                        "Content-Type",
                        JSON,
                        "Content-Encoding",
                        "gzip",
                        "Authorization",
                        "Bearer shop"),
                post("/api/exchanges/%2F/" + ROUTE.exchange() + "/publish", call.formatted("order.a", base64), JSON),
                post("/api/exchanges/%2F/amq.default/publish", call.formatted(ROUTE.queue(), base64), JSON),
                gateway.post("/v1/webhooks/order", body, Hmac.github("s", "5", "a", body)));
    }

    private static HttpReply post(String target, String body, String type, String... more) {
        return gateway.post(
                target,
                body,
                Stream.concat(Stream.of("Authorization", "Bearer shop", "Content-Type", type), Stream.of(more))
                        .toArray(String[]::new));
    }
}

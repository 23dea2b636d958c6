package io.confirmgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Provokes every outcome on every operation, and holds the answers to the document that the gateway serves. */
class OpenApiIT {
    private static final String KEY = "a-key-for-this-test";
    private static final Broker BROKER = Broker.shared();
    private static final Route ROUTED = BROKER.route();
    private static final Route UNBOUND = new Route(BROKER.exchange("topic"), "no-such-queue");
    private static final Route MISSING = new Route("no-such-exchange", "no-such-queue");
    private static final Route FULL = new Route(
            BROKER.exchange("fanout"),
            BROKER.queue("classic", Map.of("x-max-length", 0, "x-overflow", "reject-publish")));

    private static FaultProxy proxy;
    private static Gateway gateway;
    private static ApiDescription api;

    private final Map<Operation, Set<String>> statusesSeen = new EnumMap<>(Operation.class);

    private enum Operation {
        EXCHANGE("/v1/exchanges/{exchange}/messages"),
        QUEUE("/v1/queues/{queue}/messages"),
        BATCH("/v1/batches"),
        EXCHANGE_EVENTS("/v1/exchanges/{exchange}/batches"),
        QUEUE_EVENTS("/v1/queues/{queue}/batches"),
        COMPATIBLE("/api/exchanges/{vhost}/{exchange}/publish");

        final String path;

        Operation(String path) {
            this.path = path;
        }

        String target(Route route) {
            return path.replace("{vhost}", "%2F")
                    .replace("{exchange}", route.exchange())
                    .replace("{queue}", route.queue());
        }
    }

    @BeforeAll
    static void start() throws Exception {
        BROKER.bind(FULL.exchange(), FULL.queue(), "");
        proxy = FaultProxy.to(BROKER);
        String grants = Stream.of(ROUTED, UNBOUND, MISSING, FULL)
                .map(route -> "exchange:" + route.exchange() + ":#,queue:" + route.queue())
                .collect(Collectors.joining(","));
        gateway = Gateway.on(proxy)
                .set("confirmgate.publish.timeout", "4s")
                .set("confirmgate.publish.max-message-size", "1K")
                .set("confirmgate.compat.enabled", true)
                .client("shop", KEY, grants)
                .client("slow", "slow", grants)
                .set("confirmgate.clients.slow.rate-limit", "1/h")
                .set("confirmgate.clients.slow.burst", Operation.values().length)
                .start();
        api = new ApiDescription(new ObjectMapper()
                .readTree(gateway.management().get("/q/openapi?format=json").asString()));
    }

    @AfterAll
    static void stop() {
        gateway.close();
        proxy.close();
    }

    @Test
    void everyDocumentedResponseIsGivenAndMatchesItsDescription() {
        assertThat(send(ROUTED, "a", "hello", KEY)).containsOnly("confirmed");
        assertThat(send(ROUTED, "a", "hello", KEY)).containsOnly("confirmed");
        assertThat(send(ROUTED, "a", "changed", KEY))
                .containsExactly("conflict", "conflict", "conflict", "conflict", "conflict", "confirmed");
        assertThat(send(UNBOUND, "b", "hello", KEY)).containsOnly("unroutable");
        assertThat(send(FULL, "c", "hello", KEY)).containsOnly("nacked");
        assertThat(send(MISSING, "d", "hello", KEY))
                .containsExactly(
                        "exchange-not-found",
                        "unroutable",
                        "exchange-not-found",
                        "exchange-not-found",
                        "unroutable",
                        "exchange-not-found");
        assertThat(send(new Route("other", "other"), "e", "hello", KEY)).containsOnly("forbidden");
        assertThat(send(ROUTED, "f", "hello", "wrong")).containsOnly("unauthenticated");
        assertThat(send(ROUTED, "g".repeat(256), "hello", KEY)).containsOnly("invalid");
        assertThat(send(ROUTED, "h", "x".repeat(1025), KEY)).containsOnly("too-large");
        assertThat(send(ROUTED, "k", "hello", "slow")).containsOnly("confirmed");
        assertThat(send(ROUTED, "l", "hello", "slow")).containsOnly("rate-limited");
        try (Fault held = proxy.holdReplies()) {
            assertThat(send(ROUTED, "i", "hello", KEY)).containsOnly("unknown");
        }
        try (Fault outage = proxy.outage()) {
            gateway.awaitMetric("confirmgate_broker_connected", 0);
            assertThat(send(ROUTED, "j", "hello", KEY)).containsOnly("not-sent");
        }

        for (Operation operation : EnumSet.complementOf(EnumSet.of(Operation.COMPATIBLE))) {
            assertThat(api.responses(operation.path).fieldNames())
                    .toIterable()
                    .containsExactlyInAnyOrderElementsOf(statusesSeen.get(operation));
        }
    }

    @Test
    void answersThatOnlyBatchesGetMatchTheirDescriptions() {
        HttpReply refused = postDescribed(Operation.BATCH, "application/json", """
                [{"queue": "%s", "text": "hello"}, {"text": "no destination"}]""".formatted(ROUTED.queue()));
        assertThat(refused.summary()).isEqualTo("400 invalid");
        assertThat(refused.field("item")).isEqualTo("1");

        HttpReply lines = postDescribed(Operation.QUEUE_EVENTS, "application/x-ndjson", "{}\n[]\n");
        assertThat(lines.json().get("results")).hasSize(2);
        assertThat(postDescribed(Operation.QUEUE_EVENTS, "application/json", "[]")
                        .summary())
                .isEqualTo("400 invalid");

        HttpReply empty = postDescribed(Operation.EXCHANGE, "application/cloudevents-batch+json", "[]");
        assertThat(empty.summary()).isEqualTo("202 confirmed");
        assertThat(empty.json().get("results")).isEmpty();
    }

    @Test
    void anAnswerWithAFieldTooManyOrTooFewIsNotDescribed() {
        JsonNode unroutable = api.document().at("/components/responses/Unroutable/content/application~1problem+json");
        JsonNode schema = unroutable.required("schema");

        ObjectNode batch = unroutable.at("/examples/batch/value").deepCopy();
        batch.withObject("/results/0").put("surprise", 1);
        assertThat(api.violations(schema, batch)).singleElement().asString().contains("surprise");

        ObjectNode message = unroutable.at("/examples/message/value").deepCopy();
        message.remove("replyCode");
        assertThat(api.violations(schema, message)).singleElement().asString().contains("replyCode");
    }

    @Test
    void everyOutcomeHasAnExampleThatMatchesItsSchema() {
        var shown = new TreeSet<String>();
        for (JsonNode response : api.document().at("/components/responses")) {
            JsonNode content = response.required("content").iterator().next();
            for (JsonNode example : ApiDescription.examples(content)) {
                assertThat(api.violations(content.get("schema"), example)).isEmpty();
                shown.add(example.get("outcome").asText());
            }
        }
        assertThat(api.document().at("/components/schemas/Outcome/enum"))
                .map(JsonNode::asText)
                .containsExactlyInAnyOrderElementsOf(shown);
    }

    @Test
    void theDocumentIsBrowsableOnTheManagementPortOnly() {
        assertThat(api.document().get("openapi").asText()).startsWith("3.1");
        assertThat(gateway.management().get("/q/swagger-ui/").asString()).contains("/q/openapi");
        assertThat(gateway.api().auth().oauth2(KEY).get("/q/openapi").statusCode())
                .isEqualTo(404);
    }

    /** Sends one message through each operation at once, checks the answers and returns their outcomes. */
    private List<String> send(Route route, String id, String text, String key) {
        var replies = new EnumMap<Operation, CompletableFuture<HttpReply>>(Operation.class);
        for (Operation operation : Operation.values()) {
            replies.put(operation, post(operation, route, id + "-" + operation, text, key));
        }
        var outcomes = new ArrayList<String>();
        replies.forEach((operation, pending) -> {
            HttpReply reply = pending.join();
            api.assertDescribes(operation.path, reply);
            // The document cannot promise this, since a repeat that is turned away unread has no ids to name.
            if (reply.status() == 504 && operation != Operation.COMPATIBLE) {
                assertThat(reply.json().findValuesAsText("messageId")).containsExactly(id + "-" + operation);
            }
            statusesSeen.computeIfAbsent(operation, o -> new TreeSet<>()).add(String.valueOf(reply.status()));
            outcomes.add(reply.header("Confirmgate-Outcome"));
        });
        return outcomes;
    }

    private static HttpReply postDescribed(Operation operation, String contentType, String body) {
        HttpReply reply = gateway.post(
                operation.target(ROUTED), body, "Authorization", "Bearer " + KEY, "Content-Type", contentType);
        api.assertDescribes(operation.path, reply);
        return reply;
    }

    private static CompletableFuture<HttpReply> post(
            Operation operation, Route route, String id, String text, String key) {
        String target = operation.target(route);
        String[] headers = {"Authorization", "Bearer " + key, "Content-Type", "application/json"};
        return switch (operation) {
            case EXCHANGE, QUEUE -> gateway.postAsync(target + "?messageId=" + id, text, headers);
            case BATCH -> gateway.postAsync(target, """
                    {"messages": [{"exchange": "%s", "messageId": "%s", "text": "%s"}]}
                    """.formatted(route.exchange(), id, text), headers);
            case EXCHANGE_EVENTS, QUEUE_EVENTS ->
                gateway.postAsync(target + "?messageIdFrom=/id", """
                    [{"id": "%s", "text": "%s"}]
                    """.formatted(id, text), headers);
            case COMPATIBLE -> gateway.postAsync(target, """
                    {"properties": {"message_id": "%s"}, "routing_key": "", "payload": "%s", "payload_encoding": "string"}
                    """.formatted(id, text), headers);
        };
    }
}

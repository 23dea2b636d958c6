package io.confirmgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.rabbitmq.client.Delivery;
import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.NeedsOutsideTools;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CloudEventsIT {
    private static final String SDK = "cloudevents@10.0.0";
    private static final String STRUCTURED = "application/cloudevents+json";
    private static final String BATCHED = "application/cloudevents-batch+json";
    private static final Broker BROKER = Broker.shared();
    private static final Gateway gateway = Gateway.shared();

    private final Route route = BROKER.route("classic", "order.#");
    private final Map<String, String> event =
            new HashMap<>(Map.of("specversion", "1.0", "id", "e-1", "source", "/shop", "type", "order.created"));

    @ParameterizedTest
    @ValueSource(strings = {"reply", "wait=5, Reply; x"})
    void aSenderThatWouldTakeABodyForAReplyEventGetsAnEmpty202AndStillHearsOfFailures(String prefer) {
        String json = """
            {"specversion": "1.0", "id": "e-1", "source": "/shop", "type": "%s"}""";

        HttpReply confirmed = gateway.post(
                route.path(), json.formatted("order.created"), "Content-Type", STRUCTURED, "Prefer", prefer);
        HttpReply returned =
                gateway.post(route.path(), json.formatted("unbound"), "Content-Type", STRUCTURED, "Prefer", prefer);
        HttpReply other = gateway.post(
                route.path(), json.formatted("order.paid"), "Content-Type", STRUCTURED, "Prefer", "no-reply");

        assertThat(confirmed.status()).isEqualTo(202);
        assertThat(confirmed.body() + confirmed.header("Content-Type")).isEmpty();
        assertThat(confirmed.header("Confirmgate-Outcome")).isEqualTo("confirmed");
        assertThat(returned.summary()).isEqualTo("422 unroutable");
        assertThat(other.summary()).isEqualTo("202 confirmed");
        assertThat(BROKER.drain(route.queue())).hasSize(2);
    }

    @Test
    @NeedsOutsideTools
    void theSdksBinaryEventArrivesWithItsAttributesAsHeaders() {
        sendWithSdk("binary");

        Delivery message = BROKER.drain(route.queue()).get(0);
        assertIdentified(message, "e-1", "order.created");
        assertThat(message.getBody()).asString(UTF_8).isEqualTo("{\"orderId\":\"заказ-1\"}");
        assertThat(message.getProperties().getContentType()).startsWith("application/json");
        assertThat(headers(message))
                .containsOnly(
                        entry("cloudEvents_specversion", "1.0"),
                        entry("cloudEvents_id", "e-1"),
                        entry("cloudEvents_source", "https://shop.example/orders?region=eu+west"),
                        entry("cloudEvents_type", "order.created"),
                        entry("cloudEvents_subject", "ORD-1"),
                        entry("cloudEvents_time", "2030-01-02T03:04:05.678Z"),
                        entry("cloudEvents_tenant", "acme"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"binary", "structured"})
    @NeedsOutsideTools
    void theSdksRepeatIsADuplicateAndItsRestampedEventIsPublished(String mode) {
        List<String> replies = sendWithSdk(mode);

        assertThat(replies)
                .map(reply -> reply.replaceFirst(".*\"duplicate\":(\\w+).*", "$1"))
                .containsExactly("false", "true", "false");
        assertThat(BROKER.drain(route.queue()))
                .hasSize(2)
                .allSatisfy(message -> assertIdentified(message, "e-1", "order.created"));
    }

    @Test
    @NeedsOutsideTools
    void theSdksBatchBecomesOneMessageAnEvent() {
        assertThat(sendWithSdk("batched")).singleElement().asString().contains("confirmed", "e-1", "e-2");

        assertThat(BROKER.drain(route.queue()))
                .satisfiesExactly(
                        first -> assertIdentified(first, "e-1", "order.created"),
                        second -> assertIdentified(second, "e-2", "order.paid"));
    }

    @Test
    void structuredAndBatchedEventsTravelUntouched() {
        String json = """
                { "data": {"id": 9007199254740993, "type": "not this", "p": 1.10},
                  "specversion": "1.0", "id": "ID", "source": "/é", "type": "order.created" }""";
        String alone = json.replace("ID", "e-1");
        String inBatch = json.replace("ID", "e-2");

        gateway.post(route.path(), alone, "Content-Type", STRUCTURED + "; charset=UTF-8");
        gateway.post(route.path(), "[ " + inBatch + " ]", "Content-Type", BATCHED);

        List<Delivery> messages = BROKER.drain(route.queue());
        assertThat(messages).map(m -> new String(m.getBody(), UTF_8)).containsExactly(alone, inBatch);
        assertThat(messages)
                .map(m -> m.getProperties().getContentType())
                .containsExactly(STRUCTURED + "; charset=UTF-8", STRUCTURED);
    }

    @Test
    void aBatchOfEventsAnswersAsABatchDoes() {
        String routable = json();
        event.put("type", "invoice.created");

        HttpReply reply = gateway.post(route.path(), "[" + routable + "," + json() + "]", "Content-Type", BATCHED);

        assertThat(reply.summary()).isEqualTo("422 unroutable");
        assertThat(reply.json().get("results").findValuesAsText("status")).containsExactly("202", "422");
        assertThat(BROKER.drain(route.queue())).hasSize(1);
    }

    @Test
    void anIdThatDisagreesWithTheEventsIsRefused() {
        assertRefused(postBinary(route.path("messageId=other")), "messageId");
    }

    @Test
    void twoSourcesMayUseOneId() {
        postBinary(route.path());
        event.put("source", "/warehouse");
        postBinary(route.path());
        event.put("source", "/shop");

        assertThat(postBinary(route.path()).summary()).isEqualTo("202 duplicate");
        assertThat(BROKER.drainIds(route.queue())).containsExactly("e-1", "e-1");
    }

    @Test
    void aRoutingKeyOrAQueueTakesThePlaceOfTheType() {
        postBinary(route.path("routingKey=order.urgent"));
        postBinary(Gateway.queuePath(route.queue()));

        assertThat(BROKER.drain(route.queue()))
                .allMatch(message -> message.getProperties().getType().equals("order.created"))
                .map(message -> message.getEnvelope().getRoutingKey())
                .containsExactly("order.urgent", route.queue());
    }

    private List<String> sendWithSdk(String mode) {
        Path modules = Tools.libraries("npm", SDK).resolve("node_modules");
        String node = Tools.find("node", "nodejs");
        String script = "src/test/resources/cloudevents/send.cjs";
        return Tools.run("env", "NODE_PATH=" + modules, node, script, gateway.url() + route.path(), mode)
                .lines()
                .filter(line -> line.startsWith("{"))
                .toList();
    }

    private HttpReply postBinary(String target) {
        String[] headers = event.entrySet().stream()
                .flatMap(attribute -> Stream.of("CE-" + attribute.getKey(), attribute.getValue()))
                .toArray(String[]::new);
        return gateway.post(target, "data", headers);
    }

    private String json() {
        return event.entrySet().stream()
                .map(attribute -> "\"%s\": \"%s\"".formatted(attribute.getKey(), attribute.getValue()))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    private void assertRefused(HttpReply reply, String... causes) {
        assertThat(reply.summary()).isEqualTo("400 invalid");
        assertThat(reply.field("detail")).contains(causes);
        assertThat(BROKER.depth(route.queue())).isZero();
    }

    private static void assertIdentified(Delivery message, String id, String type) {
        assertThat(message.getProperties().getMessageId()).isEqualTo(id);
        assertThat(message.getProperties().getType()).isEqualTo(type);
        assertThat(message.getEnvelope().getRoutingKey()).isEqualTo(type);
    }

    private static Map<String, String> headers(Delivery message) {
        return message.getProperties().getHeaders().entrySet().stream()
                .filter(header -> !header.getKey().equals(Stamps.DEDUP_ID))
                .collect(Collectors.toMap(
                        Map.Entry::getKey, header -> header.getValue().toString()));
    }
}

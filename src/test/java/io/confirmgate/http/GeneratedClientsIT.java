package io.confirmgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.LongString;
import com.sun.net.httpserver.HttpServer;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.NeedsOutsideTools;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Generates clients from the document that the gateway serves, and publishes with them.
 *
 * <p>Each language has a driver in src/test/resources/clients, which takes URL KEY CALL EXCHANGE QUEUE. It reads the
 * answer through the generated types and prints a JSON array for it, and then one for each of its results:
 *
 * <pre>
 * a confirmed message  outcome, messageId, duplicate
 * a confirmed batch    outcome
 * a problem            status, outcome, retryable, messageId
 * a result             status, outcome, messageId, duplicate, retryable
 * </pre>
 */
@NeedsOutsideTools
class GeneratedClientsIT {
    private static final String KEY = "a-key-for-this-test";
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Broker BROKER = Broker.shared();
    private static final Map<GeneratedClient, List<String>> DRIVERS = new EnumMap<>(GeneratedClient.class);
    private static final Map<GeneratedClient, Route> GRANTED = new EnumMap<>(GeneratedClient.class);

    // What every driver sends, there written in its own language.
    private static final JsonNode ORDER = parse("""
            {"note": "é <&> \\"☃\\"", "amount": 199.5, "lines": [1, {"gift": true}], "coupon": null, "extras": {}}""");
    private static final List<JsonNode> EVENTS = List.of(parse("""
            {"id": "e-1", "kind": "created", "coupon": null}"""), parse("""
            {"id": 2, "kind": "paid"}"""));
    private static final Map<String, Object> HEADERS =
            Map.of("tenant", "a&b=c +é%", "retries", 3L, "ratio", 0.5, "urgent", true, "tags", List.of("a", 1L));
    private static final byte[] BYTES = {0x00, (byte) 0xff, (byte) 0x80};

    private static Path root;
    private static FaultProxy proxy;
    private static Gateway gateway;
    private static Gateway impatient;

    private final Route route = BROKER.route();

    @BeforeAll
    static void start() throws IOException {
        proxy = FaultProxy.to(BROKER);
        gateway = Gateway.shared();
        var grants = new StringJoiner(",");
        for (GeneratedClient client : GeneratedClient.values()) {
            GRANTED.put(client, BROKER.route());
            grants.add("exchange:" + GRANTED.get(client).exchange() + ":#");
        }
        // This one also asks for a key, so an answer other than 401 shows that a client sends it.
        impatient = Gateway.on(proxy)
                .client("shop", KEY, grants.toString())
                .set("confirmgate.publish.timeout", "1500ms")
                .start();

        root = Tools.scratch("clients");
        byte[] document = gateway.management().get("/q/openapi").asByteArray();
        GeneratedClient.generateAll(Files.write(root.resolve("openapi.yaml"), document), root);
        for (GeneratedClient client : GeneratedClient.values()) {
            DRIVERS.put(client, client.build(root, "driver", client.driverSource()));
        }
    }

    @AfterAll
    static void stop() {
        impatient.close();
        proxy.close();
    }

    @ParameterizedTest
    @EnumSource
    void aMessageArrivesWithItsBodyHeadersAndOptions(GeneratedClient client) {
        assertThat(call(client, "message")).containsExactly("confirmed m-1 false");
        assertThat(call(client, "message")).containsExactly("confirmed m-1 true");

        Delivery message = onlyMessage();
        BasicProperties properties = message.getProperties();
        assertThat(body(message)).isEqualTo(ORDER);
        assertThat(headers(message)).isEqualTo(HEADERS);
        assertThat(message.getEnvelope().getRoutingKey()).isEqualTo("a b+é");
        assertThat(properties.getMessageId()).isEqualTo("m-1");
        assertThat(properties.getContentType()).isEqualTo("application/json");
        assertThat(properties.getPriority()).isZero();
        assertThat(properties.getExpiration()).isEqualTo("315360000000");
        assertThat(properties.getDeliveryMode()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void optionsLeftUnsetAreNotSent(GeneratedClient client) {
        List<String> answer = call(client, "no-options");

        Delivery message = onlyMessage();
        String id = message.getProperties().getMessageId();
        assertThat(answer).containsExactly("confirmed " + id + " false");
        assertThat(body(message)).isEqualTo(ORDER);
        assertHasOnly(message, id, "application/json");
    }

    @ParameterizedTest
    @EnumSource(names = "GO", mode = EnumSource.Mode.EXCLUDE)
    void aBodyThatIsNotJsonArrivesUnchanged(GeneratedClient client) {
        assertThat(call(client, "bytes")).singleElement().asString().startsWith("confirmed");

        Delivery message = onlyMessage();
        assertThat(message.getBody()).isEqualTo(BYTES);
        assertThat(message.getProperties().getContentType()).isEqualTo("image/png");
    }

    /** The manual warns of this. */
    @Test
    void theGoClientEncodesEvenBytesAsJson() {
        assertThat(call(GeneratedClient.GO, "bytes")).singleElement().asString().startsWith("confirmed");

        assertThat(body(onlyMessage())).isEqualTo(parse("\"AP+A\""));
    }

    @ParameterizedTest
    @EnumSource
    void aBatchArrivesAndItsItemsDoNotOverrideRepublish(GeneratedClient client) {
        List<String> confirmed = List.of(
                "confirmed",
                "202 confirmed b-1 false null",
                "202 confirmed b-2 false null",
                "202 confirmed b-3 false null");
        assertThat(call(client, "batch")).isEqualTo(confirmed);

        var messages = new HashMap<String, Delivery>();
        BROKER.drain(
                route.queue(), message -> messages.put(message.getProperties().getMessageId(), message));
        assertThat(messages).containsOnlyKeys("b-1", "b-2", "b-3");
        assertThat(body(messages.get("b-1"))).isEqualTo(ORDER);
        assertThat(headers(messages.get("b-1"))).isEqualTo(HEADERS);
        assertThat(messages.get("b-1").getProperties().getDeliveryMode()).isEqualTo(1);
        assertThat(messages.get("b-2").getBody()).isEqualTo(BYTES);
        assertHasOnly(messages.get("b-2"), "b-2", "image/png");
        assertThat(messages.get("b-3").getBody()).asString(UTF_8).isEqualTo("héllo");
        assertHasOnly(messages.get("b-3"), "b-3", "text/plain; charset=utf-8");

        assertThat(call(client, "batch-again")).isEqualTo(confirmed);
        assertThat(BROKER.drainIds(route.queue())).containsExactlyInAnyOrder("b-1", "b-2", "b-3");
    }

    @ParameterizedTest
    @EnumSource
    void plainEventsArrive(GeneratedClient client) {
        List<String> confirmed = List.of("confirmed", "202 confirmed e-1 false null", "202 confirmed 2 false null");

        assertThat(call(client, "events")).isEqualTo(confirmed);
        List<Delivery> routed = BROKER.drain(route.queue());
        assertThat(routed).map(GeneratedClientsIT::body).isEqualTo(EVENTS);
        assertThat(routed).map(GeneratedClientsIT::headers).containsOnly(HEADERS);
        assertThat(routed).map(message -> message.getEnvelope().getRoutingKey()).containsExactly("created", "paid");

        assertThat(call(client, "queue-events")).isEqualTo(confirmed);
        List<Delivery> direct = BROKER.drain(route.queue());
        assertThat(direct).map(GeneratedClientsIT::body).isEqualTo(EVENTS);
        assertHasOnly(direct.get(0), "e-1", "application/json");
    }

    @ParameterizedTest
    @EnumSource
    void a422IsReadAsAProblem(GeneratedClient client) {
        var unbound = new Route(BROKER.exchange("topic"), route.queue());

        assertThat(call(client, gateway.url(), "message", unbound)).containsExactly("422 unroutable false m-1");
        assertThat(call(client, gateway.url(), "batch", unbound))
                .containsExactly(
                        "422 unroutable false null",
                        "422 unroutable b-1 null false",
                        "202 confirmed b-2 false null",
                        "202 confirmed b-3 false null");
        assertThat(BROKER.drainIds(route.queue())).containsExactly("b-2", "b-3");
    }

    @ParameterizedTest
    @EnumSource
    void a504IsReadAsAProblem(GeneratedClient client) {
        assertThat(callUnconfirmed(client, "message")).containsExactly("504 unknown true m-1");
        assertThat(callUnconfirmed(client, "events"))
                .containsExactly("504 unknown true null", "504 unknown e-1 null true", "504 unknown 2 null true");

        assertThat(BROKER.drainIds(GRANTED.get(client).queue())).containsOnlyOnce("m-1", "e-1", "2");
    }

    @ParameterizedTest
    @EnumSource
    void fieldsThatALaterGatewayAddsAreAccepted(GeneratedClient client) throws IOException {
        assertThat(callAnswered(client, "message", 202, """
                {"outcome": "confirmed", "messageId": "m-1", "duplicate": false, "later": 1}""")).containsExactly("confirmed m-1 false");
        assertThat(callAnswered(client, "batch", 202, """
                {"outcome": "confirmed", "later": 1, "results": [
                  {"status": 202, "outcome": "confirmed", "messageId": "b-1", "duplicate": true, "later": 1}]}""")).containsExactly("confirmed", "202 confirmed b-1 true null");
        assertThat(callAnswered(client, "batch", 400, """
                {"type": "urn:confirmgate:outcome:invalid", "title": "Invalid", "status": 400, "detail": "No.",
                 "outcome": "invalid", "retryable": false, "later": 1,
                 "item": 0, "schema": "order", "errors": [{"pointer": "", "detail": "No.", "later": 1}]}""")).containsExactly("400 invalid false null");
    }

    @ParameterizedTest
    @EnumSource
    void theProgramInTheManualPublishesAndReadsAProblem(GeneratedClient client) throws IOException {
        String source = client.sourceInTheManual();
        assertThat(source).containsOnlyOnce("http://localhost:8080");
        String exchange = BROKER.exchange("topic");
        List<String> program = client.build(
                root,
                "manual",
                source.replace("http://localhost:8080", gateway.url())
                        .replace("orders.events", exchange)
                        .replace("KEY", KEY));

        assertThat(Tools.run(program)).startsWith("unroutable No queue");
        BROKER.bind(exchange, route.queue(), "order.created");
        assertThat(Tools.run(program)).isEqualTo("confirmed ORD-1-created\n");

        Delivery message = onlyMessage();
        assertThat(body(message)).isEqualTo(parse("{\"orderId\": \"ORD-1\"}"));
        assertThat(headers(message)).isEqualTo(Map.of("tenant", "acme"));
    }

    private List<String> call(GeneratedClient client, String call) {
        return call(client, gateway.url(), call, route);
    }

    /** Each line that the driver prints, as its values with spaces between. */
    private static List<String> call(GeneratedClient client, String url, String call, Route to) {
        var command = new ArrayList<>(DRIVERS.get(client));
        command.addAll(List.of(url, KEY, call, to.exchange(), to.queue()));
        return Tools.run(command)
                .lines()
                .map(line -> String.join(
                        " ", parse(line).valueStream().map(JsonNode::asText).toList()))
                .toList();
    }

    private static List<String> callUnconfirmed(GeneratedClient client, String call) {
        Route to = GRANTED.get(client);
        // A channel cannot open while replies are held, and a message that gets none is a 503.
        awaitAConfirm(to);
        List<String> answer;
        try (Fault held = proxy.holdReplies()) {
            answer = call(client, impatient.url(), call, to);
        }
        awaitAConfirm(to);
        return answer;
    }

    private static void awaitAConfirm(Route to) {
        Tools.eventually()
                .until(() -> impatient
                                .post(to.path(), "", "Authorization", "Bearer " + KEY)
                                .status()
                        == 202);
    }

    private List<String> callAnswered(GeneratedClient client, String call, int status, String answer)
            throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().readAllBytes();
                String type = status == 202 ? "application/json" : "application/problem+json";
                exchange.getResponseHeaders().add("Content-Type", type);
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write(answer.getBytes(UTF_8));
            }
        });
        server.start();
        try {
            return call(
                    client,
                    "http://" + Tools.LOOPBACK + ":" + server.getAddress().getPort(),
                    call,
                    route);
        } finally {
            server.stop(0);
        }
    }

    private Delivery onlyMessage() {
        List<Delivery> messages = BROKER.drain(route.queue());
        assertThat(messages).hasSize(1);
        return messages.get(0);
    }

    /** The message is persistent, and has nothing else but its stamps. */
    private static void assertHasOnly(Delivery message, String id, String contentType) {
        assertThat(headers(message)).isEmpty();
        assertThat(message.getProperties().builder().headers(null).build())
                .isEqualTo(new BasicProperties.Builder()
                        .messageId(id)
                        .contentType(contentType)
                        .deliveryMode(2)
                        .build());
    }

    private static Map<String, Object> headers(Delivery message) {
        var headers = new HashMap<String, Object>();
        message.getProperties().getHeaders().forEach((name, value) -> headers.put(name, plain(value)));
        headers.keySet().removeIf(name -> name.startsWith("x-confirmgate-"));
        return headers;
    }

    private static Object plain(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(GeneratedClientsIT::plain).toList();
        }
        return value instanceof LongString ? value.toString() : value;
    }

    private static JsonNode body(Delivery message) {
        return parse(new String(message.getBody(), UTF_8));
    }

    private static JsonNode parse(String json) {
        return Tools.unchecked(() -> JSON.readTree(json));
    }
}

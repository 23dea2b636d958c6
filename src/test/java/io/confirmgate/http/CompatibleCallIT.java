package io.confirmgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Delivery;
import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The gateway's copy of RabbitMQ's publish call, held against the real management plugin. */
class CompatibleCallIT {
    private static final Broker BROKER = Broker.shared();
    private static final Route ROUTE = BROKER.route("classic", "order.#");
    private static final String PATH = "/api/exchanges/%2F/" + ROUTE.exchange() + "/publish";
    /** The gateway's client has the name and password of the broker's user, so that one request suits both. */
    private static final String USER = Broker.uniqueName("shop").replace("-", "");

    private static final String KEY = "a-key-for-this-test";
    private static Gateway gateway;

    @BeforeAll
    static void start() {
        BROKER.user(USER, KEY, ".*");
        gateway = Gateway.on(BROKER)
                .set("confirmgate.compat.enabled", true)
                .client(USER, KEY, "exchange:" + ROUTE.exchange() + ":#,exchange:absent:#,queue:" + ROUTE.queue())
                .start();
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @AfterEach
    void nothingElseWasPublished() {
        assertThat(BROKER.drain(ROUTE.queue())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'properties': {}, 'payload': 'caf\\u00e9 😀\\n', 'payload_encoding': 'string'",
                "'properties': {}, 'payload': '', 'payload_encoding': 'string'",
                "'properties': {}, 'payload': 'AP+A', 'payload_encoding': 'base64'",
                "'properties': {'colour': 'red'}, 'payload': 'x', 'payload_encoding': 'string', 'vhost': '/', 'props': {}",
                """
                'payload': 'x', 'payload_encoding': 'string', 'properties': {
                  'content_type': 'text/csv', 'content_encoding': 'gzip', 'delivery_mode': 1, 'priority': 9,
                  'correlation_id': 'c', 'reply_to': 'r', 'expiration': '60000', 'message_id': 'заказ',
                  'timestamp': 1900000000, 'type': 't', 'app_id': 'a'}""",
                """
                'payload': 'x', 'payload_encoding': 'string', 'properties': {'delivery_mode': 2, 'headers': {
                  'Text': 'é', 'big': 9007199254740993, 'price': 21474836.48, 'yes': true,
                  'list': [1, 'two'], 'table': {'a': {'b': false}}}}"""
            })
    void theConsumerSeesWhatThePluginWouldHaveSent(String fields) {
        assertSameAsPlugin(PATH, "{'routing_key': 'order.é', " + fields + "}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"%2F/amq.default", "%2f/amq%2Edefault", "%2F/"})
    void everySpellingOfTheDefaultExchangeReachesTheQueue(String place) {
        assertSameAsPlugin("/api/exchanges/" + place + "/publish", request(ROUTE.queue(), ""));
    }

    @Test
    void everyGeneratedRequestThatThePluginAcceptsIsAcceptedAndGivesTheSameMessage() {
        Random random = new Random(1);
        int compared = 0;
        for (int i = 0; i < 150; i++) {
            String path = oneOf(random, "/api", "/%61pi", "/./api", "/x/../api") + "/exchanges/"
                    + oneOf(random, "%2F", "%2f") + "/"
                    + ROUTE.exchange() + oneOf(random, "/publish", "/publish/", "/publis%68", "/publish/.")
                    + oneOf(random, "", "?", "?a=1&a=2", "?b=%ff", "?routingKey=other");
            String properties = Stream.of(
                            "'delivery_mode': " + oneOf(random, "0", "1", "2", "3"),
                            "'priority': " + oneOf(random, "0", "9", "255"),
                            "'message_id': " + oneOf(random, "''", "'m'"),
                            "'content_type': " + oneOf(random, "''", "'a/b; c=d'"),
                            "'expiration': " + oneOf(random, "'600000'", "600000"),
                            "'timestamp': " + oneOf(random, "0", "1900000000000"),
                            "'headers': "
                                    + oneOf(random, "{}", "[]", "{'a': {}, 'b': [], 'c': -0.5, 'd': 1e2, 'e': ''}"),
                            "'unknown': " + oneOf(random, "null", "[{}]"))
                    .filter(property -> random.nextInt(3) == 0)
                    .collect(Collectors.joining(", "));
            String payload = oneOf(
                    random,
                    "'string', 'payload': '\\u0000é'",
                    "'base64', 'payload': 'e A=\\t=\\n'",
                    "'base64', 'payload': ''");
            String request = oneOf(random, "", " \r\n") + "{'routing_key': 'order.x', 'payload_encoding': " + payload
                    + ", 'properties': {" + properties + "}}";
            String[] headers = {"Content-Encoding", oneOf(random, "identity", "utf-8")};

            if (post(BROKER.managementUri() + path, request, KEY, headers).status() == 200) {
                assertThat(BROKER.drain(ROUTE.queue())).hasSize(1);
                assertSameAsPlugin(path, request, headers);
                compared++;
            }
        }
        assertThat(compared).isGreaterThan(75);
    }

    private static String oneOf(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Test
    void anUnroutableMessageIsA200ThatSaysSo() {
        for (String server : List.of(BROKER.managementUri(), gateway.url())) {
            HttpReply reply = post(server + PATH, request("unbound", ""), KEY);

            assertThat(reply.status()).isEqualTo(200);
            assertThat(reply.body()).isEqualTo("{\"routed\":false}");
        }
    }

    @Test
    void theEmptyArrayThatPhpWritesForAnEmptyTableIsAccepted() {
        post(gateway.url() + PATH, request("order.created", "").replace("{}", "[]"), KEY);
        post(gateway.url() + PATH, request("order.created", "'headers': []"), KEY);

        assertThat(BROKER.drain(ROUTE.queue())).hasSize(2);
    }

    @Test
    void aRepeatedMessageIdIsPublishedAgain() {
        post(gateway.url() + PATH, request("order.created", "'message_id': 'twice'"), KEY);
        post(gateway.url() + PATH, request("order.created", "'message_id': 'twice'"), KEY);

        assertThat(BROKER.drainIds(ROUTE.queue())).containsExactly("twice", "twice");
    }

    @Test
    void aRefusedPropertyIsA400ThatNamesIt() {
        HttpReply reply = post(gateway.url() + PATH, request("order.created", "'user_id': 'guest'"), KEY);

        assertFailed(reply, 400, "invalid");
        assertThat(reply.field("reason")).contains("user_id");
    }

    @ParameterizedTest
    @ValueSource(strings = {"routing_key", "payload", "payload_encoding"})
    void aMissingFieldIsA400AsFromThePlugin(String field) {
        String request = request("order.created", "").replace("'" + field + "'", "'other'");

        assertThat(post(BROKER.managementUri() + PATH, request, KEY).status()).isEqualTo(400);
        assertThat(post(gateway.url() + PATH, request, KEY).field("reason")).contains(field);
    }

    @Test
    void otherOutcomesKeepTheirStatusInThePluginsErrorShape() {
        String request = request("order.created", "");
        String url = gateway.url() + PATH;

        assertFailed(post(url, request, "wrong"), 401, "unauthenticated");
        assertFailed(post(url.replace(ROUTE.exchange(), "amq.topic"), request, KEY), 403, "forbidden");
        assertFailed(post(url.replace(ROUTE.exchange(), "absent"), request, KEY), 404, "exchange-not-found");
        assertFailed(post(url.replace("%2F", "staging"), request, KEY), 404, "exchange-not-found");
    }

    @Test
    void rabbitmqadminPublishesThroughTheGateway() throws Exception {
        Path program = Tools.scratch("rabbitmqadmin").resolve("rabbitmqadmin");
        Files.write(program, BROKER.management().get("/cli/rabbitmqadmin").asByteArray());
        String exchange = "exchange=" + ROUTE.exchange();

        assertThat(publish(program, exchange, "routing_key=order.created", "properties={\"app_id\": \"cli\"}"))
                .contains("Message published")
                .doesNotContain("NOT routed");
        assertThat(publish(program, exchange, "routing_key=unbound")).contains("NOT routed");
        publish(program, "routing_key=" + ROUTE.queue());

        assertThat(BROKER.drain(ROUTE.queue()))
                .allSatisfy(
                        message -> assertThat(message.getBody()).asString(UTF_8).isEqualTo("hello"))
                .map(message -> message.getProperties().getAppId())
                .containsExactly("cli", null);
    }

    private static String publish(Path rabbitmqadmin, String... arguments) {
        var command = new ArrayList<>(List.of(Tools.find("python3"), rabbitmqadmin.toString(), "-H", Tools.LOOPBACK));
        command.addAll(List.of("-P", "" + gateway.port(), "-u", USER, "-p", KEY, "publish", "payload=hello"));
        command.addAll(List.of(arguments));
        return Tools.run(command);
    }

    private static void assertSameAsPlugin(String path, String request, String... headers) {
        HttpReply fromPlugin = post(BROKER.managementUri() + path, request, KEY, headers);
        HttpReply fromGateway = post(gateway.url() + path, request, KEY, headers);

        assertThat(List.of(fromPlugin, fromGateway)).allSatisfy(reply -> {
            assertThat(reply.body()).as("%s %s", path, request).isEqualTo("{\"routed\":true}");
            assertThat(reply.status()).isEqualTo(200);
        });
        List<Delivery> both = BROKER.drain(ROUTE.queue());
        assertThat(both).hasSize(2);
        Delivery theirs = both.get(0);
        Delivery ours = both.get(1);
        assertThat(ours.getBody()).isEqualTo(theirs.getBody());
        assertThat(ours.getEnvelope().getExchange())
                .isEqualTo(theirs.getEnvelope().getExchange());
        assertThat(ours.getEnvelope().getRoutingKey())
                .isEqualTo(theirs.getEnvelope().getRoutingKey());
        assertThat(ours.getProperties())
                .isEqualTo(withDocumentedDefaults(theirs.getProperties(), ours.getProperties()));
    }

    private static BasicProperties withDocumentedDefaults(BasicProperties theirs, BasicProperties ours) {
        var headers = new HashMap<>(Objects.requireNonNullElse(theirs.getHeaders(), Map.of()));
        headers.put(Stamps.DEDUP_ID, ours.getHeaders().get(Stamps.DEDUP_ID));
        headers.put(Stamps.CLIENT, ours.getHeaders().get(Stamps.CLIENT));
        return theirs.builder()
                .deliveryMode(Objects.equals(theirs.getDeliveryMode(), 1) ? 1 : 2)
                .messageId(
                        theirs.getMessageId() == null || theirs.getMessageId().isEmpty()
                                ? ours.getMessageId()
                                : theirs.getMessageId())
                .headers(headers)
                .build();
    }

    private static void assertFailed(HttpReply reply, int status, String error) {
        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.field("error")).isEqualTo(error);
        assertThat(reply.field("reason")).isNotEmpty();
    }

    private static String request(String routingKey, String properties) {
        return "{'properties': {%s}, 'routing_key': '%s', 'payload': 'x', 'payload_encoding': 'string'}"
                .formatted(properties, routingKey);
    }

    /** Posts JSON that is written in single quotes. */
    private static HttpReply post(String url, String request, String key, String... headers) {
        // rest-assured would close the gap in the path of the nameless exchange.
        String credentials = Base64.getEncoder().encodeToString((USER + ":" + key).getBytes(UTF_8));
        HttpRequest.Builder builder = HttpRequest.newBuilder(URI.create(url));
        return gateway.send((headers.length == 0 ? builder : builder.headers(headers))
                        .headers("Authorization", "Basic " + credentials, "Content-Type", "application/json")
                        .POST(BodyPublishers.ofString(request.replace('\'', '"'))))
                .join();
    }
}

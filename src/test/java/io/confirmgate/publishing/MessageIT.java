package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.encode;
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
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a consumer receives for a request. */
class MessageIT {
    private static final String TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

    private final Broker broker = Broker.shared();
    private final Gateway gateway = Gateway.shared();
    private final Route route = broker.route();

    @Test
    void aBareRequestIsPersistentAndHasATimeOrderedId() {
        long before = System.currentTimeMillis();
        HttpReply reply = gateway.send(gateway.request(route.path()).POST(BodyPublishers.noBody()))
                .join();
        Delivery delivery = delivered(reply);

        BasicProperties expected = new BasicProperties.Builder()
                .messageId(reply.field("messageId"))
                .deliveryMode(2)
                .build();
        assertThat(delivery.getProperties())
                .usingRecursiveComparison()
                .ignoringFields("headers", "bodySize")
                .isEqualTo(expected);
        assertThat(delivery.getProperties().getHeaders()).containsOnlyKeys(Stamps.DEDUP_ID);
        assertThat(delivery.getEnvelope().getRoutingKey()).isEmpty();
        assertThat(delivery.getBody()).isEmpty();
        UUID id = UUID.fromString(reply.header("Message-Id"));
        assertThat(id.version()).isEqualTo(7);
        assertThat(id.getMostSignificantBits() >>> 16).isBetween(before, System.currentTimeMillis());
    }

    @Test
    void everyOptionBecomesItsProperty() {
        String query =
                "messageId=m&type=t&correlationId=c&replyTo=r&appId=a&priority=255&ttlMs=315360000000&persistent=FALSE";

        BasicProperties properties =
                delivered(gateway.post(route.path(query), "")).getProperties();

        assertThat(properties)
                .extracting(
                        "messageId",
                        "type",
                        "correlationId",
                        "replyTo",
                        "appId",
                        "priority",
                        "expiration",
                        "deliveryMode",
                        "userId")
                .containsExactly("m", "t", "c", "r", "a", 255, "315360000000", 1, null);
    }

    @Test
    void onlyNamedHeadersAndTraceContextReachTheBroker() {
        HttpReply reply = gateway.post(
                route.path("header.A=upper&header.a=lower&header.x-request-id=7&header.text=a+b;c%3Dd&header.empty="),
                "",
                "traceparent",
                TRACE,
                "tracestate",
                "vendor=1",
                "Cookie",
                "session=secret",
                "X-Forwarded-For",
                "client");

        var headers = new HashMap<String, String>();
        delivered(reply).getProperties().getHeaders().forEach((name, value) -> headers.put(name, value.toString()));
        headers.remove(Stamps.DEDUP_ID);
        assertThat(headers)
                .isEqualTo(Map.of(
                        "A",
                        "upper",
                        "a",
                        "lower",
                        "x-request-id",
                        "7",
                        "text",
                        "a b;c=d",
                        "empty",
                        "",
                        "traceparent",
                        TRACE,
                        "tracestate",
                        "vendor=1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"order-1", "\"order-1\""})
    void theIdempotencyKeyIsTheMessageIdBareOrQuoted(String key) {
        HttpReply reply = gateway.post(route.path("messageId=order-1"), "", "Idempotency-Key", key);

        assertThat(delivered(reply).getProperties().getMessageId()).isEqualTo("order-1");
    }

    @Test
    void anIdThatNoHeaderCanHoldComesBackOnlyInTheBody() {
        String id = "заказ\r\n1";
        HttpReply reply = gateway.post(route.path("messageId=" + encode(id)), "");

        assertThat(delivered(reply).getProperties().getMessageId()).isEqualTo(id);
        assertThat(reply.field("messageId")).isEqualTo(id);
        assertThat(reply.header("Message-Id")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "application/json",
                "application/json;charset=UTF-16",
                "multipart/form-data; boundary=x",
                "not a type"
            })
    void aBodyIsNeverParsedWhateverItsContentType(String contentType) {
        String json = "{\"id\":9007199254740993,\"p\":1.10,\"e\":1e400,\"z\":-0.0}\n";

        Delivery delivery =
                delivered(gateway.post(route.path(), json, "Content-Type", contentType, "Accept", "image/png"));

        assertThat(delivery.getBody()).asString(UTF_8).isEqualTo(json);
        assertThat(delivery.getProperties().getContentType()).isEqualTo(contentType);
    }

    @Test
    void everyByteValueArrivesIntactAlsoInChunks() {
        byte[] bytes = new byte[256 * 1024];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) i;
        }
        var chunked = gateway.request(route.path())
                .header("Content-Type", "application/x-protobuf")
                .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(bytes)));

        Delivery delivery = delivered(gateway.send(chunked).join());

        assertThat(delivery.getBody()).isEqualTo(bytes);
        assertThat(delivery.getProperties().getContentType()).isEqualTo("application/x-protobuf");
    }

    @Test
    void aCompressedBodyStaysCompressed() throws IOException {
        var zipped = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(zipped)) {
            gzip.write("{}".getBytes(UTF_8));
        }

        Delivery delivery = delivered(gateway.post(
                route.path(), zipped.toByteArray(), "Content-Type", "application/json", "Content-Encoding", "gzip"));

        assertThat(delivery.getBody()).isEqualTo(zipped.toByteArray());
        assertThat(delivery.getProperties())
                .extracting("contentType", "contentEncoding")
                .containsExactly("application/json", "gzip");
    }

    @Test
    void curlsDefaultFormTypeIsNotDecoded() {
        String body = "100% a&b=c+d".repeat(1700);

        String status = Tools.run(
                Tools.find("curl"),
                "--silent",
                "--noproxy",
                "*",
                "--output",
                "/dev/null",
                "--write-out",
                "%{http_code}",
                "--header",
                "Expect: 100-continue",
                "--data-binary",
                body,
                gateway.url() + route.path());

        assertThat(status).isEqualTo("202");
        assertThat(broker.drain(route.queue()))
                .singleElement()
                .extracting(Delivery::getBody)
                .isEqualTo(body.getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/b", "a;b", "a+b", "a b", "a%2Fb", "заказ.1"})
    void aRoutingKeyOrQueueNameArrivesExactly(String name) {
        broker.onChannel(channel -> channel.queueDeclare(name, true, false, false, null));

        Delivery delivery = delivered(gateway.post(route.path("routingKey=" + encode(name)), ""));
        HttpReply toQueue = gateway.post(queuePath(encode(name)), "");

        assertThat(delivery.getEnvelope().getRoutingKey()).isEqualTo(name);
        assertThat(broker.drainIds(name)).containsExactly(toQueue.field("messageId"));
    }

    @Test
    void aBareSemicolonOrPlusInThePathIsPartOfTheName() {
        broker.onChannel(channel -> channel.queueDeclare("raw;a+b", true, false, false, null));

        HttpReply reply = gateway.post(queuePath("raw;a+b"), "");

        assertThat(broker.drainIds("raw;a+b")).containsExactly(reply.field("messageId"));
    }

    private Delivery delivered(HttpReply reply) {
        assertThat(reply.summary()).as(reply.body()).isEqualTo(CONFIRMED);
        List<Delivery> deliveries = broker.drain(route.queue());
        assertThat(deliveries).hasSize(1);
        return deliveries.get(0);
    }
}

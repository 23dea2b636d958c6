package io.confirmgate.publishing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every endpoint, in every version of HTTP, with what the framework would alter or answer by itself. */
class TransportIT {
    private static final Broker BROKER = Broker.shared();
    private static final Gateway gateway = Gateway.shared();

    private final Route route = BROKER.route("classic", "bound");

    @ParameterizedTest
    @CsvSource({
        "--http1.0, 10",
        "--http1.0, 300000",
        "--http1.1, 10",
        "--http1.1, 300000",
        "--http2, 300000",
        "--http2-prior-knowledge, 10",
        "--http2-prior-knowledge, 300000"
    })
    void everyEndpointAnswersAlike(String protocol, int size) throws IOException {
        String text = "x".repeat(size);
        String dots = BROKER.onChannel(channel -> channel.queueDeclare("..", true, false, false, Map.of()))
                .getQueue();

        assertThat(post(protocol, route.path("routingKey=bound"), text)).isEqualTo("202 confirmed");
        assertThat(post(protocol, Gateway.queuePath(route.queue()) + "?type={a|b}", text))
                .isEqualTo("202 confirmed");
        assertThat(post(
                        protocol,
                        "/v1/batches",
                        "{\"queue\": \"%s\", \"text\": \"%s\"}".formatted(route.queue(), text)))
                .isEqualTo("202 confirmed");
        assertThat(post(
                        protocol,
                        "/api/exchanges/%2F/" + route.exchange() + "/publish",
                        "{\"routing_key\": \"bound\", \"payload_encoding\": \"string\", \"payload\": \"" + text
                                + "\"}"))
                .isEqualTo("200 confirmed");
        assertThat(post(protocol, "/v1/queues/%2E%2E/messages", text)).isEqualTo("202 confirmed");
        assertThat(post(protocol, route.path("routingKey=unbound"), text)).isEqualTo("422 unroutable");
        assertThat(post(protocol, route.path("routingKey=100%"), text)).isEqualTo("400 invalid");

        assertThat(textsOf(BROKER.drain(route.queue()))).containsExactly(text, text, text, text);
        assertThat(textsOf(BROKER.drain(dots))).containsExactly(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--http1.0", "--http1.1", "--http2-prior-knowledge"})
    void aRefusedUploadGetsItsAnswer(String protocol) throws IOException {
        assertThat(post(protocol, route.path("routingKey=bound"), "x".repeat(3 << 20)))
                .isEqualTo("413 too-large");
        assertThat(BROKER.depth(route.queue())).isZero();
    }

    @Test
    void anOfferToUpgradeIsDeclinedSinceTheSwitchWouldComeInTheMiddleOfTheBody() throws IOException {
        byte[] body = new byte[512 * 1024];
        try (var caller = new RawConnection(gateway)) {
            caller.beginPost(
                    route.path("routingKey=bound"),
                    body.length,
                    "Connection: Upgrade, HTTP2-Settings",
                    "Upgrade: h2c",
                    "HTTP2-Settings: AAMAAABk",
                    "Expect: 100-continue");
            assertThat(caller.reply().status()).isEqualTo(100);
            caller.send(body);

            assertThat(caller.reply().summary()).isEqualTo("202 confirmed");
        }
        assertThat(BROKER.drain(route.queue()))
                .singleElement()
                .extracting(Delivery::getBody)
                .isEqualTo(body);
    }

    @ParameterizedTest
    @CsvSource({"., .", ".hidden, .hidden", "a#b, a#b", "%2e, .", "%2541, %41", "a;b=c, a;b=c", "é, é"})
    void aNameInThePathIsDecodedExactlyOnce(String sent, String queue) throws IOException {
        BROKER.onChannel(channel -> channel.queueDeclare(queue, true, false, false, Map.of()));
        try (var caller = new RawConnection(gateway)) {
            assertThat(caller.post(Gateway.queuePath(sent) + "?republish=true&messageId=a#b", "")
                            .summary())
                    .isEqualTo("202 confirmed");
        }
        assertThat(BROKER.drainIds(queue)).containsExactly("a#b");
    }

    @ParameterizedTest
    @CsvSource({
        "POST /v1/queues//QUEUE/messages, 404",
        "POST /v1/queues/other/../QUEUE/messages, 404",
        "POST /v1;a/queues/QUEUE/messages, 404",
        "POST /v1/queues//messages, 404",
        "POST *, 404",
        "POST /v1/queues/%zz/messages, 400",
        "POST /v1/queues/%ff/messages, 400",
        "OPTIONS /v1/queues/QUEUE/messages, 405",
        "PUT /v1/batches, 405"
    })
    void aTargetThatIsNotQuiteAnEndpointPublishesNothing(String line, int status) throws IOException {
        try (var caller = new RawConnection(gateway)) {
            caller.send((line.replace("QUEUE", route.queue())
                            + " HTTP/1.1\r\nHost: localhost\r\nAccept: ;;\r\nContent-Length: 2\r\n\r\nhi")
                    .getBytes(UTF_8));

            Requests.assertProblem(caller.reply(), status + " invalid");
            assertThat(caller.post(Gateway.queuePath(route.queue()) + "?messageId=next", "")
                            .status())
                    .isEqualTo(202);
        }
        assertThat(BROKER.drainIds(route.queue())).containsExactly("next");
    }

    private static String post(String protocol, String target, String body) throws IOException {
        Path file = Files.writeString(Tools.scratch("transport").resolve("body"), body);
        String reply = Tools.run(
                "curl",
                "--silent",
                "--include",
                "--globoff",
                "--path-as-is",
                "--noproxy",
                "*",
                protocol,
                "-H",
                "Accept: ;;",
                "-H",
                "Expect:",
                "-H",
                "Content-Type: application/x-ndjson",
                "--data-binary",
                "@" + file,
                gateway.url() + target);
        return reply.replaceFirst("(?is)^HTTP/\\S+ (\\d+).*confirmgate-outcome: (\\S+).*", "$1 $2");
    }

    private static List<String> textsOf(List<Delivery> deliveries) {
        return deliveries.stream()
                .map(delivery -> new String(delivery.getBody(), StandardCharsets.UTF_8))
                .toList();
    }
}

package io.confirmgate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Child;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishersIT {
    private static final String KEY = "a-key-for-this-test";
    private static final String ORDER = "{\n  \"orderId\": \"заказ-1\",\n  \"amount\": 199.00\n}\n";
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Broker BROKER = Broker.shared();
    private static final Route ROUTE = BROKER.route("classic", "order.#");

    private static FaultProxy proxy;
    private static Gateway gateway;
    private static Path orderFile;

    @BeforeAll
    static void start() throws Exception {
        orderFile = Files.writeString(Tools.scratch("order").resolve("order.json"), ORDER);
        proxy = FaultProxy.to(BROKER);
        gateway = Gateway.on(proxy)
                .set("confirmgate.publish.timeout", "700ms")
                .client("shop", KEY, "exchange:" + ROUTE.exchange() + ":#")
                .start();
        // With confirms held back, only an exchange that already has its channel gets as far as a 504.
        Tools.eventually()
                .until(() -> gateway.post(ROUTE.path(), "", "Authorization", "Bearer " + KEY)
                                .status()
                        == 422);
    }

    @AfterAll
    static void stop() {
        gateway.close();
        proxy.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"publish.sh", "publish.py", "publish.mjs"})
    void aPublisherRetriesA504UnderItsIdAndTheQueueHoldsOneCopy(String example) {
        double timeouts = timeouts();
        Child publisher;
        try (Fault held = proxy.holdReplies()) {
            publisher = run(example, gateway.url() + ROUTE.path("routingKey=order.created"));
            publisher.await("a 504", () -> timeouts() > timeouts);
        }

        assertThat(publisher.awaitExit(PATIENCE)).as(publisher.output()).isZero();
        assertThat(publisher.output()).contains("\"outcome\":\"unknown\"", "\"duplicate\":true");
        assertThat(BROKER.drain(ROUTE.queue())).singleElement().satisfies(message -> {
            assertThat(message.getBody()).asString(UTF_8).isEqualTo(ORDER);
            assertThat(publisher.output()).contains(message.getProperties().getMessageId());
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"publish.sh", "publish.py", "publish.mjs"})
    void aPublisherFailsWithoutRetryingWhenRetryingCannotHelp(String example) {
        Child publisher = run(example, gateway.url() + ROUTE.path("routingKey=invoice.created"));

        assertThat(publisher.awaitExit(PATIENCE)).isNotZero();
        assertThat(publisher.output()).containsOnlyOnce("\"outcome\":\"unroutable\"");
    }

    /** Uses a stand-in server, because the gateway asks for one second and that is each publisher's default too. */
    @ParameterizedTest
    @ValueSource(strings = {"publish.sh", "publish.py", "publish.mjs"})
    void aPublisherWaitsAsLongAsRetryAfterSays(String example) throws Exception {
        List<Long> arrivals = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            arrivals.add(System.nanoTime());
            exchange.getResponseHeaders().add("Retry-After", "2");
            exchange.sendResponseHeaders(arrivals.size() == 1 ? 429 : 202, -1);
            exchange.close();
        });
        server.start();
        try (Child publisher = run(
                example, "http://" + Tools.LOOPBACK + ":" + server.getAddress().getPort())) {
            assertThat(publisher.awaitExit(PATIENCE)).isZero();
        } finally {
            server.stop(0);
        }

        assertThat(Duration.ofNanos(arrivals.get(1) - arrivals.get(0))).isGreaterThan(Duration.ofMillis(1900));
    }

    private static double timeouts() {
        return gateway.metric("confirmgate_messages_total", "outcome=unknown");
    }

    private static Child run(String example, String url) {
        String interpreter = switch (example) {
            case "publish.py" -> Tools.find("python3");
            case "publish.mjs" -> Tools.find("node", "nodejs");
            default -> "sh";
        };
        return Child.start(
                List.of(interpreter, "examples/" + example, url, orderFile.toString()),
                Map.of("CONFIRMGATE_KEY", KEY, "no_proxy", Tools.LOOPBACK));
    }
}

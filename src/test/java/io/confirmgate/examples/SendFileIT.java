package io.confirmgate.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Child;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class SendFileIT {
    private static final int REFUSED_LINES = 1;
    private static final int STOPPED = 2;

    private final Broker broker = Broker.shared();
    private final String queue = broker.queue();
    private final Path file = Tools.scratch("events").resolve("events.ndjson");
    private String key = "";

    @Test
    void eachEventTakesEffectOnceThoughSenderAndGatewayAreKilled() throws Exception {
        // Equal lines, and whole batches that are equal, are still events of their own.
        List<String> events = IntStream.range(0, 4000)
                .mapToObj(n -> "{\"n\": " + n % 250 + "}")
                .toList();
        var lines = new ArrayList<>(events);
        // A refused line and the low limit reshape batches, which a resumed run must repeat in the same shape.
        lines.add(10, "NaN");
        Files.write(file, gzip(String.join("\n", lines)));

        try (FaultProxy proxy = FaultProxy.to(broker);
                Gateway gateway = Gateway.on(proxy)
                        .set("confirmgate.batch.max-messages", 200)
                        .client("importer", "its-key", "queue:" + queue)
                        .start()) {
            String url = url(gateway);
            assertThat(finish(start(url), STOPPED)).startsWith("stopped: 401 ");
            key = "its-key";
            // With confirms held back, only a destination that already has its channel gets any messages.
            gateway.post(Gateway.queuePath(queue), "", "Authorization", "Bearer " + key);
            assertThat(broker.drain(queue)).hasSize(1);
            try (Fault held = proxy.holdReplies();
                    Child sender = start(url)) {
                sender.await("a batch that it cannot know has arrived", () -> broker.depth(queue) > 0);
                sender.await("the refused line", () -> refusedSoFar().equals("11"));
            }
            gateway.awaitMetric("confirmgate_pending_messages", 0);

            Child resumed;
            try (Fault held = proxy.holdReplies()) {
                long before = broker.depth(queue);
                resumed = start(url);
                resumed.await("more events", () -> broker.depth(queue) > before);
                gateway.kill();
            }
            try (resumed) {
                gateway.set("confirmgate.batch.max-messages", 1000).start();
                assertThat(finish(resumed, REFUSED_LINES))
                        .contains("no answer", " of 4,001 events (", file + ":11: ")
                        .endsWith("4,000 of 4,001 events confirmed, 1 refused\n");
            }

            List<Delivery> copies = broker.drain(queue);
            assertThat(copies).as("the new gateway published some again").hasSizeGreaterThan(events.size());
            Map<String, String> effects = copies.stream()
                    .collect(toMap(SendFileIT::dedupId, SendFileIT::body, (first, repeat) -> {
                        assertThat(repeat).isEqualTo(first);
                        return first;
                    }));
            assertThat(effects.values().stream().sorted())
                    .isEqualTo(events.stream().sorted().toList());

            gateway.kill();
            assertThat(finish(start(url), REFUSED_LINES))
                    .as("a finished file needs no gateway")
                    .contains(file + ":11: ");
        }
    }

    @Test
    void aByteOrderMarkCrlfBlankLinesAndAMissingLastNewlineChangeNothing() throws Exception {
        List<String> events = List.of("{\"city\": \"Київ\u2028\", \"amount\": 199.00}", "[1]", "[1]", "7");
        Files.writeString(file, "\uFEFF" + String.join("\r\n\r\n \t\r\n", events));

        finish(start(url(Gateway.shared())), 0);

        assertThat(drain(queue)).isEqualTo(events);
    }

    @Test
    void refusedLinesAreReportedByTheirNumbersAndTheRestAreSent() throws Exception {
        Route route = broker.route("classic", "good");
        String good = "{\"key\": \"good\"}";
        List<String> lines = List.of(
                good,
                "",
                "{\"key\":",
                good + good,
                "{\"key\": \"unbound\"}",
                "{}",
                "{\"key\": \"good\", \"latin\": \"é\"}",
                "{\"key\": \"good\", \"large\": \"" + "x".repeat(2 << 20) + "\"}",
                "x".repeat(11 << 20),
                good,
                "{}");
        Files.write(file, lines, ISO_8859_1);

        String output = finish(
                start(Gateway.shared().url() + "/v1/exchanges/" + route.exchange() + "/batches?routingKeyFrom=/key"),
                REFUSED_LINES);

        assertThat(output.lines()
                        .filter(line -> line.startsWith(file + ":"))
                        .map(line -> line.replaceFirst(".*?:(\\d+): .*", "$1")))
                .containsExactly("3", "4", "5", "6", "7", "8", "9", "11");
        assertThat(output).doesNotContain("Item ", "at line");
        assertThat(drain(route.queue())).containsExactly(good, good);
    }

    @Test
    void aMissingQueueStopsItAndRefusesNoLine() throws Exception {
        Files.writeString(file, "1\n2\n");
        broker.onChannel(channel -> channel.queueDelete(queue));
        assertThat(finish(start(url(Gateway.shared())), STOPPED)).startsWith("stopped: 422 ");

        broker.onChannel(channel -> channel.queueDeclare(queue, true, false, false, Map.of()));
        finish(start(url(Gateway.shared())), 0);

        assertThat(drain(queue)).containsExactly("1", "2");
    }

    @Test
    void aDamagedFileOrAnotherFileOrUrlSendsNothing() throws Exception {
        String url = url(Gateway.shared());
        byte[] whole = gzip("1\n".repeat(2000));
        Files.write(file, Arrays.copyOf(whole, whole.length - 4));
        assertThat(finish(start(url), STOPPED)).startsWith("stopped: ");
        Files.writeString(file, "1\n2\n");
        assertThat(finish(start(url.replace("/batches", "/messages")), STOPPED)).contains("URL must be");
        finish(start(url), 0);

        assertThat(finish(start(url + "?type=other"), STOPPED)).contains("another URL");
        Files.writeString(file, "1\n3\n");
        assertThat(finish(start(url), STOPPED)).contains("other content");

        assertThat(drain(queue)).containsExactly("1", "2");
    }

    private String url(Gateway gateway) {
        return gateway.url() + "/v1/queues/" + queue + "/batches";
    }

    private Child start(String url) {
        return Child.start(
                List.of(Tools.find("python3"), "examples/send_file.py", file.toString(), url),
                Map.of("CONFIRMGATE_KEY", key, "no_proxy", Tools.LOOPBACK));
    }

    private static String finish(Child sender, int status) {
        try (sender) {
            assertThat(sender.awaitExit(Duration.ofMinutes(1)))
                    .as(sender.output())
                    .isEqualTo(status);
            return sender.output();
        }
    }

    private String refusedSoFar() {
        return SqliteOutboxIT.sql(Path.of(file + ".progress"), "SELECT line FROM refused");
    }

    private List<String> drain(String name) {
        return broker.drain(name).stream().map(SendFileIT::body).toList();
    }

    private static String body(Delivery message) {
        return new String(message.getBody(), UTF_8);
    }

    private static String dedupId(Delivery message) {
        return message.getProperties()
                .getHeaders()
                .get("x-confirmgate-dedup-id")
                .toString();
    }

    private static byte[] gzip(String text) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(bytes)) {
            gzip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}

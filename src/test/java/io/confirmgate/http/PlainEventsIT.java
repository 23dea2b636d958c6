package io.confirmgate.http;

import static io.confirmgate.testing.Bytes.gzip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Bytes;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlainEventsIT {
    private static final Broker BROKER = Broker.shared();
    private static final Gateway GATEWAY = Gateway.shared();
    private static final String NDJSON = "application/x-ndjson";

    private final Route route = BROKER.route("classic", "order.#");
    private final String toExchange = "/v1/exchanges/" + route.exchange() + "/batches";
    private final String toQueue = "/v1/queues/" + route.queue() + "/batches";

    @Test
    void eachLineIsAMessageWithItsOwnVerdict() {
        List<String> events = List.of(
                "{\"id\": 1, \"kind\": \"order.created\", \"amount\": 199.00}",
                "{\"id\": 2, \"kind\": \"unbound\"}",
                "{\"kind\": \"order.paid\", \"id\": \"é\"}");
        String target = toExchange + "?messageIdFrom=/id&routingKeyFrom=/kind&headers=" + Requests.encode("{\"n\": 1}");

        HttpReply first = GATEWAY.post(target, String.join("\r\n", events), "Content-Type", NDJSON);
        HttpReply again =
                GATEWAY.post(target, "[" + String.join(",", events) + "]", "Content-Type", "application/json");

        assertThat(first.summary()).isEqualTo("422 unroutable");
        assertThat(first.json().get("results").findValuesAsText("status")).containsExactly("202", "422", "202");
        assertThat(again.json().findValuesAsText("duplicate")).containsExactly("true", "true");
        List<Delivery> messages = BROKER.drain(route.queue());
        assertThat(messages)
                .map(message -> new String(message.getBody(), UTF_8))
                .containsExactly(events.get(0), events.get(2));
        assertThat(messages)
                .map(message -> message.getProperties().getMessageId())
                .containsExactly("1", "é");
        assertThat(messages).allSatisfy(message -> {
            assertThat(message.getProperties().getContentType()).isEqualTo("application/json");
            assertThat(message.getProperties().getHeaders()).containsEntry("n", 1L);
        });
    }

    @Test
    void anIdempotencyKeyRecognisesTheRepeatEvenIfItIsCompressed() {
        String events = "{}\n{}\n";

        GATEWAY.post(toQueue, events, "Content-Type", NDJSON, "Idempotency-Key", "k");
        HttpReply again = GATEWAY.post(
                toQueue, gzip(events), "Content-Type", NDJSON, "Idempotency-Key", "k", "Content-Encoding", "gzip");

        assertThat(again.json().findValuesAsText("duplicate")).containsExactly("true", "true");
        assertThat(BROKER.drainIds(route.queue())).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aBadEventRefusesTheBatchAndIsNamedInItem() {
        HttpReply reply = GATEWAY.post(toQueue + "?messageIdFrom=/id", "{\"id\": 1}\n{}\n", "Content-Type", NDJSON);

        Requests.assertProblem(reply, "400 invalid");
        assertThat(reply.json().get("item").intValue()).isOne();
        assertThat(BROKER.drain(route.queue())).isEmpty();
    }

    @Test
    void everyBatchEndpointInflatesGzip() {
        String event = "{\"specversion\": \"1.0\", \"id\": \"1\", \"source\": \"/shop\", \"type\": \"order.created\"}";

        assertThat(List.of(
                        postGzipped(
                                "/v1/batches",
                                "application/json",
                                "[{\"queue\": \"" + route.queue() + "\", \"json\": 1}]"),
                        postGzipped(toQueue, NDJSON, "2"),
                        postGzipped(route.path(), "application/cloudevents-batch+json", "[" + event + "]")))
                .containsOnly("202 confirmed");
        assertThat(BROKER.drain(route.queue()))
                .allMatch(message -> message.getProperties().getContentEncoding() == null)
                .map(message -> new String(message.getBody(), UTF_8))
                .containsExactly("1", "2", event);
    }

    @Test
    void manyBodiesThatWouldInflateToGigabytesAreRefusedOnASmallHeap() {
        byte[] bomb = Bytes.repeat(gzip(" ".repeat(1 << 22)), 500);
        try (Gateway gateway = Gateway.on(BROKER).jvm("-Xmx160m").start()) {
            var requests = Requests.atOnce(
                    12, n -> gateway.postAsync(toQueue, bomb, "Content-Type", NDJSON, "Content-Encoding", "gzip"));

            assertThat(Requests.replies(requests)).map(HttpReply::summary).containsOnly("413 too-large");
            assertThat(gateway.post(toQueue, "1", "Content-Type", NDJSON).status())
                    .isEqualTo(202);
            Requests.awaitNothingPending(gateway);
        }
    }

    private static String postGzipped(String target, String type, String body) {
        return GATEWAY.post(target, gzip(body), "Content-Type", type, "Content-Encoding", "gzip")
                .summary();
    }
}

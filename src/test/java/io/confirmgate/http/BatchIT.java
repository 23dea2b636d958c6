package io.confirmgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Delivery;
import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Batches that are published, on a gateway with the default limits. */
class BatchIT {
    private static final Broker BROKER = Broker.shared();
    private static final Gateway gateway = Gateway.shared();

    private final Route route = BROKER.route("classic", "order.#");

    @ParameterizedTest
    @EnumSource
    void eachKindOfBodyArrivesInOrderUnderTheIdInItsResult(BatchFormat format) {
        HttpReply reply = format.post(
                gateway,
                List.of(
                        item("\"json\": {\"amount\": 199.00}"),
                        item("\"text\": \"caf\\u00e9 😀\\n\""),
                        item("\"base64\": \"AP+A\"")));

        assertThat(reply.summary()).isEqualTo("202 confirmed");
        List<Delivery> messages = BROKER.drain(route.queue());
        assertThat(messages)
                .extracting(Delivery::getBody)
                .containsExactly(
                        "{\"amount\": 199.00}".getBytes(UTF_8), "café 😀\n".getBytes(UTF_8), new byte[] {0, -1, -128});
        assertThat(messages)
                .extracting(message -> message.getProperties().getContentType())
                .containsExactly("application/json", "text/plain; charset=utf-8", null);
        assertThat(messages)
                .extracting(message -> message.getProperties().getMessageId())
                .doesNotHaveDuplicates()
                .isEqualTo(results(reply, "messageId"));
    }

    @ParameterizedTest
    @EnumSource
    void aJsonValueKeepsItsSourceBytes(BatchFormat format) {
        List<String> values = List.of(
                "{\"id\":9007199254740993,\"p\":1.10,\"e\":1e400,\"z\":-0.0}",
                "{ \"заказ\" : \"😀\" ,\t\"twice\": 1, \"twice\": 2 }",
                "\"a \\\"quoted\\\" \\u00e9 \\/ }\"",
                "1.10",
                "-0",
                "9".repeat(2000),
                "true",
                "null",
                "[]",
                "[".repeat(200) + "]".repeat(200));
        List<String> items = values.stream()
                .flatMap(value ->
                        Stream.of(item("\"json\":" + value), item("\"json\" : " + value + " , \"type\": \"é\"")))
                .toList();

        assertThat(format.post(gateway, items).summary()).isEqualTo("202 confirmed");
        assertThat(bodies())
                .isEqualTo(values.stream().flatMap(v -> Stream.of(v, v)).toList());
    }

    @ParameterizedTest
    @EnumSource
    void aByteOrderMarkCrlfAndBlankLinesChangeNothing(BatchFormat format) {
        String tidy = format.body(List.of(item("\"json\": {\"n\": 1}"), item("\"json\": 2")));

        HttpReply reply = format.post(gateway, "\uFEFF" + tidy.replace("\n", "\r\n\r\n  \r\n"));

        assertThat(reply.summary()).isEqualTo("202 confirmed");
        assertThat(bodies()).containsExactly("{\"n\": 1}", "2");
    }

    @Test
    void everyFieldBecomesItsProperty() {
        HttpReply reply = BatchFormat.JSON.post(gateway, List.of("""
                {"queue": "%s", "text": "", "messageId": "m-1", "contentType": "text/csv", "contentEncoding": "gzip",
                 "type": "t", "correlationId": "c", "replyTo": "r", "appId": "a",
                 "priority": 255, "ttlMs": 315360000000, "persistent": false, "headers": null}
                """.formatted(route.queue())));

        assertThat(reply.summary()).isEqualTo("202 confirmed");
        assertThat(BROKER.drain(route.queue())
                        .get(0)
                        .getProperties()
                        .builder()
                        .headers(null)
                        .build())
                .isEqualTo(new BasicProperties(
                        "text/csv", "gzip", null, 1, 255, "c", "r", "315360000000", "m-1", null, "t", null, "a", null));
    }

    @Test
    void typedHeadersKeepTheirValuesAndTraceContextReachesEachItem() {
        String traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
        String headers = """
                "text": "", "headers": {"big": 9007199254740993, "price": 21474836.48, "yes": true, "no": null,
                                        "Name": "é", "table": {"a": [1, null]}}""";

        HttpReply reply = BatchFormat.JSON.post(gateway, List.of(item(headers)), "traceparent", traceparent);

        assertThat(reply.summary()).isEqualTo("202 confirmed");
        Map<String, Object> arrived =
                BROKER.drain(route.queue()).get(0).getProperties().getHeaders();
        assertThat(arrived)
                .hasSize(8)
                .containsKey(Stamps.DEDUP_ID)
                .containsEntry("big", 9007199254740993L)
                .containsEntry("price", 21474836.48)
                .containsEntry("yes", true)
                .containsEntry("no", null)
                .containsEntry("table", Map.of("a", Arrays.asList(1L, null)));
        assertThat(arrived.get("Name")).hasToString("é");
        assertThat(arrived.get("traceparent")).hasToString(traceparent);
    }

    @ParameterizedTest
    @EnumSource
    void aFullSizeBatchGoesThroughInOrder(BatchFormat format) {
        List<String> texts =
                IntStream.range(0, 1000).mapToObj(i -> i + "x".repeat(10_400)).toList();
        String body = format.body(
                texts.stream().map(text -> item("\"text\": \"" + text + "\"")).toList());

        HttpReply reply = format.post(gateway, body + " ".repeat((10 << 20) - body.length()));

        assertThat(reply.summary()).isEqualTo("202 confirmed");
        assertThat(bodies().equals(texts)).as("all 1,000, in order").isTrue();
    }

    @Test
    void aBatchSpreadOverMoreQueuesThanThereAreChannelsGetsEveryVerdict() {
        List<String> items = IntStream.range(0, 300)
                .mapToObj(
                        i -> "{\"queue\": \"%s\", \"text\": \"\"}".formatted(i == 299 ? route.queue() : "absent-" + i))
                .toList();

        List<String> statuses = results(BatchFormat.JSON.post(gateway, items), "status");

        assertThat(statuses.subList(0, 299)).containsOnly("422");
        assertThat(statuses.get(299)).isEqualTo("202");
        assertThat(bodies()).hasSize(1);
    }

    @Test
    void eachItemHasItsOwnVerdictAndTheMostUrgentGivesTheStatus() {
        String full = BROKER.queue("classic", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        BatchFormat.JSON.post(gateway, List.of(item("\"messageId\": \"used\", \"text\": \"first\"")));
        List<String> leastUrgentFirst = List.of(
                item("\"text\": \"fine\""),
                "{\"exchange\": \"%s\", \"routingKey\": \"unbound\", \"text\": \"\"}".formatted(route.exchange()),
                "{\"exchange\": \"no-such-exchange\", \"text\": \"\"}",
                item("\"messageId\": \"used\", \"text\": \"changed\""),
                "{\"queue\": \"%s\", \"text\": \"\"}".formatted(full));
        List<String> statuses = List.of("202", "422", "404", "409", "502");

        for (int size = 2; size <= statuses.size(); size++) {
            HttpReply reply = BatchFormat.NDJSON.post(gateway, leastUrgentFirst.subList(0, size));
            assertThat(results(reply, "status")).isEqualTo(statuses.subList(0, size));
            assertThat(reply.status()).hasToString(statuses.get(size - 1));
        }
        assertThat(bodies()).containsExactly("first", "fine", "fine", "fine", "fine");
    }

    @Test
    void repeatingAKeyedBatchPublishesOnlyWhatWasNotConfirmed() {
        String late = "{\"exchange\": \"%s\", \"routingKey\": \"late\", \"text\": \"b\"}".formatted(route.exchange());
        List<String> items = List.of(item("\"text\": \"a\""), item("\"text\": \"a\""), late);

        HttpReply first = BatchFormat.JSON.post(gateway, items, "Idempotency-Key", "k");
        BROKER.bind(route.exchange(), route.queue(), "late");
        HttpReply second = BatchFormat.JSON.post(gateway, items, "Idempotency-Key", "k");

        assertThat(results(first, "status")).containsExactly("202", "202", "422");
        assertThat(results(second, "duplicate")).containsExactly("true", "true", "false");
        assertThat(BROKER.drainIds(route.queue())).isEqualTo(results(first, "messageId"));
    }

    @Test
    void aKeyReusedForAnotherBodyNeverPassesItOffAsADuplicate() {
        BatchFormat.JSON.post(gateway, List.of(item("\"text\": \"a\"")), "Idempotency-Key", "k");
        BatchFormat.JSON.post(gateway, List.of(item("\"text\": \"b\"")), "Idempotency-Key", "k");

        assertThat(bodies()).containsExactly("a", "b");
    }

    @Test
    void anItemIsRecognisedByItsReturnedIdInAnotherBatchOrAloneUnlessRepublished() {
        HttpReply first = BatchFormat.JSON.post(gateway, List.of(item("\"json\": 1")), "Idempotency-Key", "k");
        String id = results(first, "messageId").get(0);
        String again = "\"json\": 1, \"messageId\": \"" + id + "\"";

        HttpReply inBatch = BatchFormat.NDJSON.post(gateway, List.of(item(again)));
        HttpReply alone = gateway.post(
                route.path("routingKey=order.created"), "1", "Content-Type", "application/json", "Idempotency-Key", id);
        BatchFormat.NDJSON.post(gateway, List.of(item(again + ", \"republish\": true")));

        assertThat(results(inBatch, "duplicate")).containsExactly("true");
        assertThat(alone.summary()).isEqualTo("202 duplicate");
        assertThat(BROKER.drainIds(route.queue())).containsExactly(id, id);
    }

    @Test
    void oneIdMayGoToTwoDestinations() {
        HttpReply reply = BatchFormat.JSON.post(
                gateway,
                List.of(
                        item("\"messageId\": \"same\", \"text\": \"\""),
                        "{\"queue\": \"%s\", \"messageId\": \"same\", \"text\": \"\"}".formatted(route.queue())));

        assertThat(reply.summary()).isEqualTo("202 confirmed");
        assertThat(BROKER.drainIds(route.queue())).containsExactly("same", "same");
    }

    private String item(String fields) {
        return "{\"exchange\": \"%s\", \"routingKey\": \"order.created\", %s}".formatted(route.exchange(), fields);
    }

    private List<String> bodies() {
        return BROKER.drain(route.queue()).stream()
                .map(message -> new String(message.getBody(), UTF_8))
                .toList();
    }

    private static List<String> results(HttpReply reply, String field) {
        return reply.json().required("results").findValues(field).stream()
                .map(JsonNode::asText)
                .toList();
    }
}

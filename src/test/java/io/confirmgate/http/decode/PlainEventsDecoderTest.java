package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainEventsDecoderTest {
    private static final String NDJSON = "application/x-ndjson";
    private static final List<String> EVENTS = List.of(
            "{\"a\":  199.00, \"a\": \"é\\n\"}", "12", "-1.5e3", "\"text\"", "true", "null", "[ 1 ]", "{}", "0");

    @Test
    void eachEventKeepsItsBytesHoweverTheFileWasSaved() {
        var random = new Random(1);
        for (int round = 0; round < 300; round++) {
            var events = new ArrayList<>(EVENTS);
            Collections.shuffle(events, random);
            String lineEnd = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
            String between = List.of("", " ", "\t" + lineEnd).get(random.nextInt(3)) + lineEnd;
            String start = random.nextBoolean() ? "\uFEFF" : "";
            String end = random.nextBoolean() ? between : "";

            assertThat(bodies(lines(""), start + String.join(between, events) + end))
                    .isEqualTo(events);
            assertThat(bodies(array(""), start + "[" + String.join(between + ",", events) + end + "]"))
                    .isEqualTo(events);
        }
    }

    @Test
    void theQueryAppliesToEveryEvent() {
        assertThat(decode(
                        lines(
                                "routingKey=k&type=t&priority=3&persistent=0&header.a=b&ttlMs=5&appId=a&replyTo=r&correlationId=c"),
                        "1\n2"))
                .hasSize(2)
                .allSatisfy(message -> {
                    assertThat(message.destination()).isEqualTo(new Destination("orders", "k"));
                    assertThat(message.headers().values()).isEqualTo(Map.of("a", "b"));
                    assertThat(message.properties())
                            .isEqualTo(new io.confirmgate.message.Properties(
                                    "application/json", null, "t", "c", "r", "a", 3L, 5L, null, false));
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /id        | {"o": {"id": 1}, "id": "a"}         | a
            /id        | {"id": 18446744073709551616}        | 18446744073709551616
            /o/id      | {"id": 1, "o": {"id": -2}}          | -2
            /l/1/id    | {"l": [{"id": 1}, {"id": 2}]}       | 2
            /0         | {"0": "a"}                          | a
            /a~1b/c~0d | {"a/b": {"c~d": "e"}}               | e
            /          | {"": "a"}                           | a
            """)
    void aPointerGivesTheIdAndTheRoutingKey(String pointer, String event, String value) {
        Message message = decode(lines("messageIdFrom=" + pointer + "&routingKeyFrom=" + pointer), event)
                .get(0);

        assertThat(message.id()).isEqualTo(value);
        assertThat(message.destination().routingKey()).isEqualTo(value);
        assertThat(message.body()).asString(UTF_8).isEqualTo(event);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                       | no string or integer at '/id'
            {"id": null}             | no string or integer
            {"id": 1.0}              | no string or integer
            {"id": {"id": 1}}        | no string or integer
            {"id": ""}               | must not be empty
            {"id": 2, "id": 3}       | twice
            {"id": "1"}              | already used by item 0
            {"id": 2, "a":           | malformed
            {"id": 2,LF"a": 1}       | does not end on it
            """)
    void aBadEventIsNamed(String event, String cause) {
        String body = "{\"id\": 1}\n\n" + event.replace("LF", "\n") + "\n";

        lines("messageIdFrom=/id").assertInvalid(body, "Item 1", cause);
        assertThat(lines("messageIdFrom=/id").blamedItem(body)).isOne();
    }

    @Test
    void twoEventsCannotShareALine() {
        lines("").assertInvalid("{}{}", "a line of its own");
    }

    @ParameterizedTest
    @CsvSource({
        "messageIdFrom=id, JSON Pointer",
        "messageIdFrom=/a~2, JSON Pointer",
        "messageIdFrom=/a&messageId=b, messageId",
        "routingKeyFrom=/a&routingKey=b, routingKey",
        "messageIdfrom=/a, messageIdFrom",
        "header.CC=a, CC",
        "type=amqp-1.0, type"
    })
    void aBadQueryBlamesNoEvent(String query, String cause) {
        lines(query).assertInvalid("{}", cause);
        assertThat(lines(query).blamedItem("{}")).isNull();
    }

    @Test
    void aJsonBodyMustBeAnArrayWithSomethingInIt() {
        array("").assertInvalid("{}", "array");
        array("").assertInvalid("[]", "empty");
    }

    private static Request lines(String query) {
        return Request.plainEvents(query, "Content-Type", NDJSON);
    }

    private static Request array(String query) {
        return Request.plainEvents(query, "Content-Type", "application/json");
    }

    private static List<Message> decode(Request request, String body) {
        return request.decode(body.getBytes(UTF_8));
    }

    private static List<String> bodies(Request request, String body) {
        return decode(request, body).stream()
                .map(message -> new String(message.body(), UTF_8))
                .toList();
    }
}

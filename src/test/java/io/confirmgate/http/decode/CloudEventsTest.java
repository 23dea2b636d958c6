package io.confirmgate.http.decode;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CloudEventsTest {
    private final Map<String, String> event =
            new HashMap<>(Map.of("specversion", "1.0", "id", "e-1", "source", "/shop", "type", "order.created"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Euro%20%E2%82%AC%20%f0%9f%98%80 | Euro € 😀
            a+b%2525                        | a+b%25
            "quoted \\"text\\""             | quoted "text"
            """)
    void aBinaryAttributeIsUnquotedAndPercentDecodedOnce(String sent, String meant) {
        event.put("subject", sent);

        assertThat(binary().decode(new byte[0]).get(0).headers().values()).containsEntry("cloudEvents_subject", meant);
    }

    @ParameterizedTest
    @CsvSource({"subject, %C0%A0", "subject, 100%", "specversion, 0.3", "not-a-name, x"})
    void aMalformedAttributeIsRefusedByName(String name, String value) {
        event.put(name, value);

        binary().assertInvalid("data", name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"specversion", "id", "source", "type"})
    void aMissingAttributeIsNamedInEveryMode(String name) {
        String whole = json();
        event.remove(name);

        binary().assertInvalid("data", "ce-" + name + " ");
        Request.toExchange("", "Content-Type", "application/cloudevents+json").assertInvalid(json(), " " + name + " ");
        Request.toExchange("", "Content-Type", "application/cloudevents-batch+json")
                .assertInvalid("[" + whole + "," + json() + "]", "Item 1", " " + name + " ");
    }

    @Test
    void aSmallBatchIsSlowWorkWhenALongQueryGoesIntoEveryEvent() {
        String[] batched = {"Content-Type", "application/cloudevents-batch+json"};

        assertThat(Request.toExchange("header.a=short", batched).isQuick(1000)).isTrue();
        assertThat(Request.toExchange("header.a=" + "x".repeat(10_000), batched).isQuick(1000))
                .isFalse();
    }

    private Request binary() {
        return Request.toExchange(
                "",
                event.entrySet().stream()
                        .flatMap(attribute -> Stream.of("CE-" + attribute.getKey(), attribute.getValue()))
                        .toArray(String[]::new));
    }

    private String json() {
        return new JsonObject(new HashMap<String, Object>(event)).encode();
    }
}

package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.confirmgate.admission.Reservation;
import io.confirmgate.http.BatchFormat;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BatchDecoderTest {
    private static final String VALID = item("'text': 'valid'");

    static Stream<Arguments> invalidItems() {
        return Stream.of(
                arguments(item("'text': '', 'routing_key': 'k'"), "routingKey"),
                arguments(item("'text': '', 'type': 'a', 'type': 'a'"), "'type' is given twice"),
                arguments(item("'type': 'no body'"), "exactly one of json, text and base64"),
                arguments(item("'text': '', 'json': 1"), "exactly one of json, text and base64"),
                arguments("{\"text\": \"\"}", "exactly one of exchange and queue"),
                arguments(item("'text': '', 'exchange': 'e'"), "exactly one of exchange and queue"),
                arguments(item("'text': '', 'routingKey': 'k'"), "routingKey"),
                arguments(item("'text': 7"), "text"),
                arguments(item("'text': '\\ud83d'"), "surrogate"),
                arguments(item("'base64': 'not base64!'"), "base64"),
                arguments(item("'text': '', 'messageId': ''"), "messageId"),
                arguments(item("'text': '', 'correlationId': '" + "é".repeat(128) + "'"), "correlationId"),
                arguments(item("'text': '', 'ttlMs': 1500.5"), "ttlMs"),
                arguments(item("'text': '', 'ttlMs': 9223372036854775807"), "ttlMs"),
                arguments(item("'text': '', 'priority': 256"), "priority"),
                arguments(item("'text': '', 'persistent': 1"), "persistent"),
                arguments(item("'text': '', 'headers': {'CC': ['other']}"), "CC"),
                arguments(item("'text': '', 'headers': {'n': 18446744073709551616}"), "'n'"),
                arguments(item("'text': '', 'headers': {'n': 1e400}"), "'n'"),
                arguments(item("'text': '', 'headers': {'n': 0.12345678901234567890123}"), "'n'"),
                arguments(item("'text': '', 'headers': {'x-stream-filter-value': 1}"), "x-stream-filter-value"),
                arguments(item("'text': '', 'headers': {'n': " + "[".repeat(9) + "]".repeat(9) + "}"), "8"),
                arguments(item("'text': '', 'headers': {'n': '" + "x".repeat(65_536) + "'}"), "65536"),
                arguments(item("'json': " + "[".repeat(500_000)), "200"),
                arguments(item("'json': {'a': NaN}"), "line 3, column"),
                arguments(item("'json': {'a': 1,}"), "line 3, column"),
                arguments("[]", "object"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("invalidItems")
    void anInvalidItemRefusesTheBatchNamingItsIndexAndCause(String item, String cause) {
        for (BatchFormat format : BatchFormat.values()) {
            Request.batch(format.contentType())
                    .assertInvalid(format.body(List.of(VALID, VALID, item, VALID)), "Item 2", cause);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JSON   | ''                                | object
            JSON   | {}                                | empty
            JSON   | {"messages": []}                  | empty
            JSON   | []                                | empty
            JSON   | {"messages": VALID}               | array
            JSON   | {"message": [VALID]}              | messages
            JSON   | {"messages": [], "messages": []}  | twice
            JSON   | {"messages": [VALID]} {}          | more after
            JSON   | {"messages": [VALID               | malformed
            NDJSON | ''                                | empty
            NDJSON | VALID {"queue":                   | Item 1
            """)
    void aBrokenEnvelopeIsRefused(BatchFormat format, String body, String cause) {
        Request.batch(format.contentType()).assertInvalid(body.replace("VALID", VALID), cause);
    }

    @Test
    void aNullJsonIsTheBodyOnlyWhereThereIsNoOther() {
        String items = item("'json': null, 'text': 'a'")
                + item("'base64': 'Yg==', 'json': null")
                + item("'json': null, 'text': null");

        assertThat(Request.batch("application/x-ndjson").decode(items.getBytes(UTF_8)))
                .map(message -> new String(message.body(), UTF_8))
                .containsExactly("a", "b", "null");
    }

    @Test
    void aBareArrayIsABatch() {
        assertThat(Request.batch("application/json").decode(("[" + VALID + "," + VALID + "]").getBytes(UTF_8)))
                .hasSize(2);
    }

    @Test
    void aRefusalHasAnItemOnlyIfRemovingThatItemWouldHelp() {
        Request request = Request.batch("application/x-ndjson");
        String three = (VALID + "\n").repeat(3);

        assertThat(request.blamedItem(three + item("'text': 1"))).isEqualTo(3);
        assertThat(request.blamedItem(three + "{]")).isEqualTo(3);
        assertThat(request.within("publish.max-message-size=4").blamedItem(three))
                .isZero();
        assertThat(request.within("batch.max-messages=2").blamedItem(three)).isNull();
        assertThat(request.within("queue.max-messages=2").blamedItem(three)).isNull();
        assertThat(Request.batch("republish=maybe", "Content-Type", "application/x-ndjson")
                        .blamedItem(three))
                .isNull();
        assertThat(Request.batch("", "Content-Type", "application/x-ndjson", "tracestate", "\u00ff")
                        .blamedItem(three))
                .isNull();
    }

    @Test
    void aBodyInAnotherEncodingIsRefusedRatherThanGuessedAt() {
        String batch = BatchFormat.JSON.body(List.of(item("'json': 'café'")));
        for (byte[] body : List.of(batch.getBytes(ISO_8859_1), batch.getBytes(UTF_16))) {
            Request.batch("application/json").assertRefused(body, Outcome.Kind.INVALID, "UTF-8");
        }
    }

    @Test
    void anotherContentTypeIsRefusedWithTheRightOnes() {
        Request.batch("text/plain").assertInvalid(VALID, "application/json", "application/x-ndjson");
    }

    @Test
    void oneIdTwiceForADestinationNamesBothItems() {
        String twin = item("'messageId': 'twin', 'text': ''");

        Request.batch("application/json")
                .assertInvalid(BatchFormat.JSON.body(List.of(VALID, twin, twin)), "Item 2", "item 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'text': 'X'", "'json': 'X'", "'json': {'X': 1}", "'json': 1X"})
    void aTextFarOverTheLimitIsTooLarge(String field) {
        byte[] body = item(field).replace("X", "1".repeat(3 << 20)).getBytes(UTF_8);

        Request.batch("application/x-ndjson").assertRefused(body, Outcome.Kind.TOO_LARGE, "Item 0", "max-message-size");
    }

    @Test
    void decodingStopsAtTheFirstItemThatFindsNoRoom() {
        Request request = Request.batch("application/x-ndjson");
        byte[] body = (VALID + "\n").repeat(100).getBytes(UTF_8);
        List<Message> built = new ArrayList<>();

        assertThatThrownBy(() -> request.decoding()
                        .decode(new BatchDecoder(request.head()), body, built::add, bytes -> {
                            if (built.size() == 3) {
                                throw new Refusal(Reservation.FULL);
                            }
                        }))
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.outcome()).isEqualTo(Reservation.FULL));
        assertThat(built).hasSize(3);
    }

    @Test
    void onlyASmallBatchIsDecodedOnTheEventLoop() {
        assertThat(Request.batch("application/json").isQuick(30_000)).isTrue();
        assertThat(Request.batch("application/json").isQuick(40_000)).isFalse();
    }

    /** An item for a queue, with more fields written in single quotes. */
    private static String item(String fields) {
        return ("{'queue': 'q', " + fields + "}").replace('\'', '"');
    }
}

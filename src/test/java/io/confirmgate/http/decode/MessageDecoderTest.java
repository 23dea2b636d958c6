package io.confirmgate.http.decode;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageDecoderTest {

    @ParameterizedTest
    @CsvSource({
        "ttlMs=1500.5, ttlMs",
        "ttlMs=-1, ttlMs",
        "ttlMs=0, ttlMs",
        "ttlMs=60s, ttlMs",
        "ttlMs=315360000001, ttlMs",
        "ttlMs=9223372036854775807, ttlMs",
        "priority=256, priority",
        "priority=-1, priority",
        "persistent=yes, persistent",
        "republish=2, republish",
        "headers={, headers",
        "headers=1, headers",
        "headers={}{}, headers",
        "headers={\"CC\":[]}, CC",
        "headers={\"a\":1}&header.a=1, is given twice",
        "header.a=1&headers={\"a\":1}, is given twice",
        "messageId=, messageId",
        "type=a&type=b, type",
        "header.a=1&header.a=2, header.a",
        "userId=guest, userId",
        "routingKey=%ff, routingKey",
        "header.a=%c3, header.a",
        "header.CC=other, CC",
        "header.BCC=other, BCC",
        "header.x-death=1, x-death",
        "header.x-first-death-queue=q, x-first-death-queue",
        "header.x-last-death-reason=r, x-last-death-reason",
        "header.x-amqp-1.0-properties=p, x-amqp-1.0-properties",
        "header.x-basic-type=t, x-basic-type",
        "header.x-exchange=e, x-exchange",
        "header.x-routing-key=k, x-routing-key",
        "header.x-cc=c, x-cc",
        "header.x-delay=100, x-delay",
        "type=amqp-1.0, type",
        "messageId=urn:uuid:zzzzzzzz-zzzz-zzzz-zzzz-zzzzzzzzzzzz, messageId",
        "correlationId=urn:uuid:zzzzzzzz-zzzz-zzzz-zzzz-zzzzzzzzzzzz, correlationId",
        "replyTo=amq.rabbitmq.reply-to, replyTo",
        "replyTo=amq.rabbitmq.reply-to.abc, replyTo"
    })
    void aBadParameterIsRefusedByName(String query, String field) {
        Request.toExchange(query).assertInvalid("", field);
    }

    @Test
    void aQueryTakesTypedHeadersAndBooleansAsDigits() {
        Message message = Request.toExchange(
                        "persistent=0&republish=1&header.a=1&headers=%7B\"n\":1,\"l\":[true,null,\"%C3%A9\"]%7D")
                .decode(new byte[0])
                .get(0);

        assertThat(message.headers().values())
                .isEqualTo(Map.of("a", "1", "n", 1L, "l", Arrays.asList(true, null, "é")));
        assertThat(message.properties().persistent()).isFalse();
        assertThat(message.envelope().repeats()).isEqualTo(Envelope.Repeats.IGNORED);
    }

    @ParameterizedTest
    @CsvSource({"routingkey, routingKey", "routing_key, routingKey", "priorty, priority"})
    void aMisspelledParameterIsRefusedWithItsRightSpelling(String typo, String spelling) {
        Request.toExchange(typo + "=1").assertInvalid("", typo, spelling);
    }
}

package io.confirmgate.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Digest;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Sender;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HashesTest {
    /** Replicas of different releases read each other's keys. To change these values, raise the prefix's version. */
    @Test
    void bothVersionsOfTheRedisFormatAreFixed() {
        Hashes hashes = hashes("/", "billing", builder -> builder);
        assertThat(SharedIds.redisKey(new Digest(1, 2), hashes.key()))
                .isEqualTo("confirmgate:v2:84d2dbf87846508a38547fbb80592b0c");
        assertThat(SharedIds.VERSION_1_PREFIX + hashes.key().hex())
                .isEqualTo("confirmgate:v1:1d10d2c295746476411d8f660607b1ca");
        assertThat(hashes.content().hex()).isEqualTo("14916cb9bb383be469a92578c6423f0e");
    }

    @Test
    void anIdIsScopedToVhostClientExchangeAndRoutingKey() {
        assertThat(Stream.of(
                                hashes("/", "billing", builder -> builder),
                                hashes("other", "billing", builder -> builder),
                                hashes("/", "shipping", builder -> builder),
                                hashes("/", "billing", builder -> builder.routingKey("order.paid")),
                                hashes(
                                        "/",
                                        "billing",
                                        builder -> builder.exchange("order").routingKey("sorder.created")))
                        .map(Hashes::key))
                .doesNotHaveDuplicates();
    }

    @Test
    void everyPropertyAndHeaderIsContentButTraceContextIsNot() {
        Stream<UnaryOperator<MessageBuilder>> properties = Stream.of(
                builder -> builder.contentType("1"),
                builder -> builder.contentEncoding("1"),
                builder -> builder.type("1"),
                builder -> builder.correlationId("1"),
                builder -> builder.replyTo("1"),
                builder -> builder.appId("1"),
                builder -> builder.priority(1),
                builder -> builder.ttlMs(1),
                builder -> builder.timestampSeconds(1));
        Stream<UnaryOperator<MessageBuilder>> others = Stream.of(
                builder -> builder,
                builder -> builder.persistent(false),
                builder -> builder.header("c", "1"),
                builder -> builder.header("c", 1L),
                builder -> builder.header("c", 1.0),
                builder -> builder.header("c", null));
        assertThat(Stream.concat(properties, others)
                        .map(change -> hashes("/", "billing", change).content()))
                .doesNotHaveDuplicates();
        assertThat(hashes(
                        "/",
                        "billing",
                        builder -> builder.header("traceparent", "x").header("tracestate", "y")))
                .isEqualTo(hashes("/", "billing", builder -> builder));
    }

    private static Hashes hashes(String vhost, String client, UnaryOperator<MessageBuilder> change) {
        MessageBuilder builder = new MessageBuilder()
                .exchange("orders")
                .routingKey("order.created")
                .id("e-1")
                .contentType("text/plain")
                .priority(3)
                .header("b", List.of("x", true))
                .header("a", 7L);
        return Hashes.of(
                new Sender(client, "default", vhost), change.apply(builder).build("hello".getBytes(UTF_8)));
    }
}

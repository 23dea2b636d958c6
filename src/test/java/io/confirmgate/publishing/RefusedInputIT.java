package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.exchangePath;
import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.encode;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Requests.warm;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Route;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Input that would be altered, or would hurt the channel, the connection or a consumer, never leaves the gateway. */
class RefusedInputIT {
    private static final int MAX_MESSAGE_SIZE = 1024 * 1024;
    private static final String BYTES_256 = encode("é".repeat(128));
    private static final String BYTES_255 = encode("é".repeat(127) + "e");

    private static final Broker broker = Broker.shared();
    private static final Gateway gateway = Gateway.shared();
    private static final Route route = warm(gateway, broker, broker.route());

    private final long channelErrors = channelErrors();

    @AfterEach
    void nothingWasStoredAndTheNextMessageIsConfirmedOnAnUnharmedChannel() {
        HttpReply next = gateway.post(route.path(), "next");

        assertThat(next.summary()).isEqualTo(CONFIRMED);
        assertThat(broker.drainIds(route.queue())).containsExactly(next.field("messageId"));
        assertThat(channelErrors()).isEqualTo(channelErrors);
    }

    private static long channelErrors() {
        return broker.log().lines().filter(line -> line.contains("rror on")).count();
    }

    @ParameterizedTest
    @ValueSource(strings = {"routingKey", "messageId", "correlationId", "type", "replyTo", "appId"})
    void aShortStringIsLimitedTo255BytesNotCharacters(String field) {
        assertInvalid(gateway.post(route.path(field + "=" + BYTES_256), ""), field, "255");
        assertStored(gateway.post(route.path(field + "=" + BYTES_255), ""));
    }

    @Test
    void namesAndContentHeadersAreShortStringsToo() {
        assertInvalid(gateway.post(route.path("header." + BYTES_256 + "=v"), ""), "header", "255");
        assertInvalid(gateway.post(exchangePath(BYTES_256), ""), "exchange", "255");
        assertInvalid(gateway.post(queuePath(BYTES_256), ""), "queue", "255");
        assertInvalid(gateway.post(route.path(), "", "Content-Type", "x".repeat(256)), "content", "255");
        assertInvalid(gateway.post(route.path(), "", "Content-Encoding", "x".repeat(256)), "encoding", "255");
        assertStored(gateway.post(route.path("header." + BYTES_255 + "=v"), ""));
    }

    @Test
    void aHeaderThatWouldRoutePastTheGrantsIsRefusedByName() {
        assertInvalid(gateway.post(route.path("header.CC=other"), ""), "CC");
    }

    @Test
    void theDirectReplyQueueIsRefused() {
        assertInvalid(gateway.post(queuePath("amq.rabbitmq.reply-to.abc"), ""), "queue");
    }

    @Test
    void anEmptyIdAndTwoIdsThatDisagreeAreRefused() {
        assertInvalid(gateway.post(route.path(), "", "Idempotency-Key", "\"\""), "Idempotency-Key");
        assertInvalid(
                gateway.post(route.path("messageId=a"), "", "Idempotency-Key", "b"), "Idempotency-Key", "messageId");
        assertInvalid(
                gateway.post(route.path(), "", "Idempotency-Key", "a", "Idempotency-Key", "b"), "Idempotency-Key");
    }

    @ParameterizedTest
    @ValueSource(strings = {"100%", "%zz"})
    void aBrokenEscapeIsRefused(String value) throws IOException {
        try (var connection = new RawConnection(gateway)) {
            assertInvalid(connection.post(route.path("routingKey=" + value), ""), "routingKey");
        }
    }

    @Test
    void aBodyOneByteOverTheLimitIsTooLargeWithALengthOrInChunks() {
        byte[] over = new byte[MAX_MESSAGE_SIZE + 1];
        var chunked =
                gateway.request(route.path()).POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(over)));

        for (HttpReply reply : replies(List.of(gateway.postAsync(route.path(), over), gateway.send(chunked)))) {
            assertProblem(reply, "413 too-large");
            assertThat(reply.field("detail")).contains("" + MAX_MESSAGE_SIZE);
        }
        assertStored(gateway.post(route.path(), new byte[MAX_MESSAGE_SIZE]));
    }

    @Test
    void aCallerThatSendsAllOfAHugeBodyBeforeReadingGetsIts413NotAReset() throws IOException {
        byte[] huge = new byte[12 * MAX_MESSAGE_SIZE];
        try (var connection = new RawConnection(gateway)) {
            connection.beginPost(route.path(), huge.length);
            connection.send(huge);
            assertProblem(connection.reply(), "413 too-large");
        }
    }

    private static void assertInvalid(HttpReply reply, String... named) {
        assertProblem(reply, "400 invalid");
        for (String name : named) {
            assertThat(reply.field("detail")).containsIgnoringCase(name);
        }
    }

    private static void assertStored(HttpReply reply) {
        assertThat(reply.summary()).isEqualTo(CONFIRMED);
        assertThat(broker.drainIds(route.queue())).containsExactly(reply.field("messageId"));
    }
}

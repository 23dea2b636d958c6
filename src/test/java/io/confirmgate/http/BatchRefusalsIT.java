package io.confirmgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Tools;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Batches that are refused whole: no test here leaves a message in the queue. */
class BatchRefusalsIT {
    private static final String[] AS_SHOP = {"Authorization", "Bearer a-key-for-this-test"};
    private static final Broker BROKER = Broker.shared();
    private static final String QUEUE = BROKER.queue();
    private static final String VALID = item("'text': 'valid'");

    private static FaultProxy proxy;
    private static Gateway gateway;

    @BeforeAll
    static void start() {
        proxy = FaultProxy.to(BROKER);
        gateway = Gateway.on(proxy)
                .client("shop", "a-key-for-this-test", "queue:" + QUEUE)
                .set("confirmgate.publish.max-message-size", "100K")
                .set("confirmgate.batch.max-size", "1M")
                .set("confirmgate.batch.max-messages", 10)
                .set("confirmgate.queue.max-messages", 16)
                .start();
    }

    @AfterAll
    static void stop() {
        gateway.close();
        proxy.close();
    }

    @AfterEach
    void nothingWasPublishedAndTheGatewayStillWorks() {
        HttpReply next = BatchFormat.JSON.post(gateway, List.of(item("'text': ''")), AS_SHOP);
        assertThat(BROKER.drainIds(QUEUE))
                .containsExactly(next.json().at("/results/0/messageId").asText());
    }

    @ParameterizedTest
    @EnumSource
    void anInvalidItemRefusesTheBatch(BatchFormat format) {
        assertRefused(
                format.post(gateway, List.of(VALID, VALID, item("'text': 7"), VALID), AS_SHOP),
                "400 invalid",
                "Item 2",
                "text");
    }

    @Test
    void aForbiddenItemRefusesTheBatch() {
        HttpReply reply = BatchFormat.JSON.post(gateway, List.of(VALID, VALID.replace(QUEUE, "other")), AS_SHOP);

        assertRefused(reply, "403 forbidden", "Item 1");
    }

    @ParameterizedTest
    @EnumSource
    void aBatchOverALimitNamesTheLimit(BatchFormat format) {
        String oversized = item("'text': '" + "x".repeat(102_401) + "'");

        assertRefused(
                format.post(gateway, Collections.nCopies(11, VALID), AS_SHOP), "413 too-large", "batch.max-messages");
        assertRefused(
                format.post(gateway, List.of(VALID, oversized), AS_SHOP),
                "413 too-large",
                "Item 1",
                "max-message-size");
        assertRefused(format.post(gateway, " ".repeat((1 << 20) + 1), AS_SHOP), "413 too-large", "batch.max-size");
    }

    @Test
    void aBatchThatOnlyPartlyFitsTheQueueIsNotAdmitted() {
        List<String> ten = Collections.nCopies(10, VALID);
        CompletableFuture<HttpReply> first;
        try (Fault held = proxy.holdReplies()) {
            // The common pool may have a single worker, and the HTTP client needs it to deliver the metrics.
            first = CompletableFuture.supplyAsync(
                    () -> BatchFormat.JSON.post(gateway, ten, AS_SHOP),
                    task -> Tools.daemon(task).start());
            gateway.awaitMetric("confirmgate_pending_messages", 10);

            assertThat(BatchFormat.JSON.post(gateway, ten, AS_SHOP).summary()).isEqualTo("503 not-sent overloaded");
        }

        assertThat(first.join().summary()).isEqualTo("202 confirmed");
        assertThat(BROKER.drain(QUEUE)).hasSize(10);
    }

    private static void assertRefused(HttpReply reply, String verdict, String... causes) {
        assertThat(reply.summary()).as(reply.body()).isEqualTo(verdict);
        assertThat(reply.field("detail")).contains(causes);
        assertThat(reply.json().has("results")).isFalse();
    }

    /** An item for the queue, with more fields written in single quotes. */
    private static String item(String fields) {
        return ("{'queue': '" + QUEUE + "', " + fields + "}").replace('\'', '"');
    }
}

package io.confirmgate.teams;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Redis;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RateLimitIT {
    private static final String LIMITED = "429 rate-limited";

    private final Broker broker = Broker.shared();
    private final String queue = broker.queue();
    private final String full = broker.queue("classic", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));

    @Test
    void overItsRateAClientGets429AndNothingIsSentWhileAnIdInDoubtStays504() {
        try (Gateway gateway = Gateway.on(broker)
                .client("slow", "slow", "queue:" + queue + ",queue:" + full)
                .set("confirmgate.clients.slow.rate-limit", "1/h")
                .set("confirmgate.clients.slow.burst", 3)
                .client("bulk", "bulk", "queue:" + queue)
                .set("confirmgate.clients.bulk.rate-limit", "10/s")
                .client("free", "free", "queue:" + queue)
                .start()) {
            assertThat(post(gateway, "slow", queue, "stored").summary()).isEqualTo(CONFIRMED);
            assertThat(post(gateway, "slow", full, "doubted").status()).isEqualTo(502);
            HttpReply pair = batch(gateway, "slow", 2);
            assertThat(pair.summary()).isEqualTo(LIMITED);
            assertThat(pair.json().get("results").findValuesAsText("status")).containsExactly("429", "429");
            assertThat(post(gateway, "slow", queue, "last").summary()).isEqualTo(CONFIRMED);

            HttpReply over = post(gateway, "slow", queue, "over");
            assertThat(over.summary()).isEqualTo(LIMITED);
            assertThat(over.field("retryable") + over.field("messageId")).isEqualTo("trueover");
            assertThat(Integer.parseInt(over.header("Retry-After"))).isBetween(3000, 3600);
            HttpReply doubted = post(gateway, "slow", full, "doubted");
            assertThat(doubted.summary()).isEqualTo(UNKNOWN);
            assertThat(Integer.parseInt(doubted.header("Retry-After"))).isBetween(3000, 3600);
            assertThat(post(gateway, "slow", queue, "stored").summary()).isEqualTo(DUPLICATE);
            assertThat(post(gateway, "free", queue, "other").summary()).isEqualTo(CONFIRMED);
            assertThat(broker.drainIds(queue)).containsExactly("stored", "last", "other");

            assertThat(batch(gateway, "bulk", 1000).summary()).isEqualTo(CONFIRMED);
            HttpReply unread = batch(gateway, "bulk", 1000);
            assertThat(unread.summary()).isEqualTo(LIMITED);
            assertThat(Integer.parseInt(unread.header("Retry-After"))).isBetween(40, 100);
            assertThat(broker.drain(queue)).hasSize(1000);
            assertThat(gateway.metric("confirmgate_messages_total", "outcome=rate-limited", "client=slow"))
                    .isEqualTo(3);
        }
    }

    @Test
    void aRefusedBatchCountsAgainstTheQueueWhileRedisIsAskedAboutItsIds() {
        try (Redis redis = Redis.start();
                Gateway gateway = Gateway.on(broker)
                        .client("slow", "slow", "queue:" + queue)
                        .set("confirmgate.clients.slow.rate-limit", "1/h")
                        .set("confirmgate.clients.slow.burst", 2)
                        .set("confirmgate.idempotency.redis-uri", redis.uri())
                        .set("confirmgate.idempotency.redis-timeout", "120s")
                        .start()) {
            assertThat(post(gateway, "slow", queue, "first").summary()).isEqualTo(CONFIRMED);
            CompletableFuture<HttpReply> refused;

            try (Fault hung = redis.hang()) {
                refused = gateway.postAsync(
                        queuePath(queue).replace("/messages", "/batches"),
                        ("\"" + "x".repeat(99_998) + "\"\n").repeat(2),
                        "Authorization",
                        "Bearer slow",
                        "Content-Type",
                        "application/x-ndjson",
                        "Idempotency-Key",
                        "batch");
                // Longer than reading and decoding could account for.
                eventually()
                        .during(Duration.ofSeconds(1))
                        .until(() -> gateway.metric("confirmgate_pending_bytes") >= 200_000);
            }

            assertThat(refused.join().summary()).isEqualTo(LIMITED);
            gateway.awaitMetric("confirmgate_pending_bytes", 0);
            assertThat(broker.drainIds(queue)).containsExactly("first");
        }
    }

    private static HttpReply post(Gateway gateway, String key, String queue, String id) {
        return gateway.post(queuePath(queue) + "?messageId=" + id, "", "Authorization", "Bearer " + key);
    }

    private HttpReply batch(Gateway gateway, String key, int items) {
        String item = "{\"queue\": \"" + queue + "\", \"text\": \"long enough for a large batch\"}\n";
        return gateway.post(
                "/v1/batches",
                item.repeat(items),
                "Authorization",
                "Bearer " + key,
                "Content-Type",
                "application/x-ndjson");
    }
}

package io.confirmgate.teams;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import java.util.Map;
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

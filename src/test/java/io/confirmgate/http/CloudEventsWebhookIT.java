package io.confirmgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What senders of CloudEvents webhooks expect beside the delivery itself. */
class CloudEventsWebhookIT {
    private static final Route ROUTE = Broker.shared().route();

    private static Gateway gateway;

    @BeforeAll
    static void start() {
        String grant = "exchange:" + ROUTE.exchange() + ":#";
        gateway = Gateway.on(Broker.shared())
                .client("free", "free", grant)
                .client("limited", "limited", grant)
                .set("confirmgate.clients.limited.rate-limit", "10/s")
                .start();
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @ParameterizedTest
    @CsvSource({"free, /v1/exchanges/a%2Fb/messages?routingKey=k, *", "limited, /v1/queues/q/messages, 600"})
    void theHandshakeConsentsAndGivesTheClientsRate(String key, String target, String rate) {
        HttpReply reply = options(target, key, "events.example");

        assertThat(reply.status()).isEqualTo(200);
        assertThat(reply.header("WebHook-Allowed-Origin")).isEqualTo("events.example");
        assertThat(reply.header("WebHook-Allowed-Rate")).isEqualTo(rate);
        assertThat(reply.header("Allow")).isEqualTo("POST");
        assertThat(reply.header("Confirmgate-Outcome")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "/v1/queues/q/messages, wrong, events.example, 401 unauthenticated",
        "/v1/queues/q/messages, free, two words, 400 invalid",
        "/v1/batches, free, events.example, 405 invalid"
    })
    void otherwiseThereIsNoConsent(String target, String key, String origin, String verdict) {
        HttpReply reply = options(target, key, origin);

        Requests.assertProblem(reply, verdict);
        assertThat(reply.header("WebHook-Allowed-Origin")).isEmpty();
    }

    @Test
    void anEmptyBatchIsConfirmed() {
        HttpReply reply = gateway.post(
                ROUTE.path(),
                "[]",
                "Content-Type",
                "application/cloudevents-batch+json",
                "Authorization",
                "Bearer limited");

        assertThat(reply.status()).isEqualTo(202);
        assertThat(reply.body()).isEqualTo("{\"outcome\":\"confirmed\",\"results\":[]}");
        Requests.awaitNothingPending(gateway);
    }

    private static HttpReply options(String target, String key, String origin) {
        return HttpReply.of(gateway.api()
                .header("Authorization", "Bearer " + key)
                .header("WebHook-Request-Origin", origin)
                .options(target));
    }
}

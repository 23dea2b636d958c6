package io.confirmgate.publishing;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import io.confirmgate.message.Headers;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import java.util.List;
import org.junit.jupiter.api.Test;

class StampsIT {
    private static final String[] SHOP = {"Authorization", "Bearer shop-key"};
    private static final String FORGED = "&header.x-confirmgate-client=bank&header.x-confirmgate-dedup-id=1";

    private final Broker broker = Broker.shared();
    private final Route route = broker.route();

    @Test
    void oneIdInOneScopeHasOneDedupIdInEveryFormatAndAnotherInAnyOtherScope() {
        String grant = "exchange:" + route.exchange() + ":#";
        try (Gateway gateway = Gateway.on(broker)
                .set("confirmgate.compat.enabled", true)
                .client("shop", "shop-key", grant)
                .client("anonymous", "other-key", grant)
                .start()) {
            gateway.post(route.path("routingKey=k&messageId=1" + FORGED), "", SHOP);
            assertThat(gateway.post(route.path("routingKey=k&messageId=1"), "", SHOP)
                            .summary())
                    .as("a caller's stamps are no part of its message")
                    .isEqualTo(Requests.DUPLICATE);
            gateway.post(
                    "/v1/batches?republish=true",
                    """
                    {"exchange": "%s", "routingKey": "k", "messageId": "1", "text": "changed"}""".formatted(route.exchange()),
                    SHOP[0],
                    SHOP[1],
                    "Content-Type",
                    "application/x-ndjson");
            gateway.post("/api/exchanges/%2F/" + route.exchange() + "/publish", """
                    {"properties": {"message_id": "1"}, "routing_key": "k", "payload": "", "payload_encoding": "string"}""", SHOP);
            assertThat(stamps(Stamps.DEDUP_ID, broker.drain(route.queue())))
                    .hasSize(3)
                    .containsOnly(dedupIdOf("shop"));

            gateway.post(route.path("routingKey=k&messageId=1&republish=true" + FORGED), "", SHOP);
            gateway.post(route.path("routingKey=other&messageId=1"), "", SHOP);
            for (String source : List.of("/a", "/b")) {
                gateway.post(
                        route.path(),
                        """
                        {"specversion": "1.0", "id": "1", "type": "k", "source": "%s"}""".formatted(source),
                        SHOP[0],
                        SHOP[1],
                        "Content-Type",
                        "application/cloudevents+json");
            }
            gateway.post(route.path("routingKey=k&messageId=1"), "", "Authorization", "Bearer other-key");
            List<Delivery> others = broker.drain(route.queue());
            assertThat(stamps(Stamps.DEDUP_ID, others))
                    .doesNotHaveDuplicates()
                    .allMatch(id -> id.matches("[0-9a-f]{32}"));
            assertThat(stamps(Stamps.CLIENT, others)).containsExactly("shop", "shop", "shop", "shop", "anonymous");
        }
    }

    @Test
    void theAnonymousCallerCannotPassForAClient() {
        Gateway.shared().post(route.path("routingKey=k&messageId=1" + FORGED), "");

        assertThat(broker.drain(route.queue())
                        .get(0)
                        .getProperties()
                        .getHeaders()
                        .toString())
                .isEqualTo("{x-confirmgate-dedup-id=" + dedupIdOf(null) + "}");
    }

    @Test
    void headersAtTheirLimitLeaveRoomForTheStamps() {
        String item = """
                {"queue": "%s", "text": "", "headers": {"h": "%s"}}""".formatted(route.queue(), "x".repeat(Headers.MAX_BYTES - 7));

        Gateway.shared().post("/v1/batches", item, "Content-Type", "application/x-ndjson");

        assertThat(broker.drain(route.queue()).get(0).getProperties().getHeaders())
                .containsOnlyKeys("h", Stamps.DEDUP_ID);
    }

    private String dedupIdOf(String client) {
        return Stamps.of(
                        client,
                        new MessageBuilder()
                                .exchange(route.exchange())
                                .routingKey("k")
                                .id("1")
                                .envelope())
                .dedupId();
    }

    private static List<String> stamps(String name, List<Delivery> messages) {
        return messages.stream()
                .map(message ->
                        String.valueOf(message.getProperties().getHeaders().get(name)))
                .toList();
    }
}

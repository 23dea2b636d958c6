package io.confirmgate.webhooks;

import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UnverifiedBodiesIT {
    private static final Broker BROKER = Broker.shared();
    private static final int MEGABYTE = 1 << 20;

    private final Route route = BROKER.route();
    private final List<RawConnection> strangers = new ArrayList<>();

    @AfterEach
    void hangUp() {
        strangers.forEach(RawConnection::close);
    }

    @Test
    void aFloodOfThemTakesNothingFromClientsOrFromAnotherWebhook() throws IOException {
        try (Gateway gateway = configure(Gateway.on(BROKER))
                .client("shop", "key", "queue:" + route.queue())
                .start()) {
            fillTheShare(gateway);
            String large = "x".repeat(MEGABYTE);

            assertThat(gateway.metric("confirmgate_unverified_bytes")).isBetween(4.0 * MEGABYTE, 8.0 * MEGABYTE);
            assertThat(gateway.metric("confirmgate_pending_bytes")).isZero();
            assertThat(List.of(
                            gateway.post(
                                    Gateway.queuePath(route.queue()) + "?messageId=client",
                                    large,
                                    "Authorization",
                                    "Bearer key"),
                            gateway.post("/v1/webhooks/other", large, Hmac.github("s", "other", "push", large))))
                    .map(HttpReply::summary)
                    .containsOnly("202 confirmed");
            assertThat(deliver(gateway, "flooded", "large", large)).isEqualTo(Requests.OVERLOADED);
            assertThat(BROKER.drainIds(route.queue())).containsExactly("client", "other");

            hangUp();
            gateway.awaitMetric("confirmgate_unverified_bytes", 0);
        }
    }

    @Test
    void aRepeatThatIsTurnedAwayUnreadStaysInDoubt() throws IOException {
        try (FaultProxy proxy = FaultProxy.to(BROKER);
                Gateway gateway = configure(Gateway.on(proxy)).start()) {
            deliver(gateway, "flooded", "warm", "");
            try (Fault held = proxy.holdReplies()) {
                var first = gateway.postAsync("/v1/webhooks/flooded", "a", Hmac.github("s", "1", "push", "a"));
                eventually().until(() -> BROKER.depth(route.queue()) == 2);
                proxy.cut();
                assertThat(first.join().summary()).isEqualTo(Requests.UNKNOWN);
            }
            fillTheShare(gateway);

            assertThat(deliver(gateway, "flooded", "1", "x".repeat(MEGABYTE))).isEqualTo(Requests.UNKNOWN);
        }
    }

    private Gateway configure(Gateway gateway) {
        for (String name : List.of("flooded", "other")) {
            String prefix = "confirmgate.webhooks." + name;
            gateway.set(prefix + ".scheme", "github")
                    .set(prefix + ".secret", "s")
                    .set(prefix + ".exchange", route.exchange());
        }
        return gateway;
    }

    /** Far more than the whole queue would take, and none of it ever finished. */
    private void fillTheShare(Gateway gateway) throws IOException {
        for (int i = 0; i < 100; i++) {
            var stranger = new RawConnection(gateway);
            strangers.add(stranger);
            stranger.beginPost("/v1/webhooks/flooded", MEGABYTE, "X-Hub-Signature-256: sha256=00");
            stranger.send(new byte[MEGABYTE - 1]);
        }
    }

    private static String deliver(Gateway gateway, String webhook, String id, String body) {
        return gateway.post("/v1/webhooks/" + webhook, body, Hmac.github("s", id, "push", body))
                .summary();
    }
}

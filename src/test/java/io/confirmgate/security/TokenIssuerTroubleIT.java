package io.confirmgate.security;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.OVERLOADED;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tokens whose issuer is slow or away. The client also has a key, with which it can start a doubt. */
class TokenIssuerTroubleIT {
    private static final String[] BY_KEY = {"Authorization", "Bearer a-key-for-this-test"};

    private final Broker broker = Broker.shared();
    private final Route route = broker.route();
    private final TokenIssuer issuer = new TokenIssuer();
    private final FaultProxy wayToIssuer = FaultProxy.to(issuer.port());
    private final Gateway gateway = Gateway.on(broker)
            .set("quarkus.oidc.auth-server-url", "http://" + LOOPBACK + ":" + wayToIssuer.port())
            .set("quarkus.oidc.discovery-enabled", false)
            .set("quarkus.oidc.jwks-path", "keys")
            .set("quarkus.oidc.token.issuer", TokenIssuer.NAME)
            .set("quarkus.oidc.token.audience", TokenIssuer.AUDIENCE)
            .set("confirmgate.clients.shop.jwt-subject", "shop")
            .client("shop", "a-key-for-this-test", "exchange:" + route.exchange() + ":#");

    @AfterEach
    void stop() {
        gateway.close();
        wayToIssuer.close();
        issuer.close();
    }

    @Test
    void aRetryThatCannotBeAuthenticatedIsNotToldThatNothingIsStored() {
        broker.bind(
                route.exchange(),
                broker.queue("classic", Map.of("x-max-length", 0, "x-overflow", "reject-publish")),
                "#");
        String[] byToken = {"Authorization", "Bearer " + issuer.token("shop")};
        try (Fault outage = wayToIssuer.outage()) {
            gateway.start();
            assertThat(gateway.post(route.path("messageId=m"), "", BY_KEY).status())
                    .isEqualTo(502);

            assertThat(gateway.post(route.path("messageId=m"), "", byToken).summary())
                    .isEqualTo(UNKNOWN);
            assertThat(gateway.post(route.path("messageId=new"), "", byToken).summary())
                    .isEqualTo(OVERLOADED);
        }
        assertThat(broker.drainIds(route.queue())).containsExactly("m");
    }

    @Test
    void aFailedFetchOfRotatedKeysIsA503UntilTheNextFetchWorksAndOnlyAKeyThatTheIssuerLacksIsA401() {
        gateway.start();
        issuer.rotateKey();
        String[] withdrawnKey = {"Authorization", "Bearer " + issuer.token("shop")};
        issuer.rotateKey();
        String[] newKey = {"Authorization", "Bearer " + issuer.token("shop")};

        try (Fault outage = wayToIssuer.outage()) {
            assertThat(replies(atOnce(5, i -> gateway.postAsync(route.path(), "", newKey))))
                    .map(HttpReply::summary)
                    .containsOnly(OVERLOADED);
            assertThat(gateway.post(route.path(), "", "Authorization", "Bearer not.a.token")
                            .status())
                    .isEqualTo(401);
        }

        assertThat(replies(atOnce(5, i -> gateway.postAsync(route.path(), "", newKey))))
                .map(HttpReply::summary)
                .containsOnly(CONFIRMED);
        assertThat(gateway.post(route.path(), "", withdrawnKey).status()).isEqualTo(401);
        assertThat(broker.drain(route.queue())).hasSize(5);
    }

    @Test
    void bodiesThatArriveWhileTheIssuerIsAskedAreCountedAndArriveWhole() {
        gateway.start();
        issuer.rotateKey();
        String[] byToken = {"Authorization", "Bearer " + issuer.token("shop")};
        byte[] large = new byte[900_000];
        new Random(1).nextBytes(large);
        CompletableFuture<HttpReply> reply;
        try (Fault slow = wayToIssuer.holdReplies()) {
            reply = gateway.postAsync(route.path(), large, byToken);

            eventually().until(() -> gateway.metric("confirmgate_connections_bytes") > 16_384);
            assertThat(gateway.metric("confirmgate_connections_bytes")).isLessThan(large.length / 2.0);
            assertThat(gateway.metric("confirmgate_pending_bytes")).isZero();
        }
        assertThat(reply.join().summary()).isEqualTo(CONFIRMED);
        assertThat(gateway.post(route.path(), "small", "Authorization", "Bearer " + issuer.token("shop"))
                        .summary())
                .isEqualTo(CONFIRMED);
        assertThat(broker.drain(route.queue())).map(Delivery::getBody).containsExactly(large, "small".getBytes(UTF_8));
    }
}

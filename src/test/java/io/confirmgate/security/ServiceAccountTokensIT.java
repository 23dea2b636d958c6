package io.confirmgate.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.confirmgate.security.Format.Target;
import io.confirmgate.testing.ApiKey;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.KubeApiServer;
import io.confirmgate.testing.NeedsOutsideTools;
import io.confirmgate.testing.Tools;
import java.net.URI;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Set up as docs/security.md describes. */
@NeedsOutsideTools
class ServiceAccountTokensIT {
    private static final Broker broker = Broker.shared();
    private static final Target jobs = Target.queue(broker.queue());
    private static final ApiKey key = ApiKey.generate("cron");
    private static KubeApiServer cluster;
    private static Gateway gateway;
    private static String ordersToken;

    @BeforeAll
    static void start() {
        cluster = new KubeApiServer();
        cluster.kubectl(
                "create",
                "clusterrolebinding",
                "issuer-discovery",
                "--clusterrole=system:service-account-issuer-discovery",
                "--group=system:unauthenticated");
        cluster.kubectl("create", "namespace", "shop");
        cluster.kubectl("-n", "shop", "create", "serviceaccount", "orders");
        cluster.kubectl("-n", "shop", "create", "serviceaccount", "stranger");
        ordersToken = token("orders", "confirmgate");
        gateway = gatewayTrusting(cluster.url()).start();
    }

    private static Gateway gatewayTrusting(String issuerUrl) {
        return Gateway.on(broker)
                .env("QUARKUS_OIDC_AUTH_SERVER_URL", issuerUrl)
                .env("QUARKUS_OIDC_TOKEN_AUDIENCE", "confirmgate")
                .set("quarkus.oidc.tls.tls-configuration-name", "cluster")
                .set("quarkus.tls.cluster.trust-store.pem.certs", cluster.caCertificate())
                .set("confirmgate.compat.enabled", true)
                .set("confirmgate.clients.orders.jwt-subject", "system:serviceaccount:shop:orders")
                .set("confirmgate.clients.orders.allow", "queue:" + jobs.key())
                .set("confirmgate.clients.cron.key-sha256", key.hash())
                .set("confirmgate.clients.cron.allow", "queue:" + jobs.key());
    }

    @AfterAll
    static void stop() {
        cluster.close();
        gateway.close();
    }

    @AfterEach
    void nothingElseWasPublished() {
        assertThat(broker.drain(jobs.key())).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aPodsTokenPublishesAsItsClientAndWithinItsGrants(Format format) {
        String bearer = "Bearer " + ordersToken;
        Target other = Target.queue(broker.queue());

        assertThat(format.send(gateway, jobs, "Authorization", bearer).status()).isEqualTo(format.successStatus());
        assertThat(format.send(gateway, other, "Authorization", bearer).status())
                .isEqualTo(403);

        assertThat(broker.drain(jobs.key())).hasSize(1);
        assertThat(broker.drain(other.key())).isEmpty();
        assertThat(gateway.metric("confirmgate_messages_total", "client=orders", "outcome=confirmed"))
                .isPositive();
    }

    @Test
    void keysWorkBesideTokens() {
        assertPublishes(key.secret());
    }

    @Test
    void aTokenForAnotherAudienceIsRefused() {
        assertUnauthenticated(token("orders", "vault"));
        assertUnauthenticated(token("orders", cluster.url()));
    }

    @Test
    void aValidTokenOfASubjectThatIsNoClientIsRefused() {
        assertUnauthenticated(token("stranger", "confirmgate"));
    }

    /** The cluster will not issue these, so the test signs them with the cluster's key. */
    @Test
    void aWellSignedTokenFromAnotherIssuerOrPastItsTimeIsRefused() throws Exception {
        PrivateKey clusterKey = cluster.tokenKeys().getPrivate();
        long anHourAgo = Instant.now().getEpochSecond() - 3600;

        assertPublishes(reissued(clusterKey, claims -> claims.put("jti", "only-the-id-differs")));
        assertUnauthenticated(reissued(clusterKey, claims -> claims.put("iss", cluster.url() + "/other")));
        assertUnauthenticated(reissued(clusterKey, claims -> claims.put("exp", anHourAgo)));
        assertUnauthenticated(reissued(clusterKey, claims -> claims.remove("exp")));
        assertUnauthenticated(reissued(clusterKey, claims -> claims.remove("aud")));
    }

    @Test
    void aTokenThatTheClusterDidNotSignIsRefused() throws Exception {
        PrivateKey otherKey =
                KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate();
        String unsigned =
                encode("{\"alg\":\"none\"}".getBytes(UTF_8)) + "." + ordersToken.split("\\.", -1)[1] + ".";

        assertUnauthenticated(reissued(otherKey, claims -> {}));
        assertUnauthenticated(unsigned);
        assertUnauthenticated("not.a.token");
    }

    @Test
    void aPublicKeyAndAnIssuerServeInPlaceOfDiscoveryButNotWithoutAnAudience() {
        try (Gateway offline = Gateway.on(broker)) {
            offline.set(
                            "quarkus.oidc.public-key",
                            Base64.getEncoder()
                                    .encodeToString(
                                            cluster.tokenKeys().getPublic().getEncoded()))
                    .set("quarkus.oidc.token.issuer", cluster.url())
                    .set("confirmgate.clients.orders.jwt-subject", "system:serviceaccount:shop:orders")
                    .set("confirmgate.clients.orders.allow", "queue:" + jobs.key());
            assertThat(offline.failToStart()).contains("quarkus.oidc.token.audience");

            offline.set("quarkus.oidc.token.audience", "confirmgate").start();
            assertThat(List.of(ordersToken, token("orders", "vault")))
                    .map(token -> publish(offline, token).summary())
                    .containsExactly("202 confirmed", "401 unauthenticated");
        }
        assertThat(broker.drain(jobs.key())).hasSize(1);
    }

    @Test
    void anIssuerThatIsDownAtTheStartDelaysTokensAndNotKeys() {
        try (FaultProxy issuer = FaultProxy.to(URI.create(cluster.url()).getPort());
                Gateway early = gatewayTrusting("https://" + Tools.LOOPBACK + ":" + issuer.port())) {
            try (Fault ignored = issuer.outage()) {
                early.start();
                assertThat(publish(early, ordersToken).status()).isEqualTo(503);
                assertThat(publish(early, key.secret()).status()).isEqualTo(202);
            }
            Tools.eventually().until(() -> publish(early, ordersToken).status() == 202);
        }
        assertThat(broker.drain(jobs.key())).hasSize(2);
    }

    private static String token(String account, String audience) {
        return cluster.kubectl("-n", "shop", "create", "token", account, "--audience=" + audience);
    }

    private static String reissued(PrivateKey signer, Consumer<ObjectNode> change) throws Exception {
        var json = new ObjectMapper();
        String[] parts = ordersToken.split("\\.", -1);
        var claims = (ObjectNode) json.readTree(Base64.getUrlDecoder().decode(parts[1]));
        change.accept(claims);
        String signed = parts[0] + "." + encode(json.writeValueAsBytes(claims));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(signer);
        signature.update(signed.getBytes(UTF_8));
        return signed + "." + encode(signature.sign());
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static HttpReply publish(Gateway through, String token) {
        return Format.PLAIN.send(through, jobs, "Authorization", "Bearer " + token);
    }

    private static void assertPublishes(String token) {
        HttpReply reply = publish(gateway, token);
        assertThat(reply.summary()).isEqualTo("202 confirmed");
        assertThat(broker.drainIds(jobs.key())).containsExactly(reply.field("messageId"));
    }

    private static void assertUnauthenticated(String token) {
        assertThat(publish(gateway, token).summary()).isEqualTo("401 unauthenticated");
        assertThat(gateway.log()).doesNotContain(token);
    }
}

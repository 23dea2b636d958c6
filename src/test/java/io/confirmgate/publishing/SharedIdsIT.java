package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static io.confirmgate.testing.Requests.warm;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.CertificateAuthority;
import io.confirmgate.testing.CertificateAuthority.Identity;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Redis;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two replicas on one Redis that wants a password. One of them reaches it over TLS. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SharedIdsIT {
    private static final String PASSWORD = "tell-no-one";
    private static final String REDIS_URI = "confirmgate.idempotency.redis-uri";

    private final Broker broker = Broker.shared();
    private final FaultProxy proxy = FaultProxy.to(broker);
    private final CertificateAuthority authority = new CertificateAuthority("redis");
    private final int tlsPort = Tools.freePort();
    private final Redis redis = startRedis();
    private final Gateway plain =
            replica(Gateway.on(proxy), "redis", "127.0.0.1:" + redis.port()).set("confirmgate.publish.timeout", "3s");
    private final Gateway secure = trusting(replica(Gateway.on(proxy), "rediss", "localhost:" + tlsPort));
    private Route route;

    private Redis startRedis() {
        Identity identity = authority.server("DNS:localhost");
        var options = new ArrayList<>(List.of("--requirepass", PASSWORD));
        options.addAll(List.of("--tls-port", "" + tlsPort, "--tls-auth-clients", "no"));
        options.addAll(List.of("--tls-cert-file", "" + identity.certificate(), "--tls-key-file", "" + identity.key()));
        return Redis.start(options.toArray(String[]::new));
    }

    private static Gateway replica(Gateway gateway, String scheme, String address) {
        return gateway.set(REDIS_URI, scheme + "://:" + PASSWORD + "@" + address)
                .set("confirmgate.idempotency.redis-timeout", "2s");
    }

    private Gateway trusting(Gateway gateway) {
        return gateway.set("quarkus.tls.redis.trust-store.pem.certs", authority.certificate())
                .set("confirmgate.idempotency.tls-configuration-name", "redis");
    }

    @BeforeAll
    void startReplicas() {
        plain.start();
        secure.start();
    }

    @BeforeEach
    void bothReplicasSeeAnEmptyRedis() {
        plain.awaitMetric("confirmgate_redis_up", 1);
        secure.awaitMetric("confirmgate_redis_up", 1);
        route = warm(plain, broker, broker.route());
        cli("flushall");
    }

    @AfterAll
    void stop() {
        plain.close();
        secure.close();
        proxy.close();
        redis.close();
    }

    @Test
    void anIdConfirmedOnOneReplicaIsKnownToTheOther() {
        assertThat(post(plain, "body")).isEqualTo(CONFIRMED);
        awaitKey();

        assertThat(post(secure, "other body")).isEqualTo("409 conflict");
        assertThat(post(secure, "body")).isEqualTo(DUPLICATE);
        assertThat(broker.drainIds(route.queue())).containsExactly("order-1");
    }

    @Test
    void aConfirmIsSharedOnlyOnceItArrivesEvenAfterIts504() {
        try (Fault held = proxy.holdReplies()) {
            assertThat(post(plain, "body")).isEqualTo(UNKNOWN);
            assertThat(cli("get", awaitKey())).startsWith("claimed ");
        }
        eventually().until(() -> cli("get", awaitKey()).matches("\\p{XDigit}{32}"));

        assertThat(post(secure, "body")).isEqualTo(DUPLICATE);
        assertThat(broker.drainIds(route.queue())).containsExactly("order-1");
    }

    @Test
    void redisHoldsOnlyHashesUnderAVersionedKeyThatExpiresWithTheWindow() {
        secure.post(route.path(), "a generated id costs nothing");
        secure.post(queuePath("no-such-queue") + "?messageId=refused", "nor does a refusal");
        post(secure, "private body");

        String key = awaitKey();
        assertThat(key).matches("(?s)confirmgate:v?\\d+:.*").doesNotContain("order-1", route.exchange());
        assertThat(cli("get", key)).isNotEmpty().doesNotContain("private body");
        assertThat(Integer.parseInt(cli("ttl", key))).isBetween(500, 600);
        assertThat(cli("dbsize")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHungOrDeadRedisCostsADuplicateAndNeverARequest(boolean hung) {
        post(plain, "body");
        awaitKey();

        try (Fault fault = hung ? redis.hang() : redis.outage()) {
            assertThat(post(secure, "body")).isEqualTo(CONFIRMED);
            assertThat(post(secure, "body")).isEqualTo(DUPLICATE);
            secure.awaitMetric("confirmgate_redis_up", 0);
            // Otherwise it could enter the next test with a dead connection that it still counts as up.
            plain.awaitMetric("confirmgate_redis_up", 0);
            assertThat(secure.probe("ready")).isEqualTo(200);
        }

        secure.awaitMetric("confirmgate_redis_up", 1);
        assertThat(broker.drainIds(route.queue())).containsExactly("order-1", "order-1");
        assertThat(secure.log()).doesNotContain(PASSWORD);
        // It would tell Redis the verdict that it missed, during the next test.
        secure.start();
    }

    @Test
    void aRedisWhoseCertificateNamesAnotherHostIsNotUsedAndTheGatewayServesWithoutIt() {
        try (Gateway wary = trusting(replica(Gateway.on(proxy), "rediss", "127.0.0.1:" + tlsPort))
                .start()) {
            post(plain, "body");
            awaitKey();

            assertThat(post(wary, "body")).isEqualTo(CONFIRMED);
            assertThat(wary.metrics()).containsPattern("(?m)^confirmgate_redis_up 0");
            assertThat(broker.drainIds(route.queue())).containsExactly("order-1", "order-1");
        }
    }

    private String post(Gateway replica, String body) {
        return replica.post(route.path("messageId=order-1"), body).summary();
    }

    /** A replica tells Redis after it answers. */
    private String awaitKey() {
        return eventually().until(() -> cli("randomkey"), key -> !key.isEmpty());
    }

    private String cli(String... command) {
        var arguments = new ArrayList<>(List.of("--no-auth-warning", "--pass", PASSWORD));
        arguments.addAll(List.of(command));
        return redis.cli(arguments.toArray(String[]::new));
    }
}

package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Digest;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Redis;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Redis as operators really have it: shared between brokers, left over from an upgrade, read-only, behind an ACL. */
class RedisSetUpsIT {
    private static final String UP = "confirmgate_redis_up";

    private final Broker broker = Broker.shared();
    private final Redis redis = Redis.start();

    @AfterEach
    void stop() {
        redis.close();
    }

    @Test
    void oneMessageSentToTwoBrokersThatShareARedisIsStoredByBothAndOnlyOnce() {
        String queue = broker.queue();
        String path = queuePath(queue) + "?messageId=order-1";
        // A migration that copies the definitions copies the cluster's name too.
        String name = broker.management().get("/api/cluster-name").jsonPath().getString("name");
        try (Broker other = Broker.start("cluster_name = " + name);
                Gateway old = start(Gateway.on(broker), redis.uri());
                Gateway next = start(Gateway.on(other), redis.uri())) {
            other.onChannel(channel -> channel.queueDeclare(queue, true, false, false, Map.of()));

            assertThat(old.post(path, "body").summary()).isEqualTo(CONFIRMED);
            assertThat(next.post(path, "body").summary()).isEqualTo(CONFIRMED);

            old.start().awaitMetric(UP, 1);
            assertThat(old.post(path, "body").summary()).isEqualTo(DUPLICATE);
            assertThat(broker.drainIds(queue)).containsExactly("order-1");
            assertThat(other.drainIds(queue)).containsExactly("order-1");
        }
    }

    /** The file is what the jar of 0.1.0 left in Redis after the requests below. */
    @Test
    void whatRelease010RememberedIsStillRecognised() throws IOException {
        for (String entry : Files.readAllLines(Path.of("src/test/resources/redis-version-1.txt"))) {
            redis.cli(("set " + entry).split(" ", -1));
        }
        broker.onChannel(channel -> channel.queueDeclare("upgrade", true, false, false, Map.of()));
        String single = queuePath("upgrade") + "?messageId=order-1&priority=3&header.tenant=a";
        String event = """
                {"specversion": "1.0", "id": "e-1", "source": "/shop", "type": "created", "data": %d}""";
        String batch = """
                {"queue": "upgrade", "json": {"n": 1}, "headers": {"list": [1, 2.5, null, true]}}""";
        try (Gateway gateway = start(Gateway.on(broker).client("shop", "key", "queue:upgrade"), redis.uri())) {
            assertThat(post(gateway, single, "text/plain", "hello").summary()).isEqualTo(DUPLICATE);
            assertThat(post(gateway, single, "text/plain", "changed").summary()).isEqualTo(Requests.CONFLICT);
            for (int version : new int[] {1, 2}) {
                assertThat(post(gateway, queuePath("upgrade"), "application/cloudevents+json", event.formatted(version))
                                .summary())
                        .isEqualTo(DUPLICATE);
            }
            HttpReply derived = gateway.post(
                    "/v1/batches",
                    batch,
                    "Authorization",
                    "Bearer key",
                    "Content-Type",
                    "application/x-ndjson",
                    "Idempotency-Key",
                    "b-1");
            assertThat(derived.json().at("/results/0/duplicate").asBoolean()).isTrue();
            assertThat(broker.drain("upgrade")).isEmpty();
        }
    }

    @Test
    void aNewGatewayAsksRedisFromItsFirstRequestAndGoesOnWithoutOneThatIsSilent() {
        String path = queuePath(broker.queue()) + "?messageId=first";
        try (Gateway gateway = start(Gateway.on(broker), redis.uri())) {
            assertThat(gateway.post(path, "").summary()).isEqualTo(CONFIRMED);

            assertThat(gateway.start().post(path, "").summary()).isEqualTo(DUPLICATE);

            try (Fault hung = redis.hang()) {
                gateway.set("confirmgate.idempotency.redis-timeout", "100ms").start();
                assertThat(gateway.post(path, "").summary()).isEqualTo(CONFIRMED);
            }
        }
    }

    @Test
    void aRedisThatRefusesWritesIsDownWithOneWarningUntilAWriteWorks() {
        redis.cli("replicaof", LOOPBACK, "" + Tools.freePort());
        try (Gateway gateway = Gateway.on(broker)
                .set("confirmgate.idempotency.redis-uri", redis.uri())
                .start()) {
            String path = queuePath(broker.queue());
            eventually().until(() -> {
                assertThat(gateway.post(path + "?messageId=" + UUID.randomUUID(), "")
                                .summary())
                        .isEqualTo(CONFIRMED);
                assertThat(gateway.metric(UP)).isZero();
                return redis.cli("info", "errorstats").matches("(?s).*errorstat_READONLY:count=([4-9]|\\d\\d+).*");
            });
            assertThat(gateway.log()).containsOnlyOnce("Going on without Redis").contains("READONLY");

            redis.cli("replicaof", "no", "one");
            gateway.awaitMetric(UP, 1);
        }
    }

    @Test
    void theSecretInEachUriArrivesAsItWasWritten() {
        String user = Broker.uniqueName("a+b");
        String password = "p+q r%2B:@/é$${x}";
        String login = user + ":p+q%20r%252B%3A%40%2F%C3%A9$$%7Bx%7D@" + LOOPBACK + ":";
        broker.user(user, password, ".*");
        redis.cli(
                "acl",
                "setuser",
                user,
                "on",
                "#" + HexFormat.of().formatHex(Digest.sha256(password.getBytes(UTF_8))),
                "~confirmgate:*",
                "+@all");
        redis.cli("acl", "setuser", "default", "off");
        Path file = Path.of("demo/topology.json");
        try (Gateway gateway = start(
                Gateway.on("amqp://" + login + broker.port())
                        .set("confirmgate.topology.file", file)
                        .set("confirmgate.topology.mode", "verify")
                        .set("confirmgate.topology.management-uri", "http://" + login + broker.managementPort()),
                "redis://" + login + redis.port())) {
            assertThat(gateway.metric("confirmgate_topology_management_up")).isEqualTo(1);
            assertThat(gateway.post(queuePath(broker.queue()), "").summary()).isEqualTo(CONFIRMED);
        }
    }

    private static Gateway start(Gateway gateway, String redisUri) {
        gateway.set("confirmgate.idempotency.redis-uri", redisUri)
                .set("confirmgate.idempotency.redis-timeout", "10s")
                .start()
                .awaitMetric(UP, 1);
        return gateway;
    }

    private static HttpReply post(Gateway gateway, String path, String type, String body) {
        return gateway.post(path, body, "Authorization", "Bearer key", "Content-Type", type);
    }
}

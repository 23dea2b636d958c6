package io.confirmgate.publishing;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Redis;
import io.confirmgate.testing.Slow;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two replicas on a Sentinel set and on a Cluster, whose master is killed or hangs. */
@Slow
class RedisFailoverIT {
    private static final String PASSWORD = "p,w";
    private static final String UP = "confirmgate_redis_up";

    private final Broker broker = Broker.shared();
    private final String queue = broker.queue();
    private final List<Redis> servers = new ArrayList<>();
    private final List<Gateway> replicas = new ArrayList<>();

    @AfterEach
    void stop() {
        replicas.forEach(Gateway::close);
        servers.forEach(Redis::close);
    }

    @Test
    void sentinelsLeadToTheNewMaster() throws IOException {
        Redis master = server();
        Redis standby = server("--replicaof", LOOPBACK, "" + master.port());
        awaitReplication(standby);
        List<Redis> sentinels = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            sentinels.add(Redis.sentinel("""
                    requirepass %1$s
                    sentinel monitor ids 127.0.0.1 %2$d 2
                    sentinel auth-pass ids %1$s
                    sentinel down-after-milliseconds ids 1000
                    sentinel failover-timeout ids 3000
                    """.formatted(PASSWORD, master.port())));
        }
        servers.addAll(sentinels);
        startReplicas(sentinels, "/2", "sentinel", "ids");
        eventually()
                .until(() -> sentinels.stream()
                        .allMatch(sentinel -> cli(sentinel, "info", "sentinel").contains("slaves=1,sentinels=3")));

        assertSharedThrough(() -> {
            awaitKeys(standby, master);
            sentinels.get(0).close();
            master.close();
            eventually().until(() -> cli(standby, "role").startsWith("master"));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClusterFollowsItsSlotsToTheNewMaster(boolean hung) {
        List<String> create = new ArrayList<>(List.of("--cluster", "create"));
        for (int i = 0; i < 6; i++) {
            create.add(LOOPBACK + ":"
                    + server(
                                    "--cluster-enabled",
                                    "yes",
                                    "--cluster-port",
                                    "" + Tools.freePort(),
                                    "--cluster-node-timeout",
                                    "1000",
                                    "--cluster-replica-validity-factor",
                                    "0")
                            .port());
        }
        create.addAll(List.of("--cluster-replicas", "1", "--cluster-yes"));
        cli(servers.get(0), create.toArray(String[]::new));
        servers.subList(3, 6).forEach(RedisFailoverIT::awaitReplication);
        Redis master = servers.get(0);
        Redis standby = servers.stream()
                .filter(server -> cli(server, "info", "replication").contains("master_port:" + master.port()))
                .findAny()
                .orElseThrow();
        startReplicas(servers.subList(0, 3), "", "cluster", "");

        assertSharedThrough(() -> {
            awaitKeys(standby, master);
            if (hung) {
                var unused = master.hang();
            } else {
                master.close();
            }
            assertThat(send(0, "during")).doesNotContain(true);
            eventually().until(() -> cli(standby, "role").startsWith("master"));
        });
    }

    private void assertSharedThrough(Runnable failover) {
        assertThat(send(0, "before")).containsOnly(false);
        assertThat(send(1, "before")).containsOnly(true);
        send(0, "replicated");

        failover.run();

        AtomicInteger round = new AtomicInteger();
        eventually().until(() -> {
            send(0, "probe" + round.incrementAndGet());
            return !send(1, "probe" + round.get()).contains(false);
        });
        assertThat(send(1, "replicated")).containsOnly(true);
        assertThat(broker.drainIds(queue))
                .filteredOn(id -> id.matches("(before|replicated).*"))
                .hasSize(60)
                .doesNotHaveDuplicates();
        assertThat(replicas).allSatisfy(replica -> assertThat(replica.log()).doesNotContain(PASSWORD, "ERROR"));
    }

    /** Enough ids to reach every master. All must be confirmed; returns which were duplicates. */
    private List<Boolean> send(int replica, String prefix) {
        String events = IntStream.range(0, 30)
                .mapToObj(n -> "[\"" + prefix + "-" + n + "\"]\n")
                .collect(Collectors.joining());
        HttpReply reply = replicas.get(replica)
                .post(
                        "/v1/queues/" + queue + "/batches?messageIdFrom=/0",
                        events,
                        "Content-Type",
                        "application/x-ndjson");
        assertThat(reply.status()).isEqualTo(202);
        return reply.json().findValues("duplicate").stream()
                .map(JsonNode::asBoolean)
                .toList();
    }

    private void startReplicas(List<Redis> endpoints, String database, String mode, String master) {
        String uris = endpoints.stream()
                .map(server -> "redis://:" + PASSWORD + "@" + LOOPBACK + ":" + server.port() + database)
                .collect(Collectors.joining(","));
        for (int i = 0; i < 2; i++) {
            replicas.add(Gateway.on(broker)
                    .set("confirmgate.idempotency.redis-uri", uris)
                    .set("confirmgate.idempotency.redis-mode", mode)
                    .set("confirmgate.idempotency.redis-master", master)
                    .set("confirmgate.idempotency.redis-timeout", "2s")
                    .start());
        }
        replicas.forEach(replica -> replica.awaitMetric(UP, 1));
    }

    private Redis server(String... options) {
        Redis server = Redis.start(Stream.concat(
                        Stream.of(
                                "--requirepass",
                                PASSWORD,
                                "--masterauth",
                                PASSWORD,
                                "--repl-diskless-sync-delay",
                                "0",
                                "--dir",
                                Tools.scratch("redis").toString()),
                        Stream.of(options))
                .toArray(String[]::new));
        servers.add(server);
        return server;
    }

    private static void awaitReplication(Redis standby) {
        eventually().until(() -> cli(standby, "info", "replication").contains("master_link_status:up"));
    }

    private static void awaitKeys(Redis standby, Redis master) {
        long written = offsetOf(master);
        eventually().until(() -> offsetOf(standby) >= written);
    }

    private static long offsetOf(Redis server) {
        return Long.parseLong(
                cli(server, "info", "replication").replaceFirst("(?s).*master_repl_offset:(\\d+).*", "$1"));
    }

    private static String cli(Redis server, String... command) {
        return server.cli(Stream.concat(Stream.of("--no-auth-warning", "--pass", PASSWORD), Stream.of(command))
                .toArray(String[]::new));
    }
}

package io.confirmgate.topology;

import static io.confirmgate.testing.Gateway.exchangePath;
import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Cluster;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Slow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks while the broker is slow, partly stuck or partly down, or declines what the file lists. */
@Slow
class TroubledTopologyIT {
    private static final String INCOMPLETE = "503 not-sent topology-incomplete";
    private static final String MISSING = "confirmgate_topology_missing";
    private static final String MANAGEMENT = "confirmgate.topology.management-uri";

    private final Broker broker = Broker.shared();
    private final Blueprint file = new Blueprint();
    private final String orders = file.exchange("direct");
    private final String billing = file.subscriber(orders, "billing");

    @Test
    void whileTheFirstCheckOnAConnectionWaitsOnlyListedDestinationsAreHeldBack() {
        file.importInto(broker);
        Route unlisted = broker.route();
        try (FaultProxy amqp = FaultProxy.to(broker);
                FaultProxy management = FaultProxy.to(broker.managementPort());
                Gateway gateway = file.gateway(Gateway.on(amqp))
                        .set(MANAGEMENT, "http://127.0.0.1:" + management.port())
                        .start()) {
            try (Fault slow = management.holdReplies()) {
                amqp.cut();
                eventually().until(() -> post(gateway, "billing").equals(INCOMPLETE));
                assertThat(gateway.post(unlisted.path(), "").summary()).isEqualTo(CONFIRMED);
                assertThat(gateway.post(queuePath(billing), "").summary()).isEqualTo(INCOMPLETE);
                assertThat(gateway.probe("ready")).isEqualTo(200);
            }
            eventually().until(() -> post(gateway, "billing").equals(CONFIRMED));
        }
    }

    @Test
    void aLargeTopologyIsDeclaredOnABrokerThatLacksItAllAndOneDeclinedItemSpoilsNoOther() {
        List<String> queues = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            queues.add(file.subscriber(orders, "all"));
            for (int key = 0; key < 10; key++) {
                file.bind(orders, queues.get(i), "queue", i + "." + key);
            }
            if (i == 30) {
                file.queue("never-" + orders, Map.of("x-max-length", "many"));
            }
        }
        try (Gateway gateway = file.gateway(Gateway.on(broker)).start()) {
            assertThat(post(gateway, "all")).isEqualTo(CONFIRMED);
            assertThat(post(gateway, "59.9")).isEqualTo(CONFIRMED);
            assertThat(queues.stream().mapToLong(broker::depth).sum()).isEqualTo(61);
            gateway.awaitMetric(MISSING, 1);
        }
    }

    @ParameterizedTest(name = "with the management API: {0}")
    @ValueSource(booleans = {true, false})
    void whatCanNeverBeCreatedBlocksNothingButWhatOnlyLacksAPermissionDoes(boolean management) {
        file.bind(orders, file.queue(Broker.uniqueName("invalid"), Map.of("x-max-length", "many")), "queue", "billing");
        file.bind(orders, billing, "queue", "secret");
        file.bind(orders, file.queue(Broker.uniqueName("forbidden"), Map.of()), "queue", "secret");
        String user = Broker.uniqueName("declarer");
        broker.user(user, "secret", ".*");
        broker.management()
                .body(Map.of("configure", "^(?!forbidden)", "read", ".*", "write", ".*"))
                .put("/api/permissions/%2F/" + user);
        try (Gateway gateway = file.gateway(Gateway.on(broker))
                .set("confirmgate.broker.username", user)
                .set("confirmgate.broker.password", "secret")
                .set(MANAGEMENT, management ? broker.managementUri() : "")
                .start()) {
            gateway.awaitMetric(MISSING, 4);
            for (int i = 0; i < 100; i++) {
                assertThat(post(gateway, "billing")).isEqualTo(CONFIRMED);
            }
            assertThat(post(gateway, "secret")).isEqualTo(INCOMPLETE);
            assertThat(gateway.log()).contains("x-max-length", "ACCESS_REFUSED");
            assertThat(broker.drain(billing)).hasSize(100);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"verify", "declare"})
    void aStuckQueueDoesNotBlindTheCheck(String mode) {
        String stuck = file.subscriber(orders, "stuck");
        file.importInto(broker);
        try (Fault suspended = broker.suspend(stuck);
                Gateway gateway = file.gateway(Gateway.on(broker))
                        .set("confirmgate.topology.mode", mode)
                        .set(MANAGEMENT, mode.equals("verify") ? broker.managementUri() : "")
                        .start()) {
            broker.onChannel(channel -> channel.queueUnbind(billing, orders, "billing"));
            eventually().until(() -> post(gateway, "billing").equals(mode.equals("verify") ? INCOMPLETE : CONFIRMED));
            gateway.awaitMetric(MISSING, mode.equals("verify") ? 1 : 0);
            assertThat(gateway.log()).doesNotContain("failed");
        }
    }

    @Test
    void theQueuesOfAKilledNodeAreNotMissing() {
        try (Cluster cluster = new Cluster()) {
            Broker first = cluster.nodes().get(0);
            Broker doomed = cluster.nodes().get(2);
            String far =
                    file.queue(doomed.queue("classic", Map.of("x-queue-master-locator", "client-local")), Map.of());
            file.importInto(first);
            try (Gateway gateway = file.gateway(Gateway.on(first))
                    .set("confirmgate.topology.mode", "verify")
                    .set(MANAGEMENT, first.managementUri())
                    .start()) {
                doomed.kill();
                eventually().until(() -> first.log().contains(doomed.nodeName() + "' down"));
                first.onChannel(channel -> channel.queueUnbind(billing, orders, "billing"));

                gateway.awaitMetric(MISSING, 1, "kind=binding");
                assertThat(gateway.metric(MISSING, "kind=queue")).isZero();
                assertThat(gateway.log()).doesNotContain(far);
            }
        }
    }

    private String post(Gateway gateway, String routingKey) {
        return gateway.post(exchangePath(orders) + "?routingKey=" + routingKey, "")
                .summary();
    }
}

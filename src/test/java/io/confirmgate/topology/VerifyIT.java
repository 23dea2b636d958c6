package io.confirmgate.topology;

import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The gateway's user may only publish, and read the management API. */
class VerifyIT {
    private static final String CONFIRMED = "202 confirmed";
    private static final String INCOMPLETE = "503 not-sent topology-incomplete";
    private static final String MISSING = "confirmgate_topology_missing";

    private static final Broker BROKER = Broker.shared();
    private static final Blueprint FILE = new Blueprint();
    private static final String ORDERS = FILE.exchange("topic");
    private static final String INVENTORY = FILE.subscriber(ORDERS, "order.#");
    private static final String NOTIFICATIONS = FILE.subscriber(ORDERS, "order.created");
    private static final String AUDIT = FILE.exchange("direct");
    private static final String REFUNDS = FILE.subscriber(AUDIT, "order.refunded");
    private static final String FANOUT = FILE.exchange("fanout");
    private static final String LISTENER = FILE.subscriber(FANOUT, "");
    private static final String HEADERS = FILE.exchange("headers");
    private static final String MATCHER = FILE.subscriber(HEADERS, "");
    private static final String ALTERNATE = FILE.exchange("fanout");
    private static final String STRAYS = FILE.subscriber(ALTERNATE, "");
    private static final String LENIENT =
            FILE.exchange(Broker.uniqueName("lenient"), "direct", Map.of("alternate-exchange", ALTERNATE));

    private static FaultProxy management;
    private static Gateway gateway;

    @BeforeAll
    static void start() {
        FILE.subscriber(LENIENT, "bound");
        FILE.bind(ORDERS, AUDIT, "exchange", "*.refunded");
        FILE.importInto(BROKER);
        String user = Broker.uniqueName("verifier");
        BROKER.user(user, "secret", ".*");
        BROKER.management()
                .body(Map.of("configure", "^$", "read", "^$", "write", ".*"))
                .put("/api/permissions/%2F/" + user)
                .then()
                .statusCode(204);
        management = FaultProxy.to(BROKER.managementPort());
        gateway = FILE.gateway(Gateway.on(BROKER))
                .set("confirmgate.broker.username", user)
                .set("confirmgate.broker.password", "secret")
                .set("confirmgate.topology.mode", "verify")
                .set("confirmgate.topology.management-uri", "http://127.0.0.1:" + management.port())
                .start();
    }

    @AfterAll
    static void stop() {
        gateway.close();
        management.close();
    }

    @AfterEach
    void restore() {
        FILE.importInto(BROKER);
        gateway.awaitMetric(MISSING, 0);
        assertThat(gateway.metric("confirmgate_topology_conflicts")).isZero();
        assertThat(gateway.metric("confirmgate_topology_repairs_total")).isZero();
        List.of(INVENTORY, NOTIFICATIONS).forEach(BROKER::drain);
    }

    @Test
    void oneOfTwoBindingsLostUnderLoadIsRefusedByTheNextCheckAndTheGapCanBeReplayed() {
        List<String> accepted = new ArrayList<>();
        int unbindAt = 50;
        double unboundAt = Double.MAX_VALUE;
        HttpReply reply;
        do {
            if (accepted.size() == unbindAt) {
                BROKER.onChannel(channel -> channel.queueUnbind(NOTIFICATIONS, ORDERS, "order.created"));
                unboundAt = System.currentTimeMillis() / 1000.0;
            }
            // A check that ends this long after the loss also began after it.
            boolean checkedSince =
                    gateway.metric("confirmgate_topology_last_success_timestamp_seconds") > unboundAt + 3;
            String id = "order-" + accepted.size();
            reply = post(ORDERS, "order.created&messageId=" + id);
            if (reply.status() == 202) {
                assertThat(checkedSince).isFalse();
                accepted.add(id);
            }
        } while (reply.status() == 202);

        assertThat(reply.summary()).isEqualTo(INCOMPLETE);
        assertThat(reply.field("detail")).contains(NOTIFICATIONS, ORDERS);
        assertThat(BROKER.drainIds(INVENTORY)).isEqualTo(accepted);
        assertThat(BROKER.drainIds(NOTIFICATIONS)).isEqualTo(accepted.subList(0, unbindAt));
        assertThat(post(ORDERS, "order.paid").summary()).isEqualTo(CONFIRMED);
        assertThat(gateway.metric(MISSING, "kind=binding")).isEqualTo(1);
        assertThat(gateway.management()
                        .get("/q/health/ready")
                        .then()
                        .statusCode(200)
                        .extract()
                        .asString())
                .contains(NOTIFICATIONS);

        restore();
        assertThat(post(ORDERS, "order.created&messageId=order-0").summary()).isEqualTo("202 duplicate");
        assertThat(post(ORDERS, "order.created&messageId=order-0&republish=true")
                        .summary())
                .isEqualTo(CONFIRMED);
        assertThat(BROKER.drainIds(NOTIFICATIONS)).containsExactly("order-0");
    }

    @Test
    void aQueueLostBehindAnotherExchangeStopsOnlyWhatWouldHaveReachedIt() {
        BROKER.onChannel(channel -> channel.queueDelete(REFUNDS));
        gateway.awaitMetric(MISSING, 1, "kind=queue");

        assertThat(post(ORDERS, "order.refunded").summary()).isEqualTo(INCOMPLETE);
        assertThat(post(AUDIT, "order.refunded").summary()).isEqualTo(INCOMPLETE);
        assertThat(gateway.post(Gateway.queuePath(REFUNDS), "").summary()).isEqualTo(INCOMPLETE);
        assertThat(post(ORDERS, "gift.refunded").summary()).isEqualTo("422 unroutable");
        assertThat(post(ORDERS, "order.created").summary()).isEqualTo(CONFIRMED);
        assertThat(BROKER.drain(INVENTORY)).hasSize(1);
    }

    @Test
    void aLostBindingBetweenExchangesIsSeen() {
        BROKER.onChannel(channel -> channel.exchangeUnbind(AUDIT, ORDERS, "*.refunded"));
        gateway.awaitMetric(MISSING, 1);

        assertThat(post(ORDERS, "order.refunded").summary()).isEqualTo(INCOMPLETE);
        assertThat(post(AUDIT, "order.refunded").summary()).isEqualTo(CONFIRMED);
        assertThat(BROKER.depth(INVENTORY)).isZero();
    }

    @Test
    void aFanoutOrAnExchangeOfAnotherTypeIsStoppedWhole() {
        BROKER.onChannel(channel -> channel.queueUnbind(LISTENER, FANOUT, ""));
        BROKER.onChannel(channel -> channel.queueUnbind(MATCHER, HEADERS, ""));
        gateway.awaitMetric(MISSING, 2);

        assertThat(post(FANOUT, "any").summary()).isEqualTo(INCOMPLETE);
        assertThat(post(HEADERS, "any").summary()).isEqualTo(INCOMPLETE);
    }

    @Test
    void anUnreachableManagementApiIsShownAndKeepsTheLastFinding() {
        BROKER.onChannel(channel -> channel.queueUnbind(LISTENER, FANOUT, ""));
        gateway.awaitMetric(MISSING, 1);
        try (Fault outage = management.outage()) {
            gateway.awaitMetric("confirmgate_topology_management_up", 0);
            FILE.importInto(BROKER);

            assertThat(post(FANOUT, "").summary()).isEqualTo(INCOMPLETE);
            assertThat(post(ORDERS, "order.paid").summary()).isEqualTo(CONFIRMED);
            assertThat(gateway.probe("ready")).isEqualTo(200);
        }
        eventually().until(() -> post(FANOUT, "").status() == 202);
        assertThat(gateway.log()).contains("management API cannot be read").doesNotContain("secret");
    }

    @Test
    void anAlternateExchangeGives202AndARisingGaugeAndIsReportedWhenItLeadsNowhere() {
        assertThat(post(LENIENT, "typo").summary()).isEqualTo(CONFIRMED);
        gateway.awaitMetric("confirmgate_alternate_queue_messages", 1, "exchange=" + LENIENT, "queue=" + STRAYS);
        assertThat(gateway.metric("confirmgate_alternate_dead_ends")).isZero();

        BROKER.onChannel(channel -> channel.queueUnbind(STRAYS, ALTERNATE, ""));
        gateway.awaitMetric("confirmgate_alternate_dead_ends", 1);
        assertThat(post(LENIENT, "typo").summary()).isEqualTo(INCOMPLETE);
        assertThat(post(LENIENT, "bound").summary()).isEqualTo(CONFIRMED);
    }

    private static HttpReply post(String exchange, String routingKey) {
        return gateway.post(Gateway.exchangePath(exchange) + "?routingKey=" + routingKey, "event");
    }
}

package io.confirmgate.publishing;

import static io.confirmgate.testing.Requests.awaitNothingPending;
import static io.confirmgate.testing.Requests.warm;
import static io.confirmgate.testing.Tools.eventually;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** A test class with one gateway, which reaches the shared broker through a proxy, and a warm route for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BehindProxy {
    final Broker broker = Broker.shared();
    final FaultProxy proxy = FaultProxy.to(broker);
    final Gateway gateway = Gateway.on(proxy).set("confirmgate.publish.timeout", "1500ms");
    Route route;

    void configure(Gateway unstarted) {}

    @BeforeAll
    void startGateway() {
        configure(gateway);
        gateway.start();
    }

    @BeforeEach
    void warmANewRoute() {
        route = warm(gateway, broker, broker.route());
    }

    @AfterEach
    void allCapacityComesBack() {
        awaitNothingPending(gateway);
    }

    @AfterAll
    void stopGateway() {
        gateway.close();
        proxy.close();
    }

    /** Posts a message whose confirm comes after its answer. */
    HttpReply postWithLateConfirm(String target, String body) {
        try (Fault held = proxy.holdReplies()) {
            return gateway.post(target, body);
        }
    }

    void awaitDepth(long messages) {
        eventually().until(() -> broker.depth(route.queue()) == messages);
    }
}

package io.confirmgate.publishing;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.UNAVAILABLE;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.awaitConfirmed;
import static io.confirmgate.testing.Requests.idsOf;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the gateway finds its broker and logs in. */
class ConnectionIT {
    private static final String SECRET = "tell-no-one";

    private final Broker broker = Broker.shared();

    @Test
    void theConnectionMovesAlongTheListOfAddresses() {
        Route route = broker.route();
        try (FaultProxy first = FaultProxy.to(broker);
                FaultProxy second = FaultProxy.to(broker);
                Gateway gateway = Gateway.on(
                                first.amqpUri() + ",amqp://127.0.0.1:" + Tools.freePort() + "," + second.amqpUri())
                        .start()) {
            for (FaultProxy lost : List.of(first, second, first)) {
                try (Fault outage = lost.outage()) {
                    awaitConfirmed(gateway, route);
                    assertThat((lost == first ? second : first).connections()).isEqualTo(1);
                    assertThat(broker.drain(route.queue())).isNotEmpty();
                }
            }
        }
    }

    @Test
    void everyAddressOfANameIsTriedAndEachCauseIsLogged(@TempDir Path folder) throws IOException {
        // The broker listens on only one of these loopback addresses.
        Path hosts = Files.writeString(
                folder.resolve("hosts"), "127.0.0.2 rabbit.test\n127.0.0.1 rabbit.test\n127.0.0.3 rabbit.test\n");
        String uri = "amqp://rabbit.test:" + broker.port();
        try (Gateway served = Gateway.on(uri).set("jdk.net.hosts.file", hosts).start();
                Gateway refused = Gateway.on(uri + "/no-such-vhost")
                        .set("jdk.net.hosts.file", hosts)
                        .startUnready()) {
            awaitConfirmed(served, broker.route());
            assertThat(served.log()).doesNotContain("Cannot connect");
            eventually()
                    .untilAsserted(() -> assertThat(refused.log())
                            .contains(
                                    "at 127.0.0.2: ConnectException",
                                    "at 127.0.0.3: ConnectException",
                                    "at 127.0.0.1: NOT_ALLOWED - vhost no-such-vhost not found"));
        }
    }

    @Test
    void aNamedConnectionLogsInWithAnyPasswordAndIsHeldToTheUsersPermissions() {
        Route allowed = broker.route();
        Route denied = broker.route();
        String user = Broker.uniqueName("user");
        String password = "p@ss:/%41 $$ ${HOME}, \\";
        broker.user(user, password, "^" + allowed.exchange() + "$");

        try (Gateway gateway = Gateway.on(broker.uri().replace("//", "//overridden:overridden@"))
                .env("CONFIRMGATE_BROKER_USERNAME", user)
                .env("CONFIRMGATE_BROKER_PASSWORD", password)
                .start()) {
            var replies = replies(atOnce(40, i -> gateway.postAsync((i % 2 == 0 ? allowed : denied).path(), "")));

            assertThat(idsOf(replies, 403)).hasSize(20);
            assertProblem(replies.get(1), "403 forbidden");
            assertThat(broker.drainIds(allowed.queue())).hasSize(20).hasSameElementsAs(idsOf(replies, 202));
            assertThat(broker.drain(denied.queue())).isEmpty();
            eventually()
                    .untilAsserted(() -> assertThat(broker.log())
                            .containsPattern("confirmgate \\S+.*user '" + user + "' authenticated"));
        }
    }

    @Test
    void aWrongPasswordIsExplainedAndShownNowhere() {
        try (Gateway gateway = Gateway.on(broker.uri().replace("//", "//guest:" + SECRET + "@"))
                .startUnready()) {
            eventually().until(() -> gateway.log().contains("ACCESS_REFUSED"));
            HttpReply reply = gateway.post(queuePath("any"), "");

            assertProblem(reply, UNAVAILABLE);
            assertThat(List.of(
                            reply.body(),
                            gateway.log(),
                            gateway.metrics(),
                            gateway.management().get("/q/health").asString()))
                    .allSatisfy(text -> assertThat(text).doesNotContain(SECRET));
        }
    }

    @Test
    void aMalformedUriStopsTheStartWithoutShowingItsPassword() {
        try (Gateway gateway = Gateway.on("amqp://guest:" + SECRET + " %zz@127.0.0.1:" + broker.port())) {
            assertThat(gateway.failToStart()).contains("confirmgate.broker.uri").doesNotContain(SECRET);
        }
    }
}

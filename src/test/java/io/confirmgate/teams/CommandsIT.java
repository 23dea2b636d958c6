package io.confirmgate.teams;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.CertificateAuthority;
import io.confirmgate.testing.CertificateAuthority.Identity;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsIT {
    @Test
    void helpAndVersionAreAnsweredAndAnUnknownArgumentStartsNoServer() {
        Gateway program = Gateway.withNoBroker();

        assertThat(program.run(0, "--help")).contains("check", "replay-parked", "QUARKUS_CONFIG_LOCATIONS");
        assertThat(program.run(0, "replay-parked", "--help")).contains("QUEUE", "--dry-run", "--broker");
        assertThat(program.run(0, "--version")).matches("confirmgate \\d+\\.\\d+\\.\\d+\\s*");
        assertThat(program.run(2, "chek")).contains("chek", "Did you mean");
        assertThat(program.run(2, "replay-parked")).contains("QUEUE");
    }

    @Test
    void checkPrintsEveryErrorOfEveryFileAndDialsNothing(@TempDir Path folder) throws IOException {
        CertificateAuthority authority = new CertificateAuthority("check");
        Identity server = authority.server("DNS:localhost");
        Path topology = Files.writeString(folder.resolve("topology.json"), "{\"queues\": []}");
        Path settings = Files.writeString(
                folder.resolve("a.properties"), "confirmgate.clients.order-service.jwt-subject=orders\n");
        try (FaultProxy anyServer = FaultProxy.to(Broker.shared());
                ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Gateway program = Gateway.on(anyServer)
                    .env("QUARKUS_CONFIG_LOCATIONS", settings.toString())
                    .env("QUARKUS_HTTP_PORT", "" + taken.getLocalPort())
                    .env("CONFIRMGATE_CLIENTS_ORDER_SERVICE_RATE_LIMIT", "5/s")
                    .set("confirmgate.topology.file", topology)
                    .set("confirmgate.idempotency.redis-uri", "redis://127.0.0.1:" + anyServer.port())
                    .set("quarkus.oidc.auth-server-url", "http://127.0.0.1:" + anyServer.port())
                    .set("quarkus.oidc.token.audience", "confirmgate")
                    .set("quarkus.tls.api.key-store.pem.0.cert", server.certificate())
                    .set("quarkus.tls.api.key-store.pem.0.key", server.key());
            assertThat(program.run(0, "check")).contains("valid: 1 client(s), 1 broker(s)");

            Files.writeString(
                    settings,
                    "confirmgate.clients.order-service.broker=eu\nconfirmgate.brokers.us.password-file=absent\n",
                    StandardOpenOption.APPEND);
            Files.writeString(topology, "{\"queues\": [{}]}");
            Files.writeString(server.key(), "");
            // JDK 25 warns of Netty's use of Unsafe.
            assertThat(program.run(1, "check").replaceAll("(?m)^WARNING: .*\\R", ""))
                    .contains(
                            "order-service.broker",
                            "brokers.us.uri",
                            "cannot read absent",
                            "queues[0].name",
                            "quarkus.tls.api")
                    .hasLineCount(5);
            assertThat(anyServer.connections()).isZero();
        }
    }
}

package io.confirmgate.security;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.CertificateAuthority;
import io.confirmgate.testing.CertificateAuthority.Identity;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Tools;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The broker's certificate is for "localhost" alone, and it demands one from each client. */
class BrokerTlsIT {
    private static final CertificateAuthority authority = new CertificateAuthority("broker");
    private static final Identity client = authority.client("/CN=confirmgate");
    private static final int tlsPort = Tools.freePort();
    private static Broker broker;

    private final String queue = broker.queue();

    @BeforeAll
    static void start() {
        Identity server = authority.server("DNS:localhost");
        broker = Broker.start(
                "listeners.ssl.1 = " + LOOPBACK + ":" + tlsPort,
                "ssl_options.cacertfile = " + authority.certificate(),
                "ssl_options.certfile = " + server.certificate(),
                "ssl_options.keyfile = " + server.key(),
                "ssl_options.verify = verify_peer",
                "ssl_options.fail_if_no_peer_cert = true");
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @Test
    void aPrivateCaAndAClientCertificateCarryMessages() {
        try (Gateway gateway = identified(trusting(authority, "localhost")).start()) {
            HttpReply reply = gateway.post(Gateway.queuePath(queue), "hi");

            assertThat(reply.summary()).isEqualTo("202 confirmed");
            assertThat(broker.drainIds(queue)).containsExactly(reply.field("messageId"));
        }
    }

    @Test
    void aBrokerSignedByAnotherCaIsRefused() {
        assertNeverConnects(identified(trusting(new CertificateAuthority("other"), "localhost")), "certification path");
    }

    @Test
    void aBrokerUnderAnotherHostNameIsRefused() {
        assertNeverConnects(identified(trusting(authority, LOOPBACK)), "No subject alternative names matching");
    }

    @Test
    void withNoTlsSettingsAPrivateCaIsNotTrusted() {
        assertNeverConnects(Gateway.on("amqps://localhost:" + tlsPort), "certification path");
    }

    private static Gateway trusting(CertificateAuthority trusted, String host) {
        return Gateway.on("amqps://" + host + ":" + tlsPort)
                .set("confirmgate.broker.tls-configuration-name", "broker")
                .set("quarkus.tls.broker.trust-store.pem.certs", trusted.certificate());
    }

    private static Gateway identified(Gateway gateway) {
        return gateway.set("quarkus.tls.broker.key-store.pem.0.cert", client.certificate())
                .set("quarkus.tls.broker.key-store.pem.0.key", client.key());
    }

    private void assertNeverConnects(Gateway unstarted, String loggedCause) {
        try (Gateway gateway = unstarted.startUnready()) {
            eventually().untilAsserted(() -> assertThat(gateway.log()).contains(loggedCause));

            assertThat(gateway.probe("ready")).isEqualTo(503);
            assertThat(gateway.post(Gateway.queuePath(queue), "hi").summary())
                    .isEqualTo("503 not-sent broker-unavailable");
            assertThat(broker.drain(queue)).isEmpty();
        }
    }
}

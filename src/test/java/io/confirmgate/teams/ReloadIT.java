package io.confirmgate.teams;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static io.confirmgate.testing.Tools.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Digest;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.CertificateAuthority;
import io.confirmgate.testing.CertificateAuthority.Identity;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.MountedSecret;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReloadIT {
    private static final String VALID = "confirmgate_settings_valid";
    private static final String CLIENTS = "clients.properties";

    private final Broker broker = Broker.shared();
    private final Route route = broker.route();
    private final MountedSecret secret = new MountedSecret();
    private final String shop = client("shop", "shop-key", "exchange:" + route.exchange() + ":#");
    private final Gateway gateway = Gateway.on(broker)
            .env("QUARKUS_CONFIG_LOCATIONS", secret.path(CLIENTS).toString())
            .set("confirmgate.reload.interval", "100ms");

    @AfterEach
    void stop() {
        gateway.close();
    }

    @Test
    void underSteadyLoadATeamAKeyAGrantABindingAndTheCertificateChangeAndNoRequestFails() throws Exception {
        CertificateAuthority authority = new CertificateAuthority("reload");
        Identity first = authority.server("IP:" + LOOPBACK);
        Identity renewed = authority.server("IP:" + LOOPBACK);
        String subscriber = Broker.uniqueName("subscriber");
        secret.put(
                CLIENTS,
                shop,
                "topology.json",
                topology(route.queue()),
                "tls.crt",
                Files.readString(first.certificate()),
                "tls.key",
                Files.readString(first.key()));
        gateway.set("confirmgate.topology.file", secret.path("topology.json"))
                .set("confirmgate.topology.management-uri", broker.managementUri())
                .set("quarkus.http.tls-configuration-name", "api")
                .set("quarkus.tls.api.key-store.pem.0.cert", secret.path("tls.crt"))
                .set("quarkus.tls.api.key-store.pem.0.key", secret.path("tls.key"))
                .start();
        AtomicReference<String> key = new AtomicReference<>("shop-key");
        AtomicBoolean running = new AtomicBoolean(true);
        List<String> answers = Collections.synchronizedList(new ArrayList<>());
        Thread load = Tools.daemon(() -> {
            while (running.get()) {
                answers.add(unchecked(() -> overTls(authority, key.get()).statusCode() + ""));
            }
        });
        load.setUncaughtExceptionHandler((thread, failure) -> answers.add(failure.toString()));
        load.start();

        String team = client("new-team", "team-key", "queue:" + route.queue());
        secret.put(CLIENTS, shop + team);
        awaitStatus(queuePath(route.queue()) + "?messageId=team", "team-key", 202);

        secret.put(CLIENTS, shop.replace(hash("shop-key"), hash("shop-key") + "," + hash("next-key")) + team);
        awaitStatus(route.path("messageId=next"), "next-key", 202);
        key.set("next-key");
        awaitMore(answers);
        secret.put(CLIENTS, client("shop", "next-key", "exchange:" + route.exchange() + ":order.*") + team);
        awaitStatus(route.path("routingKey=refused.a.b&priority=x"), "shop-key", 401);
        assertThat(post(route.path("routingKey=invoice"), "next-key").status()).isEqualTo(403);

        secret.put("topology.json", topology(route.queue(), subscriber));
        gateway.awaitMetric("confirmgate_topology_repairs_total", 2);
        eventually().until(() -> broker.depth(subscriber) > 0);

        BigInteger serial = serialServed(authority);
        secret.put("tls.crt", Files.readString(renewed.certificate()));
        gateway.awaitMetric(VALID, 0);
        assertThat(serialServed(authority)).isEqualTo(serial);
        secret.put("tls.key", Files.readString(renewed.key()));
        eventually().until(() -> !serialServed(authority).equals(serial));
        awaitMore(answers);

        running.set(false);
        load.join();
        assertThat(answers).containsOnly("202");
        assertThat(broker.drain(route.queue())).hasSize(answers.size() + 2);
        assertThat(gateway.log())
                .contains("the private key is not the certificate's")
                .doesNotContain("restart", "already registered");
    }

    @Test
    void aFileThatIsWrongEmptiedCutShortOrGoneLeavesTheLastGoodSettingsInForce() throws IOException {
        String team = client("team", "team-key", "exchange:" + route.exchange() + ":#");
        secret.put(CLIENTS, shop);
        gateway.set("confirmgate.auth.anonymous", true).start();
        Map<String, String> faults = Map.of(
                team + "confirmgate.clients.team.rate-limit=fast\nconfirmgate.clients.shop.alow=x\n",
                "as in 100/s",
                "",
                "has become empty",
                "# nobody\n",
                "only a restart can make the gateway need no key",
                shop + "confirmgate.clients.shop.jwt-subject=me\nquarkus.oidc.auth-server-url=http://127.0.0.1:1\n",
                "tokens are off until the gateway starts",
                team.substring(0, team.length() - 2),
                "stops in the middle of a line",
                shop.substring(0, shop.length() - 2),
                "stops in the middle of a line");

        faults.forEach((content, cause) -> {
            int logged = gateway.log().length();
            secret.put(CLIENTS, content);
            gateway.awaitMetric(VALID, 0);
            assertThat(post(route.path("routingKey=a"), "shop-key").summary()).isEqualTo(CONFIRMED);
            assertThat(post(route.path(), "team-key").status()).isEqualTo(401);
            secret.put(CLIENTS, shop);
            gateway.awaitMetric(VALID, 1);
            eventually()
                    .untilAsserted(() -> assertThat(gateway.log().substring(logged))
                            .contains("Reloaded")
                            .containsOnlyOnce(cause));
        });
        Files.delete(secret.path(CLIENTS));
        gateway.awaitMetric(VALID, 0);

        secret.put(
                CLIENTS,
                "\uFEFF"
                        + (team + shop + "confirmgate.queue.max-messages=5\nquarkus.http.idle-timeout=1m")
                                .replace("\n", "\r\n\r\n"));
        awaitStatus(route.path(), "team-key", 202);
        eventually()
                .untilAsserted(
                        () -> assertThat(gateway.log())
                                .contains(
                                        "need a restart to take effect: confirmgate.queue.max-messages, quarkus.http.idle-timeout"));
        assertThat(gateway.metric("confirmgate_queue_max_messages")).isEqualTo(10_000);
    }

    @Test
    void aCertificateThatIsRenewedInPlaceAgainAndAgainCostsNoHandshake() throws IOException {
        CertificateAuthority authority = new CertificateAuthority("variables");
        Identity first = authority.server("IP:" + LOOPBACK);
        secret.put(CLIENTS, shop);
        gateway.set("quarkus.http.tls-configuration-name", "api")
                .set("quarkus.tls.api.key-store.pem.0.cert", first.certificate())
                .set("quarkus.tls.api.key-store.pem.0.key", first.key())
                .start();

        for (int renewal = 0; renewal < 5; renewal++) {
            BigInteger serial = serialServed(authority);
            Identity renewed = authority.server("IP:" + LOOPBACK);
            Files.write(first.certificate(), Files.readAllBytes(renewed.certificate()));
            Files.write(first.key(), Files.readAllBytes(renewed.key()));
            for (int handshakes = 0; serialServed(authority).equals(serial); handshakes++) {
                assertThat(handshakes).isLessThan(10_000);
            }
        }
    }

    @Test
    void aNewPasswordServesTheNextConnectionAndANewAddressWaitsForARestart() {
        String user = Broker.uniqueName("rotating");
        broker.user(user, "old", ".*");
        try (FaultProxy proxy = FaultProxy.to(broker)) {
            secret.put(CLIENTS, shop, "password", "old\n", "uri", proxy.amqpUri());
            gateway.env("CONFIRMGATE_BROKER_URI", null)
                    .set("confirmgate.broker.uri-file", secret.path("uri"))
                    .set("confirmgate.broker.username", user)
                    .set("confirmgate.broker.password-file", secret.path("password"))
                    .start();

            broker.user(user, "new", ".*");
            secret.put("password", "new\n");
            eventually().until(() -> gateway.log().contains("Reloaded"));
            assertThat(gateway.log()).doesNotContain("Lost the connection");
            secret.put("uri", proxy.amqpUri() + "/elsewhere", "password", "for the other broker");
            eventually().until(() -> gateway.log().contains("need a restart to take effect: confirmgate.broker.uri"));
            proxy.cut();

            eventually().until(() -> gateway.log().split("Connected to", -1).length == 3);
            awaitStatus(route.path(), "shop-key", 202);
        }
    }

    @Test
    void aTeamComesWithItsOwnBrokerAndTopologyAndGoesAgain() {
        String vhost = Broker.uniqueName("team");
        broker.createVhost(vhost);
        secret.put(CLIENTS, shop, "topology.json", "{\"queues\": [{\"name\": \"jobs\"}]}");
        gateway.set("confirmgate.publish.timeout", "3s")
                .set("confirmgate.publish.give-up-after", "3s")
                .start();

        String team = client("team", "team-key", "queue:jobs")
                + """
                confirmgate.clients.team.broker=own
                confirmgate.brokers.own.uri=%s/%s
                confirmgate.brokers.own.topology.file=%s
                """.formatted(broker.uri(), vhost, secret.path("topology.json"));
        String job = queuePath("jobs") + "?messageId=1";
        secret.put(CLIENTS, shop + team);
        assertThat(eventually()
                        .until(() -> post(job, "team-key"), reply -> reply.status() != 401)
                        .summary())
                .isEqualTo(CONFIRMED);

        secret.put(CLIENTS, shop);
        eventually().until(() -> !gateway.metrics().contains("confirmgate_broker_connected{broker=\"own\""));
        assertThat(post(queuePath("jobs"), "team-key").status()).isEqualTo(401);
        try (FaultProxy elsewhere = FaultProxy.to(broker)) {
            secret.put(CLIENTS, shop + team.replace(broker.uri(), elsewhere.amqpUri()));
            assertThat(eventually()
                            .until(() -> post(job, "team-key"), reply -> reply.status() != 401)
                            .summary())
                    .as("what the name's last broker confirmed says nothing of this one")
                    .isEqualTo(CONFIRMED);
        }
        assertThat(gateway.log()).doesNotContain("restart");
        broker.management().delete("/api/vhosts/" + vhost);
    }

    private String topology(String... queues) {
        String binding = "{\"source\": \"" + route.exchange()
                + "\", \"destination\": \"%s\", \"destination_type\": \"queue\", \"routing_key\": \"#\"}";
        return "{\"queues\": ["
                + Stream.of(queues).map("{\"name\": \"%s\"}"::formatted).collect(Collectors.joining(","))
                + "], \"bindings\": ["
                + Stream.of(queues).map(binding::formatted).collect(Collectors.joining(",")) + "]}";
    }

    // On a connection of its own, so that each request sees the present certificate.
    private HttpResponse<Void> overTls(CertificateAuthority authority, String key) throws Exception {
        Tools.pause(Duration.ofMillis(20));
        var request = HttpRequest.newBuilder(URI.create(
                        "https://" + LOOPBACK + ":" + gateway.tlsPort() + route.path("routingKey=order.created")))
                .header("Authorization", "Bearer " + key)
                .POST(BodyPublishers.noBody());
        return HttpClient.newBuilder()
                .sslContext(authority.trusting())
                .build()
                .send(request.build(), BodyHandlers.discarding());
    }

    private BigInteger serialServed(CertificateAuthority authority) throws IOException {
        try (SSLSocket socket =
                (SSLSocket) authority.trusting().getSocketFactory().createSocket(LOOPBACK, gateway.tlsPort())) {
            return ((X509Certificate) socket.getSession().getPeerCertificates()[0]).getSerialNumber();
        }
    }

    private static void awaitMore(List<String> answers) {
        int before = answers.size();
        eventually().until(() -> answers.size() > before + 2);
    }

    private void awaitStatus(String path, String key, int status) {
        eventually().until(() -> post(path, key).status(), answer -> answer == status);
    }

    private HttpReply post(String path, String key) {
        return gateway.post(path, "", "Authorization", "Bearer " + key);
    }

    private static String client(String name, String key, String grants) {
        return "confirmgate.clients.%s.key-sha256=%s\nconfirmgate.clients.%s.allow=%s\n"
                .formatted(name, hash(key), name, grants);
    }

    private static String hash(String key) {
        return HexFormat.of().formatHex(Digest.sha256(key.getBytes(UTF_8)));
    }
}

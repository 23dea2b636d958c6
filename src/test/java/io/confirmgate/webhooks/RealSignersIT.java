package io.confirmgate.webhooks;

import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.MountedSecret;
import io.confirmgate.testing.NeedsOutsideTools;
import io.confirmgate.testing.Requests;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Deliveries that the providers' own libraries have signed. */
@NeedsOutsideTools
class RealSignersIT {
    private static final Broker BROKER = Broker.shared();
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final List<String> SCHEMES = List.of("github", "stripe", "standard");
    private static final String OLD = "whsec_dGhlIG9sZCBzZWNyZXQsIDMyIGJ5dGVzIGxvbmcuLi4=";
    private static final String NEW = "whsec_dGhlIG5ldyBzZWNyZXQsIDMyIGJ5dGVzIGxvbmcuLi4=";

    private final Route route = BROKER.route();
    private final MountedSecret files = new MountedSecret();
    private int attempts;

    @Test
    void eachArrivesOnceThroughA504AndARotationOfItsSecret() throws Exception {
        files.put(
                "secrets",
                OLD + "\n",
                "webhooks.properties",
                SCHEMES.stream()
                        .map(scheme -> """
                        confirmgate.webhooks.NAME.scheme=NAME
                        confirmgate.webhooks.NAME.secret-file=%s
                        confirmgate.webhooks.NAME.exchange=%s
                        """.formatted(files.path("secrets"), route.exchange())
                                .replace("NAME", scheme))
                        .collect(Collectors.joining()));
        try (FaultProxy proxy = FaultProxy.to(BROKER);
                Gateway gateway = Gateway.on(proxy)
                        .set("quarkus.config.locations", files.path("webhooks.properties"))
                        .set("confirmgate.reload.interval", "100ms")
                        .set("confirmgate.publish.timeout", "2s")
                        .start()) {
            assertThat(deliver(gateway, "1", OLD, 0)).containsOnly("202 confirmed");
            assertThat(deliver(gateway, "2", NEW, 0)).containsOnly("401 unauthenticated");
            try (Fault held = proxy.holdReplies()) {
                assertThat(deliver(gateway, "2", OLD, 0)).containsOnly("504 unknown");
            }

            files.put("secrets", "\uFEFF" + NEW + "\r\n\r\n" + OLD + "\r\n");
            eventually()
                    .untilAsserted(
                            () -> assertThat(deliver(gateway, "2", NEW, 0)).containsOnly("202 duplicate"));
            assertThat(deliver(gateway, "3", OLD, 0)).containsOnly("202 confirmed");

            files.put("secrets", NEW);
            eventually()
                    .untilAsserted(
                            () -> assertThat(deliver(gateway, "3", OLD, 0)).containsOnly("401 unauthenticated"));
            assertThat(deliver(gateway, "3", NEW, 400))
                    .as("GitHub signs no time")
                    .containsExactly("202 duplicate", "401 unauthenticated", "401 unauthenticated");

            files.put("webhooks.properties", "# none\n");
            gateway.awaitMetric("confirmgate_settings_valid", 0);
            assertThat(gateway.post(route.path(), "no key").status()).isEqualTo(401);
        }
        assertThat(BROKER.drain(route.queue()))
                .map(message -> message.getEnvelope().getRoutingKey() + " "
                        + message.getProperties().getMessageId())
                .containsExactlyInAnyOrderElementsOf(SCHEMES.stream()
                        .flatMap(scheme -> Stream.of(1, 2, 3).map(id -> scheme + ".order.paid " + id))
                        .toList());
    }

    /** One delivery in each scheme. As with a provider, no two attempts have the same body. */
    private List<String> deliver(Gateway gateway, String id, String secret, int ageSeconds) throws IOException {
        String body = "{\n  \"id\": \"%s\",\n  \"type\": \"order.paid\", \"name\": \"заказ 😀\", \"attempt\": %d\n}"
                .formatted(id, ++attempts);
        long seconds = Instant.now().getEpochSecond() - ageSeconds;
        Path file = Files.write(
                Tools.scratch("deliveries").resolve("all.json"),
                JSON.writeValueAsBytes(SCHEMES.stream()
                        .map(scheme ->
                                Map.of("scheme", scheme, "secret", secret, "id", id, "body", body, "seconds", seconds))
                        .toList()));
        Path libraries =
                Tools.libraries("npm", "stripe@23.4.0", "@octokit/webhooks-methods@6.0.0", "standardwebhooks@1.4.2");
        JsonNode signed = JSON.readTree(Tools.run(
                        Tools.find("node", "nodejs"),
                        "src/test/resources/webhooks/sign.mjs",
                        libraries.resolve("node_modules").toString(),
                        file.toString())
                .lines()
                .filter(line -> line.startsWith("[{"))
                .findFirst()
                .orElseThrow());
        var requests = Requests.atOnce(
                SCHEMES.size(),
                n -> gateway.postAsync(
                        "/v1/webhooks/" + SCHEMES.get(n),
                        body,
                        signed.get(n).properties().stream()
                                .flatMap(header -> Stream.of(
                                        header.getKey(), header.getValue().asText()))
                                .toArray(String[]::new)));
        return Requests.replies(requests).stream().map(HttpReply::summary).toList();
    }
}

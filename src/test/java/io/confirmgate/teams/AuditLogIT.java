package io.confirmgate.teams;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AuditLogIT {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final String[] SHOP = {
        "Authorization", "Bearer the-shop-key", "traceparent", "00-" + TRACE + "-b7ad6b7169203331-01"
    };

    private final Broker broker = Broker.shared();
    private final Route route = broker.route("classic", "bound");

    @Test
    void eachAnswerAndEachLateVerdictHasALineWithNoBodyAndNoSecret() {
        try (FaultProxy proxy = FaultProxy.to(broker);
                Gateway gateway = audited(Gateway.on(proxy))
                        .set("confirmgate.publish.timeout", "2s")
                        .start()) {
            gateway.post(route.path("routingKey=bound&messageId=a"), "private", SHOP);
            gateway.post(route.path("routingKey=bound&messageId=a"), "private", SHOP);
            gateway.post(route.path("routingKey=x%0A%22y&messageId=b"), "private", SHOP);
            gateway.post("/v1/batches", "{\"private\"", SHOP[0], SHOP[1], "Content-Type", "application/json");
            try (Fault held = proxy.holdReplies()) {
                assertThat(gateway.post(route.path("routingKey=bound&messageId=c"), "private", SHOP)
                                .summary())
                        .isEqualTo(UNKNOWN);
            }
            eventually().until(() -> auditLines(gateway).size() == 6);

            String dedupId = broker.drain(route.queue())
                    .get(0)
                    .getProperties()
                    .getHeaders()
                    .get(Stamps.DEDUP_ID)
                    .toString();
            List<String> lines = auditLines(gateway);
            assertThat(lines.get(0))
                    .isEqualTo(
                            "confirmed client='shop' broker='default' messageId='a' exchange='%s' routingKey='bound' address='127.0.0.1' dedupId='%s' traceId='%s' size=7"
                                    .formatted(route.exchange(), dedupId, TRACE)
                                    .replace('\'', '"'));
            assertThat(lines.get(1)).isEqualTo(lines.get(0) + " duplicate=true");
            assertThat(lines.get(2)).startsWith("unroutable").contains("routingKey=\"x\\u000a\\u0022y\"");
            assertThat(lines.get(3)).startsWith("invalid client=\"shop\"");
            assertThat(lines.get(4)).startsWith("unknown").contains("messageId=\"c\"");
            assertThat(lines.get(5)).isEqualTo(lines.get(4).replace("unknown", "confirmed") + " late=true");
            assertThat(String.join("\n", lines)).doesNotContain("private", "the-shop-key");
        }
    }

    @Test
    void aWrongKeyIsLoggedWithItsAddressItsPathAndOnlyANameThatIsKnown() {
        try (Gateway gateway =
                Gateway.on(broker).client("orders", "key", "queue:a").start()) {
            for (String login : List.of("orders:wrong-secret", "a-password-in-the-wrong-place:x")) {
                gateway.post(
                        route.path("routingKey=bound"),
                        "",
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
            }

            String place = "path=\"" + route.path() + "\" address=\"127.0.0.1\"";
            eventually()
                    .untilAsserted(() -> assertThat(gateway.log())
                            .contains("unauthenticated claimedClient=\"orders\" " + place, "unauthenticated " + place));
            assertThat(gateway.log()).doesNotContain("wrong-secret", "a-password", "io.confirmgate.audit");
        }
    }

    @Test
    void aLogThatIsStuckCostsLinesWhichAreCountedAndNoVerdict() throws IOException {
        Path pipe = Tools.scratch("log").resolve("pipe");
        Tools.run("mkfifo", pipe.toString());
        String sink = broker.queue("classic", Map.of("x-max-length", 1));
        String batch = ("{\"queue\": \"" + sink + "\", \"text\": \"\"}\n").repeat(1000);
        // Open at both ends, and never read.
        try (RandomAccessFile unread = new RandomAccessFile(pipe.toFile(), "rw");
                FaultProxy proxy = FaultProxy.to(broker);
                Gateway gateway = audited(Gateway.on(proxy))
                        .client("bulk", "bulk", "queue:" + sink)
                        .set("quarkus.log.file.enabled", true)
                        .set("quarkus.log.file.path", pipe)
                        .set("quarkus.log.file.rotation.rotate-on-boot", false)
                        .start()) {
            eventually().until(() -> {
                assertThat(gateway.post(
                                        "/v1/batches",
                                        batch,
                                        "Authorization",
                                        "Bearer bulk",
                                        "Content-Type",
                                        "application/x-ndjson")
                                .summary())
                        .isEqualTo(CONFIRMED);
                return gateway.metric("confirmgate_audit_dropped_total") > 0;
            });

            assertThat(gateway.post(route.path("routingKey=typo"), "", SHOP).status())
                    .isEqualTo(422);
            proxy.cut();
            eventually()
                    .until(() -> gateway.post(route.path("routingKey=bound"), "", SHOP)
                                    .status()
                            == 202);
            assertThat(auditLines(gateway)).hasSizeLessThan(1000);
        }
    }

    private Gateway audited(Gateway gateway) {
        return gateway.set("confirmgate.audit.enabled", true)
                .client("shop", "the-shop-key", "exchange:" + route.exchange() + ":#");
    }

    private static List<String> auditLines(Gateway gateway) {
        return gateway.log()
                .lines()
                .filter(line -> line.contains("[io.confirmgate.audit]"))
                .map(line -> line.substring(line.indexOf(") ") + 2))
                .toList();
    }
}

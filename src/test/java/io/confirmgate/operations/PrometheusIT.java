package io.confirmgate.operations;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Child;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Redis;
import io.confirmgate.testing.Tools;
import io.restassured.RestAssured;
import io.restassured.path.json.JsonPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A real Prometheus scrapes a gateway that has every feature on and has given every answer that the queries name. */
class PrometheusIT {
    private static final Pattern METRIC = Pattern.compile("confirmgate_\\w+");
    private static final String TOPOLOGY = """
            {"exchanges": [
               {"vhost": "/", "name": "watched", "type": "topic", "durable": true,
                "arguments": {"alternate-exchange": "watched-strays"}},
               {"vhost": "/", "name": "watched-strays", "type": "fanout", "durable": true}],
             "queues": [{"vhost": "/", "name": "watched-strays", "durable": true}],
             "bindings": [{"vhost": "/", "source": "watched-strays", "destination": "watched-strays",
                           "destination_type": "queue", "routing_key": ""}]}""";

    private static final Broker broker = Broker.shared();
    private static final String FULL =
            broker.queue("classic", Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    private static final String UNBOUND = broker.exchange("topic");
    private static final Path directory = Tools.scratch("prometheus");
    private static final int port = Tools.freePort();
    private static final FaultProxy proxy = FaultProxy.to(broker);
    private static final Redis redis = Redis.start();
    private static Gateway gateway;
    private static Child prometheus;

    @BeforeAll
    static void start() throws IOException {
        gateway = Gateway.on(proxy)
                .set("confirmgate.publish.timeout", "4s")
                .client("shop", "key", "exchange:watched:#,exchange:" + UNBOUND + ":#,queue:" + FULL)
                .client("slow", "slow", "exchange:watched:#")
                .set("confirmgate.clients.slow.rate-limit", "1/h")
                .set("confirmgate.idempotency.redis-uri", redis.uri())
                .set("confirmgate.topology.file", Files.writeString(directory.resolve("topology.json"), TOPOLOGY))
                .set("confirmgate.topology.management-uri", broker.managementUri())
                .set("confirmgate.topology.check-interval", "1s")
                .set("confirmgate.schemas.any.file", Files.writeString(directory.resolve("any.json"), "true"))
                .set("confirmgate.schemas.any.applies-to", "queue:checked")
                .set("confirmgate.unroutable.park-exchange", broker.route().exchange())
                .start();
        startPrometheus();
        giveEveryAnswer();
    }

    @AfterAll
    static void stop() {
        prometheus.close();
        gateway.close();
        redis.close();
        proxy.close();
    }

    private static void startPrometheus() throws IOException {
        Files.writeString(directory.resolve("rules.yaml"), Monitoring.ruleFile());
        String configuration =
                """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: [rules.yaml]
                scrape_configs:
                  - job_name: confirmgate
                    metrics_path: %s
                    static_configs: [{targets: ["%s:%d"], labels: {namespace: shop}}]
                """.formatted(Monitoring.scrapeEndpoint().get("path").asText(), LOOPBACK, gateway.managementPort());
        prometheus = Child.start(List.of(
                Tools.find("prometheus"),
                "--config.file=" + Files.writeString(directory.resolve("prometheus.yaml"), configuration),
                "--storage.tsdb.path=" + directory.resolve("data"),
                "--web.listen-address=" + LOOPBACK + ":" + port));
        prometheus.awaitPort(port);
    }

    private static void giveEveryAnswer() {
        assertAnswer(Gateway.queuePath(FULL), 202);
        assertAnswer(Gateway.queuePath(FULL), 502);
        assertAnswer(Gateway.exchangePath(UNBOUND), 422);
        for (int status : new int[] {202, 429}) {
            assertThat(gateway.post(Gateway.exchangePath("watched"), "hi", "Authorization", "Bearer slow")
                            .status())
                    .isEqualTo(status);
        }
        try (Fault ignored = proxy.outage()) {
            gateway.awaitMetric("confirmgate_broker_connected", 0);
            assertAnswer(Gateway.queuePath(FULL), 503);
        }
        eventually().untilAsserted(() -> assertAnswer(Gateway.exchangePath("watched"), 202));
        try (Fault ignored = proxy.holdReplies()) {
            assertAnswer(Gateway.exchangePath("watched"), 504);
        }
    }

    private static void assertAnswer(String path, int status) {
        assertThat(gateway.post(path, "hi", "Authorization", "Bearer key").status())
                .isEqualTo(status);
    }

    /** A rule on a healthy gateway returns nothing, so `bool` turns its filters into zeros and ones. */
    static Stream<String> queries() {
        return Stream.concat(
                Monitoring.rules().stream()
                        .map(rule -> rule.get("expr").asText().replaceAll(" (>|==) ", " $1 bool ")),
                Monitoring.dashboardQueries().stream()
                        .map(query -> query.replace("$namespace", "shop")
                                .replace("$broker", ".*")
                                .replace("$__rate_interval", "1m")));
    }

    @ParameterizedTest
    @MethodSource("queries")
    void everyQueryOfTheRulesAndTheDashboardReturnsData(String query) {
        eventually().untilAsserted(() -> {
            // Quantiles and ratios are numbers only while messages flow.
            assertAnswer(Gateway.exchangePath("watched"), 202);
            assertThat(values(query)).isNotEmpty().doesNotContain("NaN");
            // An `or` would hide a misspelled name on one side.
            assertThat(METRIC.matcher(query).results().map(MatchResult::group))
                    .allSatisfy(metric -> assertThat(values(metric)).as(metric).isNotEmpty());
        });
    }

    @Test
    void prometheusLoadsAndEvaluatesEveryRule() {
        eventually()
                .untilAsserted(() -> assertThat(api("rules", Map.of()).getList("data.groups[0].rules.health"))
                        .hasSameSizeAs(Monitoring.rules())
                        .containsOnly("ok"));
    }

    @Test
    void theManualListsExactlyTheMetricsThatTheGatewayExports() throws IOException {
        var listed = Pattern.compile("(?m)^\\| `(confirmgate_\\w+)`")
                .matcher(Files.readString(Path.of("docs/operations.md")))
                .results()
                .map(row -> row.group(1))
                .toList();

        eventually().untilAsserted(() -> assertThat(exportedMetrics()).containsExactlyInAnyOrderElementsOf(listed));
    }

    private static Stream<String> exportedMetrics() {
        return gateway.metrics()
                .lines()
                .filter(line -> line.startsWith("confirmgate_"))
                .map(line -> line.replaceFirst("(_bucket|_count|_sum|_max)?[{ ].*", ""))
                .distinct();
    }

    private static List<String> values(String query) {
        return api("query", Map.of("query", query)).getList("data.result.collect { it.value[1] }");
    }

    private static JsonPath api(String endpoint, Map<String, String> parameters) {
        var response = RestAssured.given()
                .queryParams(parameters)
                .get("http://" + LOOPBACK + ":" + port + "/api/v1/" + endpoint);
        assertThat(response.statusCode()).as(response.asString()).isEqualTo(200);
        return response.jsonPath();
    }
}

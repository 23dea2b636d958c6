package io.confirmgate.operations;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static io.confirmgate.testing.Tools.unchecked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.confirmgate.testing.ApiKey;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.KubeApiServer;
import io.confirmgate.testing.NeedsOutsideTools;
import io.confirmgate.testing.Redis;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows "Deploy to Kubernetes" in docs/operations.md, on a real kube-apiserver. */
@NeedsOutsideTools
class KubernetesIT {
    private static final String NAMESPACE = "confirmgate";
    private static final Broker broker = Broker.shared();
    private static final String queue = broker.queue();
    private static final ApiKey key = ApiKey.generate("orders");
    private static KubeApiServer cluster;

    @BeforeAll
    static void deploy() {
        cluster = new KubeApiServer();
        kubectl("create", "namespace", NAMESPACE);
        kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted");
        // No controller runs to make it.
        kubectl("create", "serviceaccount", "default");

        kubectl("apply", "-k", "k8s/base", "--warnings-as-errors");
        kubectl("apply", "-f", "src/test/resources/monitoring-crds.yaml");
        // Discovery lists a new kind only some time after it is established.
        eventually()
                .untilAsserted(
                        () -> assertThat(kubectl("api-resources", "--api-group=monitoring.coreos.com", "--output=name"))
                                .contains("servicemonitors", "prometheusrules"));
        kubectl("apply", "-k", "k8s/example", "--warnings-as-errors");
        assertThat(get("secrets").get("items")).as("shipped Secrets").isEmpty();

        secret("confirmgate-broker", "uri=" + broker.uri(), "username=guest", "password=guest");
        secret("confirmgate-redis", "password=0123abcd");
        secret(
                "confirmgate-clients",
                "clients.properties=" + key.setting() + "\nconfirmgate.clients.orders.allow=queue:" + queue);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"confirmgate", "confirmgate-redis"})
    void thePodsPassTheRestrictedLevelWithAReadOnlyRoot(String deployment) throws IOException {
        JsonNode pod = podOf(deployment);
        var security = (ObjectNode) pod.at("/containers/0/securityContext");

        assertThat(admit(pod)).contains("created");
        assertThat(security.get("readOnlyRootFilesystem").asBoolean()).isTrue();

        security.remove("capabilities");
        assertThatIllegalStateException().isThrownBy(() -> admit(pod)).withMessageContaining("violates PodSecurity");
    }

    @Test
    void everySelectorFindsTheGatewaysPodsOrItsService() {
        JsonNode podLabels = get("deployment/confirmgate").at("/spec/template/metadata/labels");
        JsonNode service = get("service/confirmgate");

        assertThat(List.of(
                        service.at("/spec/selector"),
                        get("poddisruptionbudget/confirmgate").at("/spec/selector/matchLabels"),
                        get("networkpolicy/confirmgate").at("/spec/podSelector/matchLabels"),
                        get("networkpolicy/confirmgate-metrics").at("/spec/podSelector/matchLabels"),
                        get("networkpolicy/confirmgate-redis").at("/spec/ingress/0/from/0/podSelector/matchLabels")))
                .containsOnly(podLabels);
        assertThat(get("servicemonitor/confirmgate").at("/spec/selector/matchLabels"))
                .isEqualTo(service.at("/metadata/labels"));
        assertThat(service.at("/spec/ports").findValues("name"))
                .contains(Monitoring.scrapeEndpoint().get("port"));
    }

    @Test
    void theWebhooksComponentExposesOnlyTheirPathOnTheApiPort() throws IOException {
        Path overlay = Tools.scratch("overlay");
        Files.writeString(
                overlay.resolve("kustomization.yaml"),
                "components: ["
                        + overlay.relativize(Path.of("k8s/components/webhooks").toAbsolutePath()) + "]");
        kubectl("apply", "-k", overlay.toString(), "--warnings-as-errors");

        JsonNode ingress = get("ingress/confirmgate-webhooks").get("spec");

        assertThat(ingress.has("defaultBackend")).isFalse();
        assertThat(ingress.findValuesAsText("path")).containsExactly("/v1/webhooks/");
        JsonNode backend = ingress.findValue("service");
        assertThat(get("service/" + backend.get("name").asText()).at("/spec/ports/0/name"))
                .isEqualTo(backend.at("/port/name"));
        assertThat(backend.at("/port/name").asText()).isEqualTo("http");
    }

    @Test
    void theGatewayRunsOnTheManifestsOwnEnvironmentAndStopsWithinItsGracePeriod() {
        JsonNode pod = podOf("confirmgate");
        String[] redisArguments = new PodEnvironment(podOf("confirmgate-redis"), KubernetesIT::get).arguments();

        try (Redis redis = Redis.start(redisArguments);
                Gateway gateway = Gateway.withNoBroker().env("CONFIRMGATE_BROKER_URI", null)) {
            Map<String, String> variables = new PodEnvironment(pod, KubernetesIT::get).variables();
            variables.replaceAll((name, value) -> value.replace("0.0.0.0", LOOPBACK)
                    .replace("confirmgate-redis:6379", LOOPBACK + ":" + redis.port()));
            variables.forEach(gateway::env);
            gateway.start();

            assertThat(List.of("startupProbe", "livenessProbe", "readinessProbe"))
                    .map(name -> probe(gateway, pod, name))
                    .containsOnly(200);
            assertThat(gateway.post(Gateway.queuePath(queue), "hi").status()).isEqualTo(401);
            assertPublishes(gateway, "before");
            gateway.awaitMetric("confirmgate_redis_up", 1);

            gateway.terminate();
            Duration grace =
                    Duration.ofSeconds(pod.get("terminationGracePeriodSeconds").asLong());
            eventually().until(() -> probe(gateway, pod, "readinessProbe") == 503);
            assertPublishes(gateway, "while-endpoints-catch-up");
            eventually().atMost(grace).until(() -> !gateway.isAlive());
            assertThat(Duration.parse("PT" + variables.get("CONFIRMGATE_SHUTDOWN_DELAY"))
                            .plus(Duration.parse("PT" + variables.get("CONFIRMGATE_PUBLISH_TIMEOUT"))))
                    .as("the longest drain")
                    .isLessThan(grace);
        }
    }

    private static void assertPublishes(Gateway gateway, String id) {
        assertThat(gateway.post(Gateway.queuePath(queue), "hi", "Authorization", key.bearer(), "Idempotency-Key", id)
                        .summary())
                .isEqualTo("202 confirmed");
        assertThat(broker.drainIds(queue)).containsExactly(id);
    }

    private static int probe(Gateway gateway, JsonNode pod, String name) {
        JsonNode request = pod.at("/containers/0/" + name + "/httpGet");
        assertThat(request.get("port").asText()).isEqualTo("management");
        return gateway.management().get(request.get("path").asText()).statusCode();
    }

    /** Pod Security judges pods, not Deployments, so this asks for the pod that the Deployment would make. */
    private static String admit(JsonNode spec) throws IOException {
        String pod = """
                {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": %s}""".formatted(spec);
        Path file = Files.writeString(Tools.scratch("pod").resolve("pod.json"), pod);
        return kubectl("create", "--dry-run=server", "-f", file.toString());
    }

    private static void secret(String name, String... entries) {
        var arguments = new ArrayList<>(List.of("create", "secret", "generic", name));
        List.of(entries).forEach(entry -> arguments.add("--from-literal=" + entry));
        kubectl(arguments.toArray(String[]::new));
    }

    private static JsonNode podOf(String deployment) {
        return get("deployment/" + deployment).at("/spec/template/spec");
    }

    private static JsonNode get(String object) {
        return unchecked(() -> new ObjectMapper().readTree(kubectl("get", object, "--output=json")));
    }

    private static String kubectl(String... arguments) {
        var inNamespace = new ArrayList<>(List.of(arguments));
        inNamespace.add("--namespace=" + NAMESPACE);
        return cluster.kubectl(inNamespace.toArray(String[]::new));
    }
}

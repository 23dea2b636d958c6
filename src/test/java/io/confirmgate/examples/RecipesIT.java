package io.confirmgate.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.ApiKey;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Child;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.NeedsOutsideTools;
import io.confirmgate.testing.Tools;
import io.restassured.RestAssured;
import io.restassured.path.json.JsonPath;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs the code blocks of docs/recipes.md, and the mistakes that the page warns of, against the real consumers. */
@NeedsOutsideTools
class RecipesIT {
    private static final String APPS = "src/test/resources/recipes";
    private static final String ADDRESS_ON_THE_PAGE = "http://localhost:8080";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static Path relocatedAlertmanager;

    private final Broker broker = Broker.shared();

    @Test
    void aCeleryWorkerRunsTheTaskAndRetriesIt() {
        String celery = Tools.libraries("conda", "python=3.13", "celery=5.6") + "/bin/celery";
        String recipe = block("Run a Celery task", "sh");
        try (Child worker = Child.start(
                List.of(celery, "-A", "shop", "-b", broker.uri(), "worker", "-Psolo", "-linfo", "--without-mingle"),
                Map.of("PYTHONPATH", APPS, "PYTHONDONTWRITEBYTECODE", "1"))) {
            awaitOutput(worker, " ready.");

            sendAsNew(change(recipe, ", \"retries\": 0}'", "}' --url-query header.retries=0"));
            awaitOutput(worker, "raised unexpected: TypeError");
            sendAsNew(change(recipe, "application/json", "application/json; charset=utf-8"));
            awaitOutput(worker, "ContentDisallowed");
            assertThat(worker.output()).doesNotContain("handled ORD-1");

            send(recipe);
            awaitOutput(worker, "handled ORD-1 in en as receipt-ORD-1, retries: 1");
            awaitOutput(worker, "succeeded");
            // The worker's acknowledgement leaves after its log line.
            worker.await(
                    "the acknowledgement",
                    () -> broker.ctl("list_queues", "name", "messages", "--silent")
                            .lines()
                            .anyMatch("celery\t0"::equals));
        }
        assertThat(broker.drain("celery")).isEmpty();
    }

    @Test
    void aSymfonyWorkerHandlesTheMessage() throws Exception {
        String section = "Send a Symfony Messenger message";
        String settings = block(section, "yaml");
        String recipe = block(section, "sh");

        assertThat(symfonyAfter(settings, () -> sendAsNew(change(recipe, "header.type=", "type="))))
                .contains("does not have a \"type\" header")
                .doesNotContain("handled ORD-1");
        assertThat(symfonyAfter(change(settings, "serializer:", "# serializer:"), () -> sendAsNew(recipe)))
                .contains("unserialize()")
                .doesNotContain("handled ORD-1");
        assertThat(symfonyAfter(settings, () -> send(recipe))).contains("handled ORD-1");
    }

    @Test
    void aNestMicroserviceHandlesTheEvent() {
        Path modules = Tools.libraries(
                        "npm",
                        "@nestjs/common@11.2.16",
                        "@nestjs/core@11.2.16",
                        "@nestjs/microservices@11.2.16",
                        "amqp-connection-manager@4.1.5",
                        "amqplib@2.4.6",
                        "reflect-metadata@0.2.2",
                        "rxjs@7.8.2")
                .resolve("node_modules");
        String recipe = block("Emit a NestJS event", "sh");
        try (Child service = Child.start(
                List.of(Tools.find("node", "nodejs"), APPS + "/notifications.cjs", broker.uri()),
                Map.of("NODE_PATH", modules.toString()))) {
            awaitOutput(service, "successfully started");

            sendAsNew(change(
                    recipe,
                    "'{\"pattern\": \"order.created\", \"data\": {\"orderId\": \"ORD-1\"}}'",
                    "'{\"orderId\": \"ORD-1\"}' --url-query type=order.created"));
            awaitOutput(service, "no matching event handler");
            assertThat(service.output()).doesNotContain("handled {");

            send(recipe);
            awaitOutput(service, "handled {\"orderId\":\"ORD-1\"}");
        }
        assertThat(broker.drain("notifications")).isEmpty();
    }

    @Test
    void alertmanagerQueuesAnAlertWithItsKey() throws Exception {
        String section = "Queue Alertmanager's alerts";
        broker.onChannel(channel -> channel.queueDeclare("alerts", true, false, false, Map.of()));
        ApiKey key = ApiKey.generate("alertmanager");
        Path folder = Tools.scratch("alertmanager");
        Path keyFile = Files.writeString(folder.resolve("key"), key.secret() + "\n");
        Path clients = Files.writeString(
                folder.resolve("clients.properties"), key.setting() + "\n" + block(section, "properties"));
        try (Gateway gateway = Gateway.on(broker)
                .env("QUARKUS_CONFIG_LOCATIONS", clients.toString())
                .start()) {
            String recipe = change(block(section, "yaml"), ADDRESS_ON_THE_PAGE, gateway.url());
            recipe = change(recipe, "/etc/alertmanager/confirmgate-key", keyFile.toString());
            // It would otherwise gather alerts for half a minute.
            recipe = change(recipe, "route:\n", "route:\n  group_wait: 0s\n  group_by: [alertname]\n");

            try (Child sender = alertmanager(recipe.substring(0, recipe.indexOf("http_config:")), "DiskFull")) {
                awaitOutput(sender, "status code 401");
            }
            assertThat(broker.drain("alerts")).isEmpty();

            try (Child sender = alertmanager(change(recipe, "/messages", "/messages?messageId=alerts"), "A", "B")) {
                awaitOutput(sender, "status code 409");
                sender.await("the first notification", () -> broker.depth("alerts") > 0);
            }
            assertThat(broker.drain("alerts")).hasSize(1);

            try (Child sender = alertmanager(recipe, "DiskFull")) {
                sender.await("the notification", () -> broker.depth("alerts") > 0);
            }
        }
        assertThat(broker.drain("alerts")).singleElement().satisfies(message -> {
            JsonPath alert = JsonPath.from(new String(message.getBody(), UTF_8)).setRootPath("alerts[0]");
            assertThat(alert.getString("labels.alertname")).isEqualTo("DiskFull");
            assertThat(alert.getMap("")).containsEntry("status", "firing").containsKeys("fingerprint", "startsAt");
            assertThat(message.getProperties().getHeaders().get("x-confirmgate-client"))
                    .hasToString("alertmanager");
        });
    }

    /** Runs a worker with these settings until it has taken one message, and returns what it printed. */
    private String symfonyAfter(String settings, Runnable sending) throws Exception {
        Path usr = Tools.libraries(
                "apt",
                "php-cli",
                "php-amqp",
                "php-symfony-amqp-messenger",
                "php-symfony-console",
                "php-symfony-framework-bundle",
                "php-symfony-property-access",
                "php-symfony-serializer",
                "php-symfony-yaml");
        Path project = Tools.scratch("symfony");
        Files.writeString(project.resolve("messenger.yaml"), settings);
        try (Child worker = Child.start(
                List.of(usr + "/bin/php", APPS + "/console.php", "messenger:consume", "async", "-l1", "--sleep=0.1"),
                Map.of("PROJECT", project.toString(), "MESSENGER_TRANSPORT_DSN", broker.uri(), "COLUMNS", "200"))) {
            worker.await(
                    "its binding",
                    () -> broker.management()
                            .get("/api/bindings/%2F/e/messages/q/messages")
                            .asString()
                            .contains("\"destination\""));
            sending.run();
            worker.awaitExit(PATIENCE);
            assertThat(broker.drain("messages")).isEmpty();
            return worker.output();
        }
    }

    /** Starts an Alertmanager, and fires these alerts at it. */
    private static Child alertmanager(String settings, String... alerts) throws Exception {
        Path folder = Tools.scratch("alertmanager");
        int port = Tools.freePort();
        Path installed = Path.of(Tools.find("prometheus-alertmanager", "deb:prometheus-alertmanager"))
                .toRealPath();
        Child sender = Child.start(
                List.of(
                        "env",
                        "--chdir=" + installed.getParent().getParent().getParent(),
                        relocated(installed).toString(),
                        "--config.file=" + Files.writeString(folder.resolve("alertmanager.yml"), settings),
                        "--storage.path=" + folder,
                        "--web.listen-address=" + Tools.LOOPBACK + ":" + port,
                        "--cluster.listen-address="),
                Map.of("no_proxy", Tools.LOOPBACK));
        sender.awaitPort(port);
        for (String alert : alerts) {
            RestAssured.given()
                    .contentType("application/json")
                    .body("[{\"labels\": {\"alertname\": \"" + alert + "\"}}]")
                    .post("http://" + Tools.LOOPBACK + ":" + port + "/api/v2/alerts")
                    .then()
                    .statusCode(200);
        }
        return sender;
    }

    /**
     * Debian's build reads its templates from a fixed path, which an unpacked package lacks, and installing the package
     * would start a service. So this is a copy in which that path is relative.
     */
    private static Path relocated(Path program) throws Exception {
        if (relocatedAlertmanager == null) {
            String bytes = Files.readString(program, ISO_8859_1)
                    .replace("/usr/share/prometheus/alertmanager", "usr//share/prometheus/alertmanager");
            Path copy = Files.writeString(Tools.scratch("alertmanager").resolve("alertmanager"), bytes, ISO_8859_1);
            relocatedAlertmanager = Files.setPosixFilePermissions(copy, Files.getPosixFilePermissions(program));
        }
        return relocatedAlertmanager;
    }

    /** The one block in this language under this heading. */
    private static String block(String heading, String language) {
        String page = Tools.unchecked(() -> Files.readString(Path.of("docs/recipes.md")));
        String section = between(page + "\n## ", "\n## " + heading + "\n", "\n## ");
        return between(section, "```" + language + "\n", "```");
    }

    private static String between(String text, String opening, String closing) {
        assertThat(text).containsOnlyOnce(opening);
        int start = text.indexOf(opening) + opening.length();
        return text.substring(start, text.indexOf(closing, start));
    }

    private static String change(String text, String from, String to) {
        assertThat(text).containsOnlyOnce(from);
        return text.replace(from, to);
    }

    private static void send(String commands) {
        String script = change(commands, ADDRESS_ON_THE_PAGE, Gateway.shared().url());
        assertThat(Tools.run("env", "no_proxy=" + Tools.LOOPBACK, "sh", "-ec", script))
                .contains("\"outcome\":\"confirmed\"", "\"duplicate\":false");
    }

    /** Leaves the recipe's own id unused. */
    private static void sendAsNew(String commands) {
        send(change(commands, "Idempotency-Key: ", "Idempotency-Key: " + Broker.uniqueName("mistake")));
    }

    private static void awaitOutput(Child child, String text) {
        Tools.eventually().untilAsserted(() -> assertThat(child.output()).contains(text));
    }
}

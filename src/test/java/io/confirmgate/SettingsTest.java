package io.confirmgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.confirmgate.access.Client;
import io.confirmgate.admission.Limits;
import io.confirmgate.settings.Sources;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final String HASH = "ab".repeat(32);

    @Test
    void theDefaultsNeedNoSetting() {
        Settings settings = fromEnvironment();
        assertThat(settings.limits())
                .extracting(Limits::maxMessages, Limits::maxBytes, Limits::timeout)
                .containsExactly(10_000, 64L << 20, Duration.ofSeconds(5));
        assertThat(settings.defaultBroker().connection().addresses()).hasToString("[localhost:5672]");
        assertThat(settings.limits().giveUpAfter()).isEqualTo(Duration.ofSeconds(30));
        assertThat(settings.defaultBroker().definitions()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CONFIRMGATE_PUBLISH_TIMOUT=5s | Did you mean confirmgate.publish.timeout?
            CONFIRMGATE_PUBLISH_TIMEOUT=5000 | has no unit
            CONFIRMGATE_PUBLISH_TIMEOUT=0s | confirmgate.publish.timeout
            CONFIRMGATE_PUBLISH_TIMEOUT=${nothing} | refers to something that is not set
            CONFIRMGATE_PUBLISH_GIVE_UP_AFTER=1s | must be from 5000ms
            CONFIRMGATE_PUBLISH_MAX_MESSAGE_SIZE=big | CONFIRMGATE_PUBLISH_MAX_MESSAGE_SIZE
            CONFIRMGATE_QUEUE_MAX_MESSAGES=0 | confirmgate.queue.max-messages
            CONFIRMGATE_COMPAT_ENABLED=ture | must be one of [true, false]
            CONFIRMGATE_BROKER_PORT=5672 | no such setting
            CONFIRMGATE_BROKER_TLS_CONFIGURATION_NAME=absent | quarkus.tls.absent
            CONFIRMGATE_BROKER_PASSWORD_FILE=absent | cannot read absent
            CONFIRMGATE_IDEMPOTENCY_REDIS_URI=redis://:hunter2 @host | confirmgate.idempotency.redis-uri
            CONFIRMGATE_IDEMPOTENCY_REDIS_URI=redis://a,redis://b | must be sentinel or cluster
            CONFIRMGATE_IDEMPOTENCY_REDIS_URI=redis://:hunter2@a,rediss://:hunter2@b | only in their hosts and ports
            CONFIRMGATE_IDEMPOTENCY_REDIS_MODE=sentinel | confirmgate.idempotency.redis-master
            CONFIRMGATE_IDEMPOTENCY_REDIS_MODE=cluster | it needs confirmgate.idempotency.redis-uri
            CONFIRMGATE_TOPOLOGY_MODE=verify | confirmgate.topology.file
            CONFIRMGATE_UNROUTABLE_PARK_EXCHANGE=amq.default | default exchange
            CONFIRMGATE_CLIENTS_ORDER_SERVICE_KEY_SHA256=hunter2 | only a-z and 0-9
            CONFIRMGATE_CLIENTS_ORDERS_KEY_SHA256=hunter2 | 64 hex digits
            CONFIRMGATE_CLIENTS_ORDERS_KEY_SHA256= | needs a key
            CONFIRMGATE_CLIENTS_ORDERS_ALLOW=queue:a | needs a key
            CONFIRMGATE_CLIENTS_ORDERS_JWT_SUBJECT=me | quarkus.oidc.auth-server-url
            CONFIRMGATE_CLIENTS_ORDERS_RATE_LIMIT=100 | as in 100/s or 600/m
            CONFIRMGATE_CLIENTS_ORDERS_BURST=5 | it needs confirmgate.clients.orders.rate-limit
            CONFIRMGATE_CLIENTS_ORDERS_BROKER=eu | no such name under confirmgate.brokers
            CONFIRMGATE_BROKERS_EU_HEARTBEAT=5s | a named broker needs one
            CONFIRMGATE_BROKERS_EU_URI=amqp://me:hunter2@ | confirmgate.brokers.eu.uri
            CONFIRMGATE_BROKERS_EU_TOPOLOGY_MODE=verify | confirmgate.brokers.eu.topology.file
            CONFIRMGATE_BROKERS_DEFAULT_URI=amqp://a | Choose another
            QUARKUS_CONFIG_LOCATIONS=pom.xml | does not end in .properties
            CONFIRMGATE_CLIENTS=orders | no such setting
            QUARKUS_HTTP_HOST=0.0.0.0 | confirmgate.auth.anonymous
            """)
    void aWrongSettingStopsTheStartAndSaysWhy(String variable, String explanation) {
        assertThatThrownBy(() -> fromEnvironment(variable))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(explanation)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource({
        "confirmgate.clients.Orders.key-sha256",
        "confirmgate.clients.order_service.key-sha256",
        "confirmgate.clients.orders-.key-sha256",
        "confirmgate.clients.orders.key.sha256",
        "Confirmgate.clients.orders.key-sha256"
    })
    void aClientPropertyThatWouldNotBeReadNeverLeavesTheGatewayOpen(String name) {
        SmallRyeConfigBuilder config =
                new SmallRyeConfigBuilder().withSources(new PropertiesConfigSource(Map.of(name, HASH), "file", 300));
        assertThatThrownBy(() -> read(config)).hasMessageContaining("no such setting");
    }

    @Test
    void twoClientsCannotShareAKey() {
        assertThatThrownBy(() -> fromEnvironment(
                        "CONFIRMGATE_CLIENTS_A_KEY_SHA256=" + HASH, "CONFIRMGATE_CLIENTS_B_KEY_SHA256=" + HASH))
                .hasMessageContaining("the client a has the same");
    }

    @Test
    void aClientIsReadFromTheEnvironmentBesideWhatKubernetesInjects() {
        List<Client> clients = fromEnvironment(
                        "CONFIRMGATE_CLIENTS_SHOP2_KEY_SHA256=" + HASH + ", " + "CD".repeat(32),
                        "CONFIRMGATE_CLIENTS_SHOP2_ALLOW=exchange:orders:order.#, queue:mail",
                        "CONFIRMGATE_SERVICE_HOST=127.0.0.1",
                        "CONFIRMGATE_SERVICE_PORT_HTTP=8080",
                        "CONFIRMGATE_PORT=tcp://127.0.0.1:8080",
                        "CONFIRMGATE_PORT_8080_TCP_ADDR=127.0.0.1",
                        "CONFIRMGATE_REDIS_PORT=tcp://127.0.0.1:6379")
                .access()
                .clients();
        assertThat(clients).extracting(Client::name).containsExactly("shop2");
        assertThat(clients.get(0).keyHashes()).hasSize(2);
        assertThat(clients.get(0).grants()).hasSize(2);
    }

    @Test
    void aPasswordKeepsEveryCharacter(@TempDir Path folder) throws IOException {
        String password = " pa$$,${x}\\é ";
        Path file = Files.writeString(folder.resolve("password"), "\uFEFF" + password + "\r\n");
        for (String variable :
                List.of("CONFIRMGATE_BROKER_PASSWORD=" + password, "CONFIRMGATE_BROKER_PASSWORD_FILE=" + file)) {
            assertThat(fromEnvironment(variable)
                            .defaultBroker()
                            .connection()
                            .addresses()
                            .get(0)
                            .password())
                    .isEqualTo(password);
        }
    }

    @Test
    void theManualListsEverySettingWithItsDefault() throws IOException {
        Map<String, String> documented = new HashMap<>();
        Matcher row = Pattern.compile("(?m)^\\| `(confirmgate\\.[^`]+)` \\| (?:`([^`]+)` \\|)?")
                .matcher(Files.readString(Path.of("docs/configuration.md")));
        while (row.find()) {
            documented.put(row.group(1).replace("NAME", "*"), Objects.requireNonNullElse(row.group(2), ""));
        }

        Map<String, String> declared = new HashMap<>(Settings.mappings().defaults());
        // One row stands for all that a named broker shares with the default one.
        declared.keySet().removeIf(name -> name.startsWith("confirmgate.brokers."));
        declared.put("confirmgate.brokers.*.*", "");
        assertThat(documented).isEqualTo(declared);
    }

    @Test
    void everyWrongSettingIsToldAtOnce(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("settings.properties"), """
      confirmgate.publish.timeout=5000
      confirmgate.queue.max-bytes=lots
      confirmgate.batch.max-mesages=10
      confirmgate.broker.uri=amqp://user:hunter2@
      confirmgate.broker.heartbeat=10ms
      confirmgate.idempotency.redis-uri=redis://:hunter2@host/db
      confirmgate.topology.mode=check
      confirmgate.clients.a.key-sha256=hunter2
      confirmgate.clients.a.allow=queue:a
      confirmgate.clients.a.allow=queue:b
      confirmgate.clients.b.allow=topic:b
      """);

        assertThatThrownBy(() -> fromFile(file))
                .hasMessageNotContaining("hunter2")
                .satisfies(error -> assertThat(error.getMessage().lines())
                        .map(line -> line.split(" ", 4)[2].replace("confirmgate.", ""))
                        .containsExactlyInAnyOrder(
                                "publish.timeout",
                                "queue.max-bytes",
                                "batch.max-mesages",
                                "broker.uri",
                                "broker.heartbeat",
                                "idempotency.redis-uri",
                                "topology.mode",
                                "clients.a.key-sha256",
                                "clients.a.allow",
                                "clients.b.allow",
                                "clients.b.key-sha256"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"confirmgate.clients.orders.key-sha256", "confirmgate.clients.orders.allow", "quarkus.http.port"
            })
    void aSettingGivenTwiceInOneFileStopsTheStartAndSaysHowToListBoth(String name, @TempDir Path folder)
            throws IOException {
        Path file = Files.writeString(
                folder.resolve("clients.properties"),
                "\uFEFF" + name + "=" + HASH + "\r\n\r\n  " + name + " : other\r\n");

        for (Path location : List.of(file, folder)) {
            assertThatThrownBy(() -> fromEnvironment("QUARKUS_CONFIG_LOCATIONS=" + location))
                    .hasMessageContainingAll(name, "twice in " + file, "commas");
        }
    }

    @Test
    void aBlankSettingTakesItsDefaultAndABackslashInAGrantIsKept() {
        Settings settings = fromEnvironment(
                "CONFIRMGATE_PUBLISH_TIMEOUT= ",
                "CONFIRMGATE_BROKER_URI=",
                "CONFIRMGATE_CLIENTS_PHP_KEY_SHA256=" + HASH,
                "CONFIRMGATE_CLIENTS_PHP_ALLOW=queue:App\\Mail");

        assertThat(settings.limits().timeout()).isEqualTo(Duration.ofSeconds(5));
        assertThat(settings.defaultBroker().connection().addresses()).hasToString("[localhost:5672]");
        assertThat(settings.access().clients().get(0).grants().get(0).routingKeys())
                .accepts("App\\Mail");
    }

    private static Settings fromFile(Path file) throws IOException {
        return read(new SmallRyeConfigBuilder()
                .withSources(new PropertiesConfigSource(file.toUri().toURL()))
                .withDefaultValue("quarkus.config.locations", file.toString()));
    }

    private static Settings fromEnvironment(String... variables) {
        Map<String, String> environment = new HashMap<>();
        for (String variable : variables) {
            String[] nameAndValue = variable.split("=", 2);
            environment.put(nameAndValue[0], nameAndValue[1]);
        }
        return read(new SmallRyeConfigBuilder().withSources(new EnvConfigSource(environment, 300)));
    }

    private static Settings read(SmallRyeConfigBuilder config) {
        return Settings.read(new Sources(config.addDefaultInterceptors().build()), null);
    }
}

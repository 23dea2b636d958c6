package io.confirmgate.security;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Redis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretFilesIT {
    /** Holds what configuration would expand and what a URI would split at. */
    private static final String PASSWORD = "p$$w${rd} @:/,é\\";

    @TempDir
    Path mount;

    @Test
    void everySecretCanComeFromAFileAndNoneIsShown() throws IOException {
        Broker broker = Broker.shared();
        String queue = broker.queue();
        String user = Broker.uniqueName("mounted");
        broker.user(user, PASSWORD, ".*");
        broker.user(user + "-reader", "reader-secret", "");
        String managementUri = broker.managementUri().replace("//", "//" + user + "-reader:reader-secret@");

        try (Redis redis = Redis.start("--requirepass", "redis-secret");
                Gateway gateway = Gateway.withNoBroker()) {
            gateway.env("CONFIRMGATE_BROKER_URI", null)
                    .env("CONFIRMGATE_BROKER_URI_FILE", file(broker.uri()))
                    .env("CONFIRMGATE_BROKER_USERNAME_FILE", file(user))
                    .env("CONFIRMGATE_BROKER_PASSWORD_FILE", file(PASSWORD))
                    .env(
                            "CONFIRMGATE_IDEMPOTENCY_REDIS_URI_FILE",
                            file("redis://:redis-secret@" + LOOPBACK + ":" + redis.port()))
                    .env("CONFIRMGATE_TOPOLOGY_MANAGEMENT_URI_FILE", file(managementUri))
                    .env(
                            "CONFIRMGATE_TOPOLOGY_FILE",
                            file("{\"queues\": [{\"vhost\": \"/\", \"name\": \"" + queue + "\", \"durable\": true}]}"))
                    .env("CONFIRMGATE_TOPOLOGY_MODE", "verify")
                    .start();

            assertThat(gateway.post(Gateway.queuePath(queue), "hi", "Idempotency-Key", "a")
                            .summary())
                    .isEqualTo("202 confirmed");
            assertThat(broker.drainIds(queue)).containsExactly("a");
            eventually().untilAsserted(() -> assertThat(broker.log()).contains("user '" + user + "' authenticated"));
            gateway.awaitMetric("confirmgate_redis_up", 1);
            gateway.awaitMetric("confirmgate_topology_management_up", 1);
            assertThat(gateway.log()
                            + gateway.metrics()
                            + gateway.management().get("/q/health").asString())
                    .doesNotContain("p$$w", "redis-secret", "reader-secret");
        }
    }

    /** With the final newline that editors and `echo` add. */
    private String file(String content) throws IOException {
        return Files.writeString(Files.createTempFile(mount, "secret", ""), content + "\n")
                .toString();
    }
}

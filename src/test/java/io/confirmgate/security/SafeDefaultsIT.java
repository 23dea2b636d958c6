package io.confirmgate.security;

import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.security.Format.Target;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SafeDefaultsIT {
    private static final Broker broker = Broker.shared();
    private static final Gateway gateway = Gateway.shared();

    @Test
    void bothPortsListenOnLoopback() {
        eventually()
                .untilAsserted(() -> assertThat(gateway.log())
                        .containsPattern("http://(localhost|127.0.0.1):" + gateway.port())
                        .containsPattern("http://(localhost|127.0.0.1):" + gateway.managementPort()));
    }

    @ParameterizedTest
    @EnumSource
    void withNoClientsAProgramMayPublishAndAWebPageMayNot(Format format) {
        Target queue = Target.queue(broker.queue());

        HttpReply fromPage = format.send(gateway, queue, "Origin", "https://shop.example");

        assertThat(fromPage.status()).isEqualTo(403);
        assertThat(fromPage.header("Access-Control-Allow-Origin")).isEmpty();
        assertThat(format.send(gateway, queue).status()).isEqualTo(format.successStatus());
        assertThat(broker.drain(queue.key())).hasSize(1);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an open address with no clients | QUARKUS_HTTP_HOST | 0.0.0.0 | confirmgate.auth.anonymous
            a misspelled setting | CONFIRMGATE_PUBLISH_TIMOUT | 5s | CONFIRMGATE_PUBLISH_TIMOUT
            a client that cannot be read | CONFIRMGATE_CLIENTS_ORDER_SERVICE_KEY_SHA256 | 00 | ORDER_SERVICE
            a settings file that is not there | QUARKUS_CONFIG_LOCATIONS | /no/clients.properties | /no/clients.properties
            """)
    void anUnsafeSettingStopsTheStartAndIsNamed(String what, String variable, String value, String named) {
        try (Gateway unsafe = Gateway.withNoBroker().env(variable, value)) {
            assertThat(unsafe.failToStart()).as(what).contains(named).doesNotContain("Listening on");
        }
    }
}

package io.confirmgate.rabbitmq;

import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.TrafficListener;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.TestSettings;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SupervisorIT {
    @Test
    void aFaultOnTheSupervisorsThreadCostsOneTryAndNotTheReconnecting() {
        BrokerSettings settings = TestSettings.of(
                        "broker.uri=" + Broker.shared().uri())
                .defaultBroker()
                .connection();
        Duration patience = Duration.ofSeconds(30);
        Dialer dialer = new Dialer(() -> settings, "tests", patience, TrafficListener.NO_OP);
        AtomicInteger tries = new AtomicInteger();

        try (var publisher = new RabbitPublisher(() -> settings, Patience.of(patience, patience), nanos -> {}, () -> {
            if (tries.incrementAndGet() == 1) {
                throw new IllegalStateException("a fault that this test expects");
            }
            return dialer.dial();
        })) {
            publisher.start();

            eventually().until(publisher::isConnected);
            assertThat(tries).hasValue(2);
        }
    }
}

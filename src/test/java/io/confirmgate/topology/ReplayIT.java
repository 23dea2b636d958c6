package io.confirmgate.topology;

import static io.confirmgate.testing.Gateway.queuePath;
import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Delivery;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.TestSettings;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReplayIT {
    private final Broker broker = Broker.shared();
    private final Route park = broker.route("quorum", "#");
    private final Route home = broker.route("classic", "bound");
    private final Gateway gateway = Gateway.on(broker)
            .set("confirmgate.unroutable.park-exchange", park.exchange())
            .client("shop", "key", "exchange:" + home.exchange() + ":#,queue:" + park.queue());

    @AfterEach
    void stop() {
        gateway.close();
    }

    @Test
    void aMendedMessageArrivesAsItWouldHaveAndOneThatIsStillUnroutableStays() {
        gateway.start();
        String item = """
                {"exchange": "%s", "routingKey": "%s", "messageId": "m", "ttlMs": 600000, "priority": 2, "type": "t", "json": [1],\
                 "headers": {"n": 1, "d": 0.5, "none": null, "deep": {"list": ["é", true]}}}
                """;
        batch(item.formatted(home.exchange(), "mended") + item.formatted(home.exchange(), "hopeless"));
        broker.bind(home.exchange(), home.queue(), "mended");
        batch(item.formatted(home.exchange(), "mended"));
        Delivery direct = broker.drain(home.queue()).get(0);

        assertThat(gateway.run(0, "replay-parked", park.queue(), "--dry-run"))
                .contains("1 would go to exchange '" + home.exchange() + "' with key 'mended'", "2 parked");
        assertThat(broker.depth(home.queue())).isZero();
        awaitParked(2);
        assertThat(gateway.run(1, "replay-parked", park.queue()))
                .contains("1 stayed (unroutable)", "2 parked: 1 replayed, 1 stayed");

        List<Delivery> replayed = broker.drain(home.queue());
        assertThat(replayed).hasSize(1);
        assertThat(replayed.get(0).getProperties()).isEqualTo(direct.getProperties());
        assertThat(replayed.get(0).getBody()).isEqualTo(direct.getBody());
        awaitParked(1);
        assertThat(broker.drain(park.queue())
                        .get(0)
                        .getProperties()
                        .getHeaders()
                        .get("x-confirmgate-routing-key"))
                .hasToString("hopeless");
    }

    @Test
    void aCopyOutlivesMoreRunsThanItsQueuesDeliveryLimitAndOneFromRelease010IsReplayed() {
        String parked = broker.queue("quorum", Map.of("x-delivery-limit", 2));
        broker.onChannel(channel -> {
            Map<String, Object> headers = Map.of(
                    "x-confirmgate-exchange",
                    home.exchange(),
                    "x-confirmgate-routing-key",
                    "old",
                    "x-confirmgate-reply-code",
                    312L,
                    "x-confirmgate-reply-text",
                    "NO_ROUTE",
                    "tenant",
                    "a");
            channel.confirmSelect();
            channel.basicPublish(
                    "",
                    parked,
                    new AMQP.BasicProperties.Builder()
                            .messageId("m")
                            .deliveryMode(2)
                            .headers(headers)
                            .build(),
                    new byte[1]);
            channel.basicPublish("", parked, null, "no parked copy".getBytes(UTF_8));
            return channel.waitForConfirms();
        });
        for (int run = 0; run < 4; run++) {
            eventually().until(() -> broker.depth(parked) == 2);
            gateway.run(1, "replay-parked", parked);
        }
        broker.bind(home.exchange(), home.queue(), "old");

        eventually().until(() -> broker.depth(parked) == 2);
        assertThat(gateway.run(1, "replay-parked", parked)).contains("1 replayed, 1 stayed");
        eventually().until(() -> broker.depth(parked) == 1);
        assertThat(broker.drain(home.queue())
                        .get(0)
                        .getProperties()
                        .getHeaders()
                        .toString())
                .isEqualTo("{tenant=a}");
    }

    @Test
    void aCallerCannotForgeACopyToGetPastItsGrants() {
        String secret = broker.queue();
        gateway.start()
                .post(
                        queuePath(park.queue()) + "?header.x-confirmgate-exchange=&header.x-confirmgate-routing-key="
                                + secret,
                        "",
                        "Authorization",
                        "Bearer key");

        assertThat(gateway.run(1, "replay-parked", park.queue())).contains("1 stayed, as they are not parked copies");
        assertThat(broker.depth(secret)).isZero();
        awaitParked(1);
    }

    @Test
    void killingItWhileItWaitsForTheBrokerLosesNothing() {
        gateway.start();
        batch(IntStream.range(0, 1000)
                .mapToObj(i ->
                        "{\"exchange\": \"%s\", \"routingKey\": \"late\", \"messageId\": \"m%d\", \"text\": \"\"}\n"
                                .formatted(home.exchange(), i))
                .collect(Collectors.joining()));
        gateway.kill();
        broker.bind(home.exchange(), home.queue(), "late");

        try (Fault stuck = broker.suspend(home.queue())) {
            gateway.launch("replay-parked", park.queue());
            eventually().until(() -> broker.depth(park.queue()) <= 800);
            gateway.kill();
        }
        awaitParked(1000);
        gateway.launch("replay-parked", park.queue());
        eventually().until(() -> broker.depth(home.queue()) > 250);
        gateway.kill();
        awaitNoReplay();
        gateway.run(0, "replay-parked", park.queue());

        assertThat(new HashSet<>(broker.drainIds(home.queue()))).hasSize(1000);
        assertThat(broker.depth(park.queue())).isZero();
    }

    // In this process, where it soon runs fast enough to close its channel right behind its acks.
    @Test
    void whatWasReplayedHasLeftAQuorumQueue() throws IOException {
        gateway.start();
        BrokerSettings settings =
                TestSettings.of("broker.uri=" + broker.uri()).defaultBroker().connection();
        String item = "{\"exchange\": \"%s\", \"routingKey\": \"late%d\", \"text\": \"\"}\n";

        for (int round = 0; round < 10; round++) {
            batch(item.formatted(home.exchange(), round).repeat(200));
            awaitParked(200);
            broker.bind(home.exchange(), home.queue(), "late" + round);

            assertThat(new Replay(settings, park.queue(), Duration.ofSeconds(30))
                            .run(false, new PrintWriter(Writer.nullWriter())))
                    .isTrue();
        }

        awaitNoReplay();
        assertThat(broker.depth(park.queue())).isZero();
        assertThat(broker.drain(home.queue())).hasSize(2000);
    }

    @Test
    void aWrongQueueOrBrokerIsAnErrorThatNamesIt() {
        assertThat(gateway.run(1, "replay-parked", "no-such-queue")).contains("no queue 'no-such-queue'");
        assertThat(gateway.run(1, "replay-parked", park.queue(), "--broker", "eu"))
                .contains("no broker 'eu'");
    }

    private void batch(String items) {
        gateway.post("/v1/batches", items, "Authorization", "Bearer key", "Content-Type", "application/x-ndjson");
    }

    private void awaitNoReplay() {
        eventually()
                .until(() -> broker.ctl("list_connections", "client_properties")
                        .lines()
                        .noneMatch(line -> line.contains("confirmgate-replay")));
    }

    private void awaitParked(int copies) {
        eventually().until(() -> broker.depth(park.queue()) == copies);
    }
}

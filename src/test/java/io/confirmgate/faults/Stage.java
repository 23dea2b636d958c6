package io.confirmgate.faults;

import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import io.confirmgate.faults.Audit.Breach;
import io.confirmgate.faults.Audit.Promise;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Redis;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Two gateways on one Redis and two brokers, put through faults under load, with a record of every message that was
 * ever sent.
 */
final class Stage implements AutoCloseable {
    private static final Set<Promise> JUDGED_BY_THE_LOGS =
            Set.of(Promise.EXTRA_COPY_HAS_A_CAUSE, Promise.DOUBT_IS_SHARED);

    final Redis redis = Redis.start();
    final List<Gateway> gateways;

    private final Broker broker;
    private final List<Route> routes;
    private final Broker secondBroker = Broker.shared();
    private final Route secondRoute = secondBroker.route("classic", "bound.*");
    private final Teams teams;
    private final Letters letters = new Letters();
    private final Timeline timeline = new Timeline();
    private final List<GatewayLog> logs;
    private Callers callers;
    private Round round;

    /** The gateways publish to {@code brokerUri}; the queues are read straight from {@code broker}. */
    Stage(String brokerUri, Broker broker, List<Route> routes) {
        this.broker = broker;
        this.routes = routes;
        teams = new Teams(routes, secondBroker.uri(), secondRoute);
        gateways = Stream.generate(() -> GatewayLog.configure(Gateway.on(brokerUri))
                        .env("QUARKUS_CONFIG_LOCATIONS", teams.settings().toString())
                        .set("confirmgate.reload.interval", "200ms")
                        .set("confirmgate.publish.timeout", Audit.DEADLINE.toMillis() + "ms")
                        // A node that was partitioned never confirms some of what it took, and the gauges wait for
                        // that.
                        .set("confirmgate.publish.give-up-after", "10s")
                        .set("confirmgate.broker.heartbeat", "2s")
                        .set("confirmgate.idempotency.redis-uri", redis.uri())
                        // On a loaded machine the default would often count a healthy Redis as down.
                        .set("confirmgate.idempotency.redis-timeout", "500ms"))
                .limit(2)
                .toList();
        logs = IntStream.range(0, gateways.size())
                .mapToObj(i -> new GatewayLog(i, gateways.get(i), letters, timeline))
                .toList();
        gateways.forEach(Gateway::start);
        awaitCalmGauges();
        logs.forEach(GatewayLog::catchUp);
    }

    /** Load, the fault, recovery, then a drain. This many messages are confirmed, half of them before the fault. */
    Round play(Scenario scenario, long confirmations) {
        round = new Round(scenario, timeline);
        try (Callers load = new Callers(gateways, teams, this::register)) {
            callers = load;
            awaitFlow(confirmations / 2);
            load.watch();
            scenario.fault().run();
            expect(Promise.RECOVERS_UNAIDED, () -> awaitFlow(confirmations));
        }
        round.requests = callers.requests();
        expect(Promise.RECOVERS_UNAIDED, this::awaitCalmGauges);
        routes.forEach(route -> broker.drain(route.queue(), this::count));
        secondBroker.drain(secondRoute.queue(), this::count);
        readLogs();
        return round;
    }

    /**
     * Keeps a fault of the first broker up past the deadline, until callers have felt it as one of these statuses, and
     * until the second broker has confirmed through both gateways in spite of it.
     */
    void endure(Fault fault, Integer... symptoms) {
        try (fault) {
            Tools.pause(Audit.DEADLINE);
            callers.watchPaths();
            Tools.pause(Duration.ofMillis(200));
            awaitSymptom(symptoms);
            expect(
                    Promise.OTHER_BROKER_GOES_ON,
                    () -> eventually()
                            .untilAsserted(() -> assertThat(callers.stalledPaths(List.of(teams.bystander)))
                                    .isEmpty()));
        }
    }

    /** For starting a process, which is not the fault. The load goes on, at a few hundred requests a second. */
    void gently(Runnable start) {
        callers.easeOffDuring(start);
    }

    void kill(int gateway) {
        long before = System.currentTimeMillis();
        gateways.get(gateway).kill();
        timeline.halted(gateway, before, System.currentTimeMillis());
    }

    void restart(int gateway) {
        logs.get(gateway).catchUp();
        gently(gateways.get(gateway)::start);
    }

    Fault pause(int gateway) {
        long before = System.currentTimeMillis();
        Fault frozen = gateways.get(gateway).freeze();
        timeline.halted(gateway, before, System.currentTimeMillis());
        return () -> {
            frozen.close();
            timeline.paused(gateway, before, System.currentTimeMillis());
        };
    }

    /** At a load that leaves the machine some room, so that a missed deadline is the reload's doing. */
    void reload() {
        gently(() -> {
            awaitFlow(callers.confirmations() + 1000);
            callers.watch();
            teams.rotateSecrets(gateways);
            callers.watchPaths();
            awaitPaths(0);
            callers.answersSeen().forEach((status, answer) -> {
                if (status != 202) {
                    round.incidents.add(new Breach(Promise.RELOAD_FAILS_NOTHING, answer));
                }
            });
        });
    }

    void awaitFullLoad() {
        awaitFlow(callers.confirmations() + 2000);
    }

    /** A fault that nobody felt would pass the audit and prove nothing. */
    void awaitSymptom(Integer... statuses) {
        eventually()
                .untilAsserted(() -> assertThat(callers.answersSeen().keySet()).containsAnyOf(statuses));
    }

    /** Waits for a fresh 202 from every gateway, for every client on each of its routes. */
    void awaitFlow(long confirmations) {
        callers.watch();
        awaitPaths(confirmations);
    }

    private void awaitPaths(long confirmations) {
        eventually().atMost(Duration.ofSeconds(60 + confirmations / 500)).untilAsserted(() -> {
            assertThat(callers.stalledPaths(teams.all()))
                    .as("paths with no 202")
                    .isEmpty();
            assertThat(callers.confirmations()).isGreaterThanOrEqualTo(confirmations);
        });
    }

    private void awaitCalmGauges() {
        for (Gateway gateway : gateways) {
            gateway.awaitMetric("confirmgate_pending_messages", 0);
            gateway.awaitMetric("confirmgate_pending_bytes", 0);
            gateway.awaitMetric("confirmgate_broker_blocked", 0);
            gateway.awaitMetric("confirmgate_broker_connected", 1, "broker=default");
            gateway.awaitMetric("confirmgate_broker_connected", 1, "broker=second");
            gateway.awaitMetric("confirmgate_redis_up", 1);
        }
    }

    private void expect(Promise promise, Runnable wait) {
        try {
            wait.run();
        } catch (ConditionTimeoutException e) {
            round.incidents.add(new Breach(promise, e.getMessage()));
        }
    }

    /** The line that excuses a letter may still be in a gateway's queue for the log. */
    private void readLogs() {
        try {
            eventually().atMost(Duration.ofSeconds(5)).until(() -> {
                logs.forEach(GatewayLog::catchUp);
                return round.breaches().stream().map(Breach::promise).noneMatch(JUDGED_BY_THE_LOGS::contains);
            });
        } catch (ConditionTimeoutException noExcuseCame) {
            gateways.forEach(gateway -> assertThat(gateway.metric("confirmgate_audit_dropped_total"))
                    .as("audit lines dropped, without which the breaches prove nothing")
                    .isZero());
        }
    }

    private void register(Letter letter) {
        letters.add(letter);
        round.letters.add(letter);
    }

    private void count(Delivery delivery) {
        String id = String.valueOf(delivery.getProperties().getMessageId());
        String body = new String(delivery.getBody(), UTF_8);
        Letter letter = letters.find(Format.senderOf(body), id);
        if (letter != null && letter.format.wasSent(letter, body)) {
            Map<String, Object> headers =
                    Objects.requireNonNullElse(delivery.getProperties().getHeaders(), Map.of());
            letters.countCopy(letter, Objects.toString(headers.get("x-confirmgate-dedup-id"), ""));
        } else {
            round.incidents.add(new Breach(Promise.REFUSED_IS_NOT_STORED, "nobody sent this " + id + ": " + body));
        }
    }

    @Override
    public void close() {
        gateways.forEach(Gateway::close);
        redis.close();
    }
}

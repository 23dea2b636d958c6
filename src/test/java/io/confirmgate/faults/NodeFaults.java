package io.confirmgate.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.faults.Audit.Silence;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** One RabbitMQ node behind a proxy, with a classic and a quorum queue, and all that can go wrong with them. */
final class NodeFaults implements AutoCloseable {
    /** How long a claim on an id outlives its last renewal. */
    private static final Duration LEASE = Duration.ofSeconds(3);

    final FaultProxy proxy;
    final Stage stage;

    private final Broker broker = Broker.start();
    // Whenever this queue has a length limit, it refuses new messages rather than dropping confirmed ones.
    private final Route classic =
            new Route("classic.events", broker.queue("classic", Map.of("x-overflow", "reject-publish")));

    NodeFaults(UnaryOperator<InputStream> replyFilter) {
        proxy = new FaultProxy(broker.port(), replyFilter);
        declareClassicExchange();
        // The first call loads Groovy, which takes many seconds under load.
        broker.management().get("/api/whoami").then().statusCode(200);
        stage = new Stage(proxy.amqpUri(), broker, List.of(classic, broker.route("quorum", "bound.*")));
    }

    List<Scenario> scenarios() {
        return List.of(
                new Scenario("connection closed by the broker", this::closeConnections),
                new Scenario("publishes held", () -> stage.endure(proxy.holdRequests(), 504)),
                new Scenario("confirms held", () -> stage.endure(proxy.holdReplies(), 504)),
                new Scenario("publishes cut mid-frame", () -> stage.endure(proxy.cutRequestsMidFrame(), 504)),
                new Scenario("confirms cut mid-frame", () -> stage.endure(proxy.cutRepliesMidFrame(), 504)),
                new Scenario("silent black hole", () -> stage.endure(proxy.blackHole(), 504)),
                new Scenario(
                        "memory alarm",
                        () -> alarm("vm_memory_monitor, set_vm_memory_high_watermark", "0.000001", "0.6")),
                new Scenario(
                        "disk alarm", () -> alarm("rabbit_disk_monitor, set_disk_free_limit", "1 bsl 60", "50000000")),
                new Scenario("exchange deleted", () -> stage.endure(deletedExchange(), 404)),
                new Scenario("permission revoked", () -> stage.endure(revokedPermission(), 403)),
                new Scenario("queue full", () -> stage.endure(fullQueue(), 502)),
                new Scenario("broker killed", this::killBroker),
                new Scenario("gateway stopped (SIGTERM)", Silence.MEANS_NOT_SENT, this::stopGateway),
                new Scenario("gateway killed", Silence.MEANS_UNKNOWN, this::killGateway),
                new Scenario("gateway paused (SIGSTOP)", this::pauseGateway),
                new Scenario("settings reloaded", stage::reload),
                new Scenario("Redis killed", () -> loseRedis(stage.redis.outage())),
                new Scenario("Redis hung", () -> loseRedis(stage.redis.hang())));
    }

    private void closeConnections() {
        callAtFullLoad("rabbit_networking, close_all_connections", "\"a fault\"");
        stage.awaitSymptom(503, 504);
    }

    private void alarm(String setter, String alarming, String normal) {
        callAtFullLoad(setter, alarming);
        stage.endure(() -> broker.ctl("eval", "apply(%s, [%s]).".formatted(setter, normal)), 503);
    }

    /** Leaves the call on a timer in the broker, so that it comes after rabbitmqctl has had the machine. */
    private void callAtFullLoad(String function, String argument) {
        stage.gently(() -> broker.ctl("eval", "timer:apply_after(700, %s, [%s]).".formatted(function, argument)));
    }

    private Fault deletedExchange() {
        broker.onChannel(channel -> channel.exchangeDelete(classic.exchange()));
        return this::declareClassicExchange;
    }

    private void declareClassicExchange() {
        broker.onChannel(channel -> channel.exchangeDeclare(classic.exchange(), "topic", true));
        broker.bind(classic.exchange(), classic.queue(), "bound.*");
    }

    /** A topic permission, because a busy channel never forgets that it may write to its exchange. */
    private Fault revokedPermission() {
        return untilDeleted(
                "/api/topic-permissions/%2F/guest",
                Map.of("exchange", classic.exchange(), "write", "^$", "read", ".*"));
    }

    Fault fullQueue() {
        return untilDeleted(
                "/api/policies/%2F/full",
                Map.of("pattern", "^" + classic.queue() + "$", "definition", Map.of("max-length", 1)));
    }

    private Fault untilDeleted(String path, Map<String, Object> setting) {
        assertThat(broker.management().body(setting).put(path).statusCode()).isIn(201, 204);
        return () -> broker.management().delete(path).then().statusCode(204);
    }

    private void killBroker() {
        stage.gently(broker::saveDefinitions);
        stage.awaitFullLoad();
        broker.kill();
        stage.endure(() -> stage.gently(broker::restart), 503);
    }

    private void stopGateway() {
        Gateway stopping = stage.gateways.get(0);
        stopping.terminate();
        stopping.awaitExit();
        restart(0);
    }

    private void killGateway() {
        stage.kill(1);
        restart(1);
    }

    /** Callers that race have their ids open at the other gateway too, which takes over the claims that lapse. */
    private void pauseGateway() {
        Fault paused = stage.pause(0);
        try (paused) {
            Tools.pause(LEASE.plus(Audit.DEADLINE));
        }
    }

    private void restart(int gone) {
        stage.awaitSymptom(Letter.NO_ANSWER);
        stage.restart(gone);
    }

    private void loseRedis(Fault lost) {
        try (lost) {
            stage.gateways.forEach(gateway -> gateway.awaitMetric("confirmgate_redis_up", 0));
            stage.awaitFlow(0);
        }
    }

    @Override
    public void close() {
        stage.close();
        proxy.close();
        broker.close();
    }
}

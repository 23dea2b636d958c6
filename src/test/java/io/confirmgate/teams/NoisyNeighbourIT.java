package io.confirmgate.teams;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.DUPLICATE;
import static io.confirmgate.testing.Tools.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Slow;
import io.confirmgate.testing.Tools;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@Slow
class NoisyNeighbourIT {
    private static final String[] QUIET = {"Authorization", "Bearer quiet"};

    private final Broker broker = Broker.shared();
    private final Route route = broker.route("classic", "healthy");
    private final String stuck = broker.queue();
    private final String sink = broker.queue("classic", Map.of("x-max-length", 1));
    private final AtomicBoolean flooding = new AtomicBoolean(true);

    @Test
    void aQuietClientGetsOnly202sAndKeepsItsIdsAndItsLogLinesThroughAnothersFlood() throws InterruptedException {
        broker.bind(route.exchange(), stuck, "stuck");
        String missing = IntStream.range(0, 60)
                .mapToObj(i -> ",exchange:missing" + i + ":#")
                .collect(Collectors.joining());
        String shared = "exchange:" + route.exchange() + ":#";
        try (Gateway gateway = Gateway.on(broker)
                        .jvm("-Xmx256m")
                        .set("confirmgate.publish.timeout", "15s")
                        .set("confirmgate.idempotency.max-ids", 2000)
                        .client("quiet", "quiet", shared)
                        .client("noisy", "noisy", shared + ",queue:" + sink + missing)
                        .start();
                Fault suspended = broker.suspend(stuck)) {
            assertThat(gateway.post(route.path("routingKey=healthy&messageId=first"), "", QUIET)
                            .summary())
                    .isEqualTo(CONFIRMED);
            String item = "{\"exchange\": \"%s\", \"routingKey\": \"%s\", \"text\": \"%s\"}\n";
            List<Thread> threads = List.of(
                    flood(
                            gateway,
                            20,
                            item.formatted(route.exchange(), "stuck", "").repeat(1000)),
                    flood(
                            gateway,
                            4,
                            IntStream.range(0, 60)
                                    .mapToObj(i -> item.formatted("missing" + i, "", ""))
                                    .collect(Collectors.joining())),
                    flood(
                            gateway,
                            8,
                            item.formatted("", sink, "x".repeat(10_000)).repeat(1000)),
                    flood(gateway, 2, item.formatted("", sink, "").repeat(500)),
                    flood(
                            gateway,
                            2,
                            item.formatted(route.exchange(), "unbound", "").repeat(100)));
            int sent = 0;
            try {
                while (sent < 100
                        || gateway.metric("confirmgate_messages_total", "client=noisy", "reason=overloaded") < 1000
                        || gateway.metric("confirmgate_idempotency_evictions_total") < 2000) {
                    assertThat(gateway.post(route.path("routingKey=healthy"), "", QUIET)
                                    .summary())
                            .isEqualTo(CONFIRMED);
                    assertThat(++sent).isLessThan(5000);
                }
                assertThat(gateway.post(route.path("routingKey=healthy&messageId=first"), "", QUIET)
                                .summary())
                        .isEqualTo(DUPLICATE);
                assertThat(gateway.post(route.path("routingKey=typo&messageId=quiet-typo"), "", QUIET)
                                .status())
                        .isEqualTo(422);
                eventually().until(() -> gateway.log().contains("quiet-typo"));
            } finally {
                flooding.set(false);
                gateway.kill();
            }
            for (Thread thread : threads) {
                thread.join();
            }
            assertThat(broker.drain(route.queue())).hasSize(sent + 1);
        }
        broker.onChannel(channel -> channel.queueDelete(stuck));
    }

    private Thread flood(Gateway gateway, int callers, String batch) {
        byte[] body = batch.getBytes(UTF_8);
        Thread thread = Tools.daemon(() -> {
            Semaphore open = new Semaphore(callers);
            while (flooding.get()) {
                Tools.pause(Duration.ofMillis(20));
                if (open.tryAcquire()) {
                    var unused = gateway.postAsync(
                                    "/v1/batches",
                                    body,
                                    "Authorization",
                                    "Bearer noisy",
                                    "Content-Type",
                                    "application/x-ndjson",
                                    "Idempotency-Key",
                                    "" + UUID.randomUUID())
                            .whenComplete((reply, failure) -> open.release());
                }
            }
        });
        thread.start();
        return thread;
    }
}

package io.confirmgate.publishing;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.idsOf;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Requests.warm;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ShutdownIT {
    private final Broker broker = Broker.shared();
    private final FaultProxy proxy = FaultProxy.to(broker);
    private final Gateway gateway = Gateway.on(proxy);

    @AfterEach
    void stop() {
        gateway.close();
        proxy.close();
    }

    @Test
    void readinessDropsThenServingGoesOnThenNewRequestsAreRefusedAndAcceptedOnesGetTheirVerdicts() {
        gateway.set("confirmgate.shutdown.delay", "3s").start();

        Route route = warm(gateway, broker, broker.route());
        var accepted = new ArrayList<CompletableFuture<HttpReply>>();

        try (Fault held = proxy.holdReplies()) {
            accepted.addAll(atOnce(20, i -> gateway.postAsync(route.path(), "before the signal")));
            eventually().until(() -> broker.depth(route.queue()) == 20);

            gateway.terminate();
            eventually().until(() -> gateway.probe("ready") == 503);
            HttpReply refusal = postUntilRefused(route, accepted);

            assertThat(accepted).as("served during the delay").hasSizeGreaterThan(20);
            assertProblem(refusal, "503 not-sent shutting-down");
            assertThat(gateway.probe("live")).isEqualTo(200);
            assertThat(accepted).noneMatch(CompletableFuture::isDone);
        }

        assertThat(replies(accepted)).map(HttpReply::summary).containsOnly(CONFIRMED);
        assertThat(gateway.awaitExit()).isIn(0, 143);
        assertThat(broker.drainIds(route.queue())).containsExactlyInAnyOrderElementsOf(idsOf(replies(accepted), 202));
    }

    /** Adds each request that reaches the queue to {@code accepted}. With confirms held, only a refusal is answered. */
    private HttpReply postUntilRefused(Route route, List<CompletableFuture<HttpReply>> accepted) {
        var refusal = new CompletableFuture<HttpReply>();
        // Seldom enough that the held messages stay within one channel's window.
        eventually().pollInterval(Duration.ofMillis(200)).until(() -> {
            var request = gateway.postAsync(route.path(), "after the signal");
            eventually().until(() -> request.isDone() || broker.depth(route.queue()) > accepted.size());
            return request.isDone() ? refusal.complete(request.join()) : !accepted.add(request);
        });
        return refusal.join();
    }

    @Test
    void anUploadThatIsUnderWayStillGetsAnAnswer() throws IOException {
        gateway.start();
        Route route = broker.route();
        try (RawConnection caller = new RawConnection(gateway)) {
            caller.beginPost(route.path(), 2);
            caller.send(new byte[1]);
            gateway.awaitMetric("confirmgate_pending_messages", 1);
            gateway.terminate();
            eventually()
                    .until(() ->
                            gateway.post(route.path("routingKey=probe"), "").status() == 503);
            broker.drain(route.queue());
            gateway.awaitMetric("confirmgate_pending_messages", 1);
            caller.send(new byte[1]);
            assertProblem(caller.reply(), "503 not-sent shutting-down");
        }
        assertThat(gateway.awaitExit()).isIn(0, 143);
        assertThat(broker.depth(route.queue())).isZero();
    }

    @Test
    void aWriterStuckInTheSocketStopsNeitherTheAnswersNorTheExit() {
        gateway.set("confirmgate.publish.timeout", "5s").start();
        Route route = warm(gateway, broker, broker.route());
        byte[] mebibyte = new byte[1024 * 1024];

        try (Fault held = proxy.holdRequests()) {
            var requests = atOnce(24, i -> gateway.postAsync(route.path(), mebibyte));
            eventually().until(() -> gateway.metric("confirmgate_pending_bytes") >= 24.0 * mebibyte.length);
            gateway.terminate();

            assertThat(replies(requests)).map(HttpReply::status).containsOnly(503, 504);
            assertThat(gateway.awaitExit()).isIn(0, 143);
        }
    }
}

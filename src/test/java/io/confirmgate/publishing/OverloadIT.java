package io.confirmgate.publishing;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.awaitConfirmed;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static io.confirmgate.testing.Requests.idsOf;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Requests.warm;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Far more load than the gateway may hold. */
class OverloadIT {
    private final Broker broker = Broker.shared();

    @Test
    void aSmallHeapSurvivesTwoThousandLargeUploadsWhileTheBrokerIsNotReading() throws Exception {
        byte[] mebibyte = new byte[1024 * 1024];
        var threads = Executors.newCachedThreadPool(Tools::daemon);
        try (FaultProxy proxy = FaultProxy.to(broker);
                Gateway gateway = Gateway.on(proxy)
                        .jvm("-Xmx256m")
                        .set("confirmgate.publish.timeout", "3s")
                        .start()) {
            Route route = warm(gateway, broker, broker.route());
            var replies = new ArrayList<HttpReply>();

            try (Fault held = proxy.holdRequests()) {
                var connections = new ArrayList<RawConnection>();
                while (connections.size() < 2000) {
                    connections.add(new RawConnection(gateway));
                }
                List<Future<HttpReply>> uploads = connections.stream()
                        .map(connection -> threads.submit(() -> {
                            try (connection) {
                                connection.beginPost(route.path(), mebibyte.length);
                                connection.send(mebibyte);
                                return connection.reply();
                            }
                        }))
                        .toList();
                for (Future<HttpReply> upload : uploads) {
                    replies.add(upload.get());
                }
            }

            assertThat(replies).map(HttpReply::status).containsOnly(503, 504);
            awaitNothingPending(gateway);
            assertThat(broker.drainIds(route.queue())).isSubsetOf(idsOf(replies, 504));
            awaitConfirmed(gateway, route);
            assertThat(gateway.log()).doesNotContain("OutOfMemoryError", "OutOfDirectMemoryError");
        } finally {
            threads.shutdownNow();
        }
    }

    /** The queue is larger than the broker's credit, so an uncapped channel would stall the whole connection. */
    @Test
    void aStuckExchangeTakesNeitherTheWholeQueueNorTheConnection() {
        try (Gateway gateway = Gateway.on(broker)
                .set("confirmgate.queue.max-messages", 1200)
                .set("confirmgate.publish.timeout", "5s")
                .start()) {
            Route stuck = warm(gateway, broker, broker.route());
            Route healthy = warm(gateway, broker, broker.route());
            List<HttpReply> flooded;

            try (Fault suspended = broker.suspend(stuck.queue())) {
                var flood = atOnce(1300, i -> gateway.postAsync(stuck.path(), "body"));
                CompletableFuture.anyOf(flood.toArray(CompletableFuture[]::new)).join();
                var during = replies(atOnce(50, i -> gateway.postAsync(healthy.path(), "body")));
                flooded = replies(flood);
                var after = replies(atOnce(50, i -> gateway.postAsync(healthy.path(), "body")));

                assertThat(during).map(HttpReply::summary).containsOnly(CONFIRMED);
                assertThat(after).map(HttpReply::summary).containsOnly(CONFIRMED);
                assertThat(broker.drain(healthy.queue())).hasSize(100);
            }

            assertThat(flooded).map(HttpReply::status).containsOnly(503, 504);
            awaitNothingPending(gateway);
            assertThat(broker.drainIds(stuck.queue())).containsExactlyInAnyOrderElementsOf(idsOf(flooded, 504));
        }
    }
}

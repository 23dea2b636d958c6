package io.confirmgate.floods;

import static io.confirmgate.testing.Requests.CONFIRMED;
import static io.confirmgate.testing.Tools.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Route;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConnectionLimitIT {
    @Test
    void pastTheLimitAStrangersConnectionGoesFirstAndOneThatWaitsForAConfirmStays() throws IOException {
        Broker broker = Broker.shared();
        Route route = broker.route();
        List<RawConnection> others = new ArrayList<>();
        try (FaultProxy proxy = FaultProxy.to(broker);
                Gateway gateway = Gateway.on(proxy)
                        .set("confirmgate.connections.max-count", 10)
                        .start();
                Floods floods = new Floods(gateway, "");
                RawConnection waiting = new RawConnection(gateway);
                RawConnection idle = new RawConnection(gateway)) {
            assertThat(idle.post(route.path("messageId=idle"), "").summary()).isEqualTo(CONFIRMED);
            try (Fault held = proxy.holdReplies()) {
                waiting.beginPost(route.path("messageId=waiting"), 0);
                gateway.awaitMetric("confirmgate_pending_messages", 1);

                floods.silentConnections(100);

                eventually().until(() -> gateway.metric("confirmgate_connections_dropped_total") >= 92);
                assertThat(idle.post(route.path("priority=x"), "").status()).isEqualTo(400);

                for (int i = 0; i < 20; i++) {
                    var known = new RawConnection(gateway);
                    others.add(known);
                    known.post(route.path("priority=x"), "");
                }
                idle.awaitClose();
            } finally {
                others.forEach(RawConnection::close);
            }
            assertThat(waiting.reply().summary()).isEqualTo(CONFIRMED);
            assertThat(gateway.post(route.path("messageId=new"), "").summary()).isEqualTo(CONFIRMED);
            assertThat(broker.drainIds(route.queue())).containsExactly("idle", "waiting", "new");
            assertThat(gateway.log()).contains("confirmgate.connections.max-count");
        }
    }
}

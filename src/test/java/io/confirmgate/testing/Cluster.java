package io.confirmgate.testing;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Three RabbitMQ nodes in one cluster. */
public final class Cluster implements AutoCloseable {
    private final List<Broker> nodes = new ArrayList<>();
    private final Child portMapper;

    public Cluster() {
        int epmdPort = Tools.freePort();
        portMapper = Child.start(List.of(Tools.script("rabbitmq"), "epmd", "" + epmdPort));
        portMapper.awaitPort(epmdPort);
        while (nodes.size() < 3) {
            var node = new Broker(
                    epmdPort,
                    true,
                    nodes.isEmpty()
                            ? List.of()
                            : List.of("--join", nodes.get(0).directory().toString()));
            nodes.add(node);
            node.restart();
        }
    }

    public List<Broker> nodes() {
        return List.copyOf(nodes);
    }

    /** Starts killed nodes together, since each may wait for another. */
    public void restart(List<Broker> killed) {
        killed.forEach(Broker::launch);
        killed.forEach(Broker::awaitServing);
    }

    /**
     * Cuts one node off from the others after a delay, while clients still reach all three. The node drops its links,
     * and holds a wrong cookie for its peers until afterwards, so that neither side can make new ones.
     */
    public Fault isolate(Broker node, Duration delay) {
        String peers = nodes.stream()
                .filter(other -> other != node)
                .map(other -> "'" + other.nodeName() + "'")
                .collect(Collectors.joining(", ", "[", "]"));
        node.ctl("eval", """
                Peers = %s,
                timer:apply_after(%d, erlang, apply, [fun() ->
                    [erlang:set_cookie(Peer, partitioned) || Peer <- Peers],
                    [erlang:disconnect_node(Peer) || Peer <- Peers]
                end, []]).""".formatted(peers, delay.toMillis()));
        return () -> node.ctl("eval", """
                Peers = %s,
                [erlang:set_cookie(Peer, erlang:get_cookie()) || Peer <- Peers],
                [net_kernel:connect_node(Peer) || Peer <- Peers].""".formatted(peers));
    }

    @Override
    public void close() {
        nodes.forEach(Broker::close);
        portMapper.close();
    }
}

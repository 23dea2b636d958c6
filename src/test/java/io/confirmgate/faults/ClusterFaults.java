package io.confirmgate.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Cluster;
import io.confirmgate.testing.Route;
import java.util.List;

/** A quorum queue on three nodes, with gateways that know all three addresses. */
final class ClusterFaults implements AutoCloseable {
    private final Cluster cluster = new Cluster();
    private final List<Broker> nodes = cluster.nodes();
    private final Route route = nodes.get(0).route("quorum", "bound.*");
    final Stage stage = new Stage(nodes.stream().map(Broker::uri).collect(joining(",")), nodes.get(0), List.of(route));

    ClusterFaults() {
        nodes.forEach(Broker::saveDefinitions);
    }

    List<Scenario> scenarios() {
        return List.of(
                new Scenario("cluster: leader killed", this::killLeader),
                new Scenario("cluster: majority killed", this::killMajority));
    }

    private void killLeader() {
        Broker leader = leader();
        stage.awaitFullLoad();
        leader.kill();
        try {
            assertThat(leader()).isNotSameAs(leader);
            stage.awaitFlow(0);
        } finally {
            stage.gently(leader::restart);
        }
    }

    /** Spares the leader, which goes on taking messages that it cannot commit. */
    private void killMajority() {
        Broker leader = leader();
        List<Broker> followers = nodes.stream().filter(node -> node != leader).toList();
        stage.awaitFullLoad();
        followers.forEach(Broker::kill);
        stage.endure(() -> stage.gently(() -> cluster.restart(followers)), 504);
    }

    private Broker leader() {
        Broker alive = nodes.stream().filter(Broker::isAlive).findFirst().orElseThrow();
        String query = "{ok, [_, _, _], Leader} = ra:members({'%2F_" + route.queue() + "', node()}), Leader.";
        var reply = new StringBuilder();
        stage.gently(() -> reply.append(alive.ctl("eval", query)));
        return nodes.stream()
                .filter(node -> reply.indexOf(node.nodeName()) >= 0)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(reply.toString()));
    }

    @Override
    public void close() {
        stage.close();
        cluster.close();
    }
}

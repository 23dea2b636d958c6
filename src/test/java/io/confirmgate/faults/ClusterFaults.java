package io.confirmgate.faults;

import static io.confirmgate.testing.Tools.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Cluster;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Route;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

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
                new Scenario("cluster: majority killed", this::killMajority),
                new Scenario("cluster: leader partitioned", this::partitionLeader));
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

    /** The leader is first moved to a gateway's node, so that it goes on taking messages in the minority. */
    private void partitionLeader() {
        Broker minority = nodeOfAGateway();
        Broker inMajority = nodes.get((nodes.indexOf(minority) + 1) % nodes.size());
        String takeOver = "ra:transfer_leadership(%1$s, %1$s), ".formatted(member());
        eventually().ignoreExceptions().until(() -> leader(minority, takeOver).equals(minority));

        var partition = new AtomicReference<Fault>();
        stage.gently(() -> partition.set(cluster.isolate(minority, Duration.ofMillis(700))));
        stage.endure(
                () -> {
                    Fault cut = partition.get();
                    try (cut) {
                        eventually()
                                .ignoreExceptions()
                                .until(() -> !leader(inMajority, "").equals(minority));
                    }
                },
                504);
    }

    private Broker nodeOfAGateway() {
        return nodeIn(ctl(nodes.get(0), "list_connections", "--silent", "pid", "client_properties")
                .lines()
                .filter(connection -> !connection.contains("\"tests\""))
                .collect(joining()));
    }

    private Broker leader() {
        return leader(nodes.stream().filter(Broker::isAlive).findFirst().orElseThrow(), "");
    }

    private Broker leader(Broker asked, String doFirst) {
        return nodeIn(ctl(asked, "eval", doFirst + "{ok, [_, _, _], Leader} = ra:members(" + member() + "), Leader."));
    }

    /** The queue's Raft member on whichever node evaluates this. */
    private String member() {
        return "{'%2F_" + route.queue() + "', node()}";
    }

    private String ctl(Broker node, String... arguments) {
        var reply = new StringBuilder();
        stage.gently(() -> reply.append(node.ctl(arguments)));
        return reply.toString();
    }

    private Broker nodeIn(String reply) {
        return nodes.stream()
                .filter(node -> reply.contains(node.nodeName()))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(reply));
    }

    @Override
    public void close() {
        stage.close();
        cluster.close();
    }
}

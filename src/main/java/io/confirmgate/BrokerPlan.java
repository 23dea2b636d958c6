package io.confirmgate;

import io.confirmgate.access.AccessRules;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.settings.NamedTls;
import io.confirmgate.settings.Sources;
import io.confirmgate.topology.DefinitionsFile;
import io.confirmgate.topology.TopologySettings;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.WithParentName;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All the settings of one broker.
 *
 * @param definitions what the topology file lists, if there is one
 */
public record BrokerPlan(
        BrokerSettings connection,
        TopologySettings topology,
        @Nullable DefinitionsFile definitions) {
    @ConfigMapping(prefix = "confirmgate")
    interface NamedBrokers {
        Map<String, Named> brokers();

        interface Named {
            @WithParentName
            BrokerSettings connection();

            @WithParentName
            TopologySettings topology();
        }
    }

    /** The default broker and the named ones, by name. One that is {@code running} stays at its address. */
    static Map<String, BrokerPlan> readAll(
            SmallRyeConfig mapped, Sources sources, Map<String, BrokerPlan> running, Set<String> needRestart) {
        Map<String, BrokerPlan> plans = new TreeMap<>();
        Reader reader = new Reader(sources, needRestart);
        plans.put(
                AccessRules.DEFAULT_BROKER,
                reader.read(
                        mapped.getConfigMapping(BrokerSettings.class),
                        "confirmgate.broker.",
                        mapped.getConfigMapping(TopologySettings.class),
                        "confirmgate.",
                        running.get(AccessRules.DEFAULT_BROKER)));
        mapped.getConfigMapping(NamedBrokers.class).brokers().forEach((name, broker) -> {
            String prefix = "confirmgate.brokers." + name + ".";
            if (name.equals(AccessRules.DEFAULT_BROKER)) {
                sources.problems()
                        .add(prefix + "uri", "that is the name of the broker under confirmgate.broker. Choose another");
                return;
            }
            if (!sources.hasSecret(prefix + "uri")) {
                sources.problems().add(prefix + "uri", "a named broker needs one");
            }
            plans.put(name, reader.read(broker.connection(), prefix, broker.topology(), prefix, running.get(name)));
        });
        return plans;
    }

    /** Whether a check under the other would do and find the same. */
    boolean checksLike(BrokerPlan other) {
        return checkedBy().equals(other.checkedBy());
    }

    private List<@Nullable Object> checkedBy() {
        return Arrays.asList(
                definitions,
                topology.mode(),
                topology.checkInterval(),
                topology.management(),
                connection.addresses(),
                connection.tls().map(NamedTls::version));
    }

    private record Reader(Sources sources, Set<String> needRestart) {
        BrokerPlan read(
                BrokerSettings connection,
                String connectionPrefix,
                TopologySettings topology,
                String topologyPrefix,
                @Nullable BrokerPlan running) {
            boolean readable = connection.check(connectionPrefix, sources.problems());
            BrokerPlan plan = new BrokerPlan(
                    connection, topology, topology.read(topologyPrefix, readable ? connection.vhost() : "/", sources));
            if (readable && running != null && !running.connection.isSameBrokerAs(connection)) {
                // Nor may the old broker get the new one's login or topology.
                needRestart.add(connectionPrefix + "uri (and with it all of that broker's settings)");
                return running;
            }
            return plan;
        }
    }
}

package io.confirmgate.topology;

import static java.util.stream.Collectors.groupingBy;

import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Item;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What the latest check found, for people and meters.
 *
 * @param alternateQueues for each exchange that has an alternate exchange, the queues behind that
 * @param deadEnds describes each alternate exchange that leads to no queue
 */
public record TopologyReport(
        List<Item> missing, List<String> conflicts, Map<String, Set<String>> alternateQueues, List<String> deadEnds) {
    static final TopologyReport EMPTY = new TopologyReport(List.of(), List.of(), Map.of(), List.of());

    static TopologyReport of(TopologyDiff diff) {
        Map<String, Set<String>> alternateQueues = new TreeMap<>();
        List<String> deadEnds = new ArrayList<>();
        Map<String, List<Binding>> bindings = diff.presentBindings.stream().collect(groupingBy(Binding::source));

        diff.alternates.forEach((exchange, alternate) -> {
            // A policy for all exchanges makes the alternate its own. The default exchange leads wherever the key says.
            if (alternate.equals(exchange) || alternate.isEmpty()) {
                return;
            }
            Set<String> queues = queuesBehind(alternate, bindings, diff.alternates);
            alternateQueues.put(exchange, queues);
            if (queues.isEmpty() && !diff.unreadExchanges.contains(alternate)) {
                deadEnds.add("the alternate exchange '" + alternate + "' of '" + exchange + "' leads to no queue");
            }
        });
        return new TopologyReport(List.copyOf(diff.missing), List.copyOf(diff.conflicts), alternateQueues, deadEnds);
    }

    List<String> problems() {
        List<String> problems = new ArrayList<>(conflicts);
        missing.forEach(item -> problems.add("the " + item + " is missing"));
        problems.addAll(deadEnds);
        return problems;
    }

    private static Set<String> queuesBehind(
            String start, Map<String, List<Binding>> bindings, Map<String, String> alternates) {
        Set<String> queues = new TreeSet<>();
        Set<String> seen = new HashSet<>();
        for (ArrayDeque<String> todo = new ArrayDeque<>(List.of(start)); !todo.isEmpty(); ) {
            String exchange = todo.remove();
            if (seen.add(exchange)) {
                bindings.getOrDefault(exchange, List.of())
                        .forEach(binding -> (binding.toQueue() ? queues : todo).add(binding.destination()));
                todo.add(alternates.getOrDefault(exchange, exchange));
            }
        }
        return queues;
    }
}

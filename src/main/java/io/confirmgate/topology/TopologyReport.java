package io.confirmgate.topology;

import static java.util.stream.Collectors.groupingBy;

import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Item;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the latest check found, for people and meters.
 *
 * @param deadEnds describes each alternate exchange that leads to no queue
 */
public record TopologyReport(
        List<Item> missing, List<String> conflicts, List<AlternateQueue> alternateQueues, List<String> deadEnds) {
    static final TopologyReport EMPTY = new TopologyReport(List.of(), List.of(), List.of(), List.of());

    /** A queue that collects what {@code exchange} could not route. */
    public record AlternateQueue(String exchange, String queue, long messages) {}

    /** {@code depths} may not know a queue's, which is then left out. */
    static TopologyReport of(TopologyDiff diff, Function<String, @Nullable Long> depths) {
        List<AlternateQueue> alternateQueues = new ArrayList<>();
        List<String> deadEnds = new ArrayList<>();
        Map<String, List<Binding>> bindings = diff.presentBindings.stream().collect(groupingBy(Binding::source));
        Map<String, Optional<Long>> asked = new HashMap<>();
        diff.alternates.forEach((exchange, alternate) -> {
            // A policy for all exchanges makes the alternate its own. The default exchange leads wherever the key says.
            if (alternate.equals(exchange) || alternate.isEmpty()) {
                return;
            }
            Set<String> queues = queuesBehind(alternate, bindings, diff.alternates);
            queues.forEach(queue -> asked.computeIfAbsent(queue, name -> Optional.ofNullable(depths.apply(name)))
                    .ifPresent(messages -> alternateQueues.add(new AlternateQueue(exchange, queue, messages))));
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

package io.confirmgate.topology;

import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Exchange;
import io.confirmgate.topology.Definitions.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Takes out of a file what belonged to a client's connection when the file was exported. That is gone for good once the
 * client leaves: waiting for it would stop its exchange, and creating it would make a queue that nobody reads.
 */
final class TemporaryItems {
    private static final String SERVER_NAMED = "amq.";

    private TemporaryItems() {}

    /** In a file that somebody wrote, only a name that nobody can declare marks a queue as temporary. */
    static Definitions without(Definitions all, boolean exported) {
        List<Queue> queues = all.queues().stream()
                .filter(queue -> !queue.name().startsWith(SERVER_NAMED) && !(exported && queue.autoDelete()))
                .toList();
        Set<String> lasting = queues.stream().map(Queue::name).collect(Collectors.toSet());
        // An export leaves out exclusive queues, but not always their bindings.
        List<Binding> bindings = new ArrayList<>(all.bindings());
        bindings.removeIf(binding -> binding.toQueue()
                && (exported
                        ? !lasting.contains(binding.destination())
                        : binding.destination().startsWith(SERVER_NAMED)));

        // An auto-delete exchange goes with its last binding, which may be the last of the exchange before it.
        List<Exchange> exchanges = new ArrayList<>(all.exchanges());
        for (boolean changed = exported; changed; ) {
            Set<String> sources = bindings.stream().map(Binding::source).collect(Collectors.toSet());
            Set<String> gone = exchanges.stream()
                    .filter(exchange -> exchange.autoDelete() && !sources.contains(exchange.name()))
                    .map(Exchange::name)
                    .collect(Collectors.toSet());
            bindings.removeIf(binding -> !binding.toQueue() && gone.contains(binding.destination()));
            changed = exchanges.removeIf(exchange -> gone.contains(exchange.name()));
        }
        return new Definitions(exchanges, queues, bindings, Map.of());
    }
}

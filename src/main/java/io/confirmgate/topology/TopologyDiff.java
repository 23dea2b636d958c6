package io.confirmgate.topology;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.confirmgate.rabbitmq.Declined;
import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Exchange;
import io.confirmgate.topology.Definitions.Item;
import io.confirmgate.topology.Definitions.Queue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One check's notes on how the broker compares with the file. */
final class TopologyDiff {
    final Definitions listed;
    final Set<Item> missing = new LinkedHashSet<>();
    /** What the broker will never create as the file has it. Waiting for it would hold messages back for ever. */
    final Set<Item> invalid = new HashSet<>();

    final List<String> conflicts = new ArrayList<>();
    final List<Binding> presentBindings = new ArrayList<>();
    /** Exchanges whose bindings have all been read from the broker. */
    final Set<String> readExchanges = new HashSet<>();
    /** Exchanges that exist, but whose bindings are not known. */
    final Set<String> unreadExchanges = new HashSet<>();
    /** As the broker has them, where that is known. */
    final Map<String, String> alternates;

    private final Map<String, Exchange> exchanges = new HashMap<>();
    private final Map<String, Queue> queues = new HashMap<>();
    private final Map<String, String> exchangeTypes = new HashMap<>(Map.of(
            "amq.direct",
            "direct",
            "amq.topic",
            "topic",
            "amq.fanout",
            "fanout",
            "amq.headers",
            "headers",
            "amq.match",
            "headers"));

    TopologyDiff(Definitions listed) {
        this.listed = listed;
        this.alternates = new HashMap<>(listed.alternates());
        listed.exchanges().forEach(exchange -> exchanges.put(exchange.name(), exchange));
        listed.exchanges().forEach(exchange -> exchangeTypes.put(exchange.name(), exchange.type()));
        listed.queues().forEach(queue -> queues.put(queue.name(), queue));
    }

    String typeOf(String exchange) {
        return exchangeTypes.getOrDefault(exchange, "");
    }

    void compareWith(Definitions live) {
        presentBindings.addAll(live.bindings());
        Map<String, Exchange> liveExchanges = new HashMap<>();
        for (Exchange exchange : live.exchanges()) {
            liveExchanges.put(exchange.name(), exchange);
            exchangeTypes.put(exchange.name(), exchange.type());
            alternates.remove(exchange.name());
            readExchanges.add(exchange.name());
        }
        alternates.putAll(live.alternates());
        for (Exchange exchange : listed.exchanges()) {
            Exchange found = liveExchanges.get(exchange.name());
            String alternate = listed.alternates().get(exchange.name());
            note(
                    exchange,
                    found != null,
                    found == null
                            || (exchange.isMetBy(found)
                                    && (alternate == null || alternate.equals(alternates.get(exchange.name())))));
        }
        Map<String, Queue> liveQueues = live.queues().stream().collect(toMap(Queue::name, q -> q, (a, b) -> a));
        for (Queue queue : listed.queues()) {
            Queue found = liveQueues.get(queue.name());
            note(queue, found != null, found == null || queue.isMetBy(found));
        }
        Set<Binding> bindings = live.bindings().stream().map(this::asRouted).collect(toSet());
        listed.bindings()
                .forEach(binding -> note(
                        binding,
                        bindings.contains(asRouted(binding)) || !ManagementApi.canName(binding.source()),
                        true));
    }

    void declined(Item item, Declined no) {
        conflicts.add(item + ": " + no.text());
        if (no.invalid()) {
            invalid.add(item);
        }
    }

    void created(Item item) {
        missing.remove(item);
        if (item instanceof Binding binding) {
            presentBindings.add(binding);
        }
    }

    boolean lacksAnEndOf(Binding binding) {
        return endsOf(binding).anyMatch(missing::contains);
    }

    /** Whether messages for a missing item are to wait until it is there. */
    boolean canBeMended(Item item) {
        return !invalid.contains(item)
                && !(item instanceof Binding binding && endsOf(binding).anyMatch(invalid::contains));
    }

    private Stream<@Nullable Item> endsOf(Binding binding) {
        return Stream.of(
                exchanges.get(binding.source()), (binding.toQueue() ? queues : exchanges).get(binding.destination()));
    }

    private Binding asRouted(Binding binding) {
        return binding.asRoutedBy(typeOf(binding.source()));
    }

    private void note(Item item, boolean exists, boolean agrees) {
        if (!exists) {
            missing.add(item);
        } else if (!agrees) {
            conflicts.add(item + ": its type, flags, arguments or alternate exchange differ from the file's");
        }
    }
}

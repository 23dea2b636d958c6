package io.confirmgate.topology;

import io.confirmgate.message.Message;
import io.confirmgate.message.TopicPattern;
import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Item;
import io.confirmgate.topology.Definitions.Queue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells which messages would fail to reach a queue because something is missing. It does not change. */
final class MissingRoutes {
    private static final Set<String> KNOWN_TYPES = Set.of("direct", "topic", "fanout", "headers");

    private interface Matcher {
        boolean matches(Message message, boolean onAnyRelease);
    }

    private record Step(String exchange, @Nullable Route behind) {}

    /** {@code certain}: a message that matches does take this route, rather than might. */
    private record Route(Binding binding, Matcher matcher, boolean certain, boolean missing) {}

    /** A direct exchange's routes are found by their key, since it may have thousands. Any other's have none. */
    private record Origin(String exchange, @Nullable String routingKey) {}

    private final Map<String, Queue> missingQueues = new HashMap<>();
    private final Map<String, String> alternates;
    /** The exchanges whose bindings are known. Any other counts as a queue, since it may lead to one. */
    private final Set<String> known;
    /** Empty while no binding is missing, so that a whole topology costs a message nothing. */
    private final Map<Origin, List<Route>> routes = new HashMap<>();

    /** The few routes that can lead a message to a missing one. Most messages need look at no others. */
    private final Map<Origin, List<Route>> leadingToMissing = new HashMap<>();

    private final TopologyDiff diff;

    MissingRoutes(TopologyDiff diff) {
        this.diff = diff;
        alternates = Map.copyOf(diff.alternates);
        known = Stream.concat(diff.listed.bindings().stream(), diff.presentBindings.stream())
                .map(Binding::source)
                .collect(Collectors.toCollection(HashSet::new));
        known.addAll(alternates.keySet());
        known.addAll(diff.readExchanges);

        for (Item item : diff.missing) {
            if (item instanceof Queue queue && diff.canBeMended(queue)) {
                missingQueues.put(queue.name(), queue);
            } else if (item instanceof Binding binding && diff.canBeMended(binding)) {
                add(binding, diff.typeOf(binding.source()), true);
            }
        }
        if (!routes.isEmpty()) {
            diff.presentBindings.forEach(binding -> add(binding, diff.typeOf(binding.source()), false));
        }
    }

    /** Without the items that a changed file no longer lists. */
    MissingRoutes within(Definitions listed) {
        return diff.missing.retainAll(listed.items().collect(Collectors.toSet())) ? new MissingRoutes(diff) : this;
    }

    @Nullable
    Item inTheWayOf(Message message) {
        if (message.destination().isQueue()) {
            return missingQueues.get(message.destination().routingKey());
        }
        if (routes.isEmpty()) {
            return null;
        }
        Map<String, Route> expected = queuesReached(message, true);
        if (expected.values().stream().noneMatch(Route::missing)) {
            return null;
        }
        // Nothing is lost where other bindings take the message to the same queue.
        expected.keySet().removeAll(queuesReached(message, false).keySet());
        return expected.values().stream()
                .filter(Route::missing)
                .map(Route::binding)
                .findFirst()
                .orElse(null);
    }

    /**
     * The queues that a message might reach if nothing were missing, or else those that it is certain to reach now. Each
     * comes with a missing route on the way to it, if there is one.
     */
    private Map<String, Route> queuesReached(Message message, boolean ifWhole) {
        Map<String, Route> queues = new LinkedHashMap<>();
        Set<String> seen = new HashSet<>();
        for (ArrayDeque<Step> todo =
                        new ArrayDeque<>(List.of(new Step(message.destination().exchange(), null)));
                !todo.isEmpty(); ) {
            Step step = todo.remove();
            if (!seen.add(step.exchange)) {
                continue;
            }
            boolean routed = false;
            boolean cutOff = step.behind != null && step.behind.missing;
            for (Route route :
                    matching(ifWhole && !cutOff ? leadingToMissing : routes, step.exchange, message, ifWhole)) {
                if (ifWhole || (route.certain && !route.missing)) {
                    Route way = cutOff ? Objects.requireNonNull(step.behind) : route;
                    routed |= route.certain;
                    if (route.binding.toQueue() || !known.contains(route.binding.destination())) {
                        queues.merge(
                                (route.binding.toQueue() ? "queue " : "exchange ") + route.binding.destination(),
                                way,
                                (first, other) -> first.missing ? first : other);
                    } else {
                        todo.add(new Step(route.binding.destination(), way));
                    }
                } else {
                    // It might take this route, and so might not go to the alternate exchange.
                    routed |= !route.missing;
                }
            }
            if (!routed && alternates.containsKey(step.exchange)) {
                todo.add(new Step(alternates.get(step.exchange), step.behind));
            }
        }
        return queues;
    }

    private static List<Route> matching(
            Map<Origin, List<Route>> routes, String exchange, Message message, boolean onAnyRelease) {
        List<Route> byKey =
                routes.get(new Origin(exchange, message.destination().routingKey()));
        return byKey != null
                ? byKey
                : routes.getOrDefault(new Origin(exchange, null), List.of()).stream()
                        .filter(route -> route.matcher.matches(message, onAnyRelease))
                        .toList();
    }

    private void add(Binding binding, String exchangeType, boolean missing) {
        Origin origin = new Origin(binding.source(), exchangeType.equals("direct") ? binding.routingKey() : null);
        Route route = new Route(binding, matcherOf(binding, exchangeType), KNOWN_TYPES.contains(exchangeType), missing);
        routes.computeIfAbsent(origin, unused -> new ArrayList<>()).add(route);
        if (missing || !binding.toQueue() || alternates.containsKey(binding.source())) {
            leadingToMissing
                    .computeIfAbsent(origin, unused -> new ArrayList<>())
                    .add(route);
        }
    }

    private static Matcher matcherOf(Binding binding, String exchangeType) {
        return switch (exchangeType) {
            case "topic" -> {
                TopicPattern pattern = new TopicPattern(binding.routingKey());
                yield (message, onAnyRelease) ->
                        pattern.matches(message.destination().routingKey());
            }
            case "headers" ->
                (message, onAnyRelease) ->
                        HeadersMatch.matches(binding.arguments(), message.stampedHeaders(), onAnyRelease);
            // A fanout takes every message, and at an exchange of a plugin's type any might have matched.
            default -> (message, onAnyRelease) -> true;
        };
    }
}

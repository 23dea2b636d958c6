package io.confirmgate.topology;

import io.confirmgate.rabbitmq.Declaration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges, queues and bindings of one vhost: those that a file lists, or those that the broker has.
 *
 * @param alternates the alternate exchange of each exchange that has one, by its argument or by a policy
 */
public record Definitions(
        List<Exchange> exchanges, List<Queue> queues, List<Binding> bindings, Map<String, String> alternates) {
    Stream<Item> items() {
        return Stream.concat(exchangesAndQueues().stream(), bindings.stream());
    }

    List<Item> exchangesAndQueues() {
        return Stream.<Item>concat(exchanges.stream(), queues.stream()).toList();
    }

    /** With those that it only binds from. */
    public Set<String> exchangeNames() {
        return Stream.concat(
                        exchanges.stream().map(Exchange::name),
                        bindings.stream().map(Binding::source))
                .collect(Collectors.toSet());
    }

    Set<String> queueNames() {
        return queues.stream().map(Queue::name).collect(Collectors.toSet());
    }

    public sealed interface Item {
        String kind();

        Declaration declaration();
    }

    public record Exchange(
            String name,
            String type,
            boolean durable,
            boolean autoDelete,
            boolean internal,
            Map<String, @Nullable Object> arguments)
            implements Item {

        /** The argument wins over a policy. */
        @Nullable
        String alternateOr(@Nullable String byPolicy) {
            return arguments.get("alternate-exchange") instanceof String own ? own : byPolicy;
        }

        @Override
        public Declaration declaration() {
            return Declaration.exchange(name, type, durable, autoDelete, internal, arguments);
        }

        boolean isMetBy(Exchange live) {
            return type.equals(live.type)
                    && durable == live.durable
                    && autoDelete == live.autoDelete
                    && internal == live.internal
                    && live.arguments.entrySet().containsAll(arguments.entrySet());
        }

        @Override
        public String kind() {
            return "exchange";
        }

        @Override
        public String toString() {
            return "exchange '" + name + "'";
        }
    }

    public record Queue(String name, boolean durable, boolean autoDelete, Map<String, @Nullable Object> arguments)
            implements Item {
        static final String TYPE = "x-queue-type";

        // Whether "classic" is spelled out differs between versions of RabbitMQ.
        boolean isMetBy(Queue live) {
            return durable == live.durable
                    && autoDelete == live.autoDelete
                    && arguments.entrySet().stream()
                            .allMatch(argument -> live.arguments.entrySet().contains(argument)
                                    || (argument.equals(Map.entry(TYPE, "classic"))
                                            && !live.arguments.containsKey(TYPE)));
        }

        @Override
        public Declaration declaration() {
            return Declaration.queue(name, durable, autoDelete, arguments);
        }

        @Override
        public String kind() {
            return "queue";
        }

        @Override
        public String toString() {
            return "queue '" + name + "'";
        }
    }

    public record Binding(
            String source,
            String destination,
            boolean toQueue,
            String routingKey,
            Map<String, @Nullable Object> arguments)
            implements Item {
        /** This binding without the parts that an exchange of the given type does not route by. */
        Binding asRoutedBy(String type) {
            return switch (type) {
                case "fanout" -> new Binding(source, destination, toQueue, "", Map.of());
                case "direct", "topic" -> new Binding(source, destination, toQueue, routingKey, Map.of());
                case "headers" -> new Binding(source, destination, toQueue, "", arguments);
                default -> this;
            };
        }

        @Override
        public Declaration declaration() {
            return Declaration.binding(source, destination, toQueue, routingKey, arguments);
        }

        @Override
        public String kind() {
            return "binding";
        }

        @Override
        public String toString() {
            return "binding from '" + source + "' to " + (toQueue ? "queue '" : "exchange '") + destination
                    + "' with key '" + routingKey + "'";
        }
    }
}

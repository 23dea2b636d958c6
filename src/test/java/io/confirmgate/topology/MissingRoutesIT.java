package io.confirmgate.topology;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.testing.Broker;
import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Exchange;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the gate's idea of routing against the broker's, on seeded random topologies. */
class MissingRoutesIT {
    private final Broker broker = Broker.shared();

    @Test
    void aMessageIsHeldBackIfAndOnlyIfItWouldMissAQueue() {
        int heldBack = 0;
        for (int seed = 0; seed < 12; seed++) {
            Random random = new Random(seed);
            List<Exchange> exchanges = Stream.of("direct", "topic", "fanout", "headers")
                    .map(type -> new Exchange(broker.exchange(type), type, true, false, false, Map.of()))
                    .toList();
            List<String> queues = List.of(broker.queue(), broker.queue());
            List<Binding> bindings = Stream.generate(() -> anyBinding(random, exchanges, queues))
                    .limit(8)
                    .toList();
            List<Message> messages = Stream.generate(() -> anyMessage(random, exchanges))
                    .limit(60)
                    .toList();
            List<Binding> present = bindings.subList(0, 5);
            Map<String, Set<String>> reachedNow = route(present, messages, queues);
            Map<String, Set<String>> reachedIfWhole = route(bindings, messages, queues);

            var diff = new TopologyDiff(new Definitions(exchanges, List.of(), bindings, Map.of()));
            diff.compareWith(new Definitions(exchanges, List.of(), present, Map.of()));
            var routes = new MissingRoutes(diff);
            for (Message message : messages) {
                boolean held = routes.inTheWayOf(message) != null;
                assertThat(held)
                        .as(
                                "seed %d: %s %s with %s",
                                seed,
                                message.destination(),
                                message.headers().values(),
                                bindings.stream()
                                        .map(it -> it + " " + it.arguments())
                                        .toList())
                        .isEqualTo(!Objects.equals(reachedNow.get(message.id()), reachedIfWhole.get(message.id())));
                heldBack += held ? 1 : 0;
            }
        }
        assertThat(heldBack).isBetween(50, 600);
    }

    private Map<String, Set<String>> route(List<Binding> bindings, List<Message> messages, List<String> queues) {
        broker.onChannel(channel -> {
            for (Binding it : bindings) {
                var unused = it.toQueue()
                        ? channel.queueBind(it.destination(), it.source(), it.routingKey(), it.arguments())
                        : channel.exchangeBind(it.destination(), it.source(), it.routingKey(), it.arguments());
            }
            channel.confirmSelect();
            for (Message message : messages) {
                channel.basicPublish(
                        message.destination().exchange(),
                        message.destination().routingKey(),
                        new AMQP.BasicProperties.Builder()
                                .messageId(message.id())
                                .deliveryMode(1)
                                .headers(message.headers().values())
                                .build(),
                        message.body());
            }
            return channel.waitForConfirms();
        });
        Map<String, Set<String>> reached = new HashMap<>();
        queues.forEach(queue -> broker.drainIds(queue)
                .forEach(id ->
                        reached.computeIfAbsent(id, unused -> new HashSet<>()).add(queue)));
        return reached;
    }

    private static Binding anyBinding(Random random, List<Exchange> exchanges, List<String> queues) {
        boolean toQueue = random.nextInt(3) > 0;
        Map<String, Object> arguments = anyTable(random);
        arguments.put("x-match", oneOf(random, List.of("all", "any", "all-with-x", "any-with-x")));
        return new Binding(
                oneOf(random, exchanges).name(),
                toQueue ? oneOf(random, queues) : oneOf(random, exchanges).name(),
                toQueue,
                oneOf(random, List.of("a", "a.b", "*", "a.#", "#")),
                arguments);
    }

    private static Message anyMessage(Random random, List<Exchange> exchanges) {
        var message = new MessageBuilder()
                .exchange(oneOf(random, exchanges).name())
                .routingKey(oneOf(random, List.of("a", "b", "a.b", "")));
        anyTable(random).forEach(message::header);
        return message.build(new byte[0]);
    }

    private static Map<String, Object> anyTable(Random random) {
        Map<String, Object> table = new HashMap<>();
        for (String name : List.of("h", "i", "x-j")) {
            if (random.nextBoolean()) {
                table.put(name, oneOf(random, Arrays.asList(1L, 1.5, "1", true, null)));
            }
        }
        return table;
    }

    private static <T> T oneOf(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

package io.confirmgate.rabbitmq;

import io.confirmgate.message.Sender;
import io.confirmgate.message.Turns;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The destinations that wait for one kind of channel. Their clients take turns, however many destinations each has. */
final class ChannelWaiters {
    private final Set<DestinationChannels> destinations = new HashSet<>();
    /** A queue stays in these after another has got its destination a channel, and is then passed over. */
    private final Set<DestinationQueue> listed = new HashSet<>();

    private final Turns<Sender, DestinationQueue> turns = new Turns<>();

    void add(DestinationQueue queue) {
        destinations.add(queue.destination);
        if (listed.add(queue)) {
            turns.add(queue.sender, queue);
        }
    }

    int size() {
        return destinations.size();
    }

    boolean hasOtherThan(@Nullable DestinationChannels destination) {
        return size() > 1 || !destinations.contains(destination);
    }

    DestinationQueue removeNext() {
        while (true) {
            DestinationQueue queue = Objects.requireNonNull(turns.poll());
            listed.remove(queue);
            if (destinations.remove(queue.destination)) {
                return queue;
            }
        }
    }

    void forgetIdleQueues() {
        if (listed.removeIf(queue -> !queue.hasRuns())) {
            turns.removeIf(queue -> !queue.hasRuns());
            destinations.retainAll(
                    listed.stream().map(queue -> queue.destination).collect(Collectors.toSet()));
        }
    }
}

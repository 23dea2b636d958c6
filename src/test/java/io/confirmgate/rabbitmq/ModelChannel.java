package io.confirmgate.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.rabbitmq.BrokerRefusal.Scope;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The broker's side of one channel: it routes in order, confirms in any order, and closes without flushing. */
final class ModelChannel {
    static final int LARGEST_BODY = 30_000;
    private static final Outcome RETURNED = Outcome.unroutable(new Outcome.Returned(312, "NO_ROUTE", null));

    /** A reply on its way to the gateway. */
    interface Frame {
        Effects arrive(Scheduler scheduler, long now);
    }

    final PooledChannel pooled = new PooledChannel(null);
    final ArrayDeque<Frame> replies = new ArrayDeque<>();
    boolean closed;

    private final IdentityHashMap<Message, Kind> fates;
    private final ArrayDeque<Effects.Write> unread = new ArrayDeque<>();

    /** Null for a message in a stuck queue. */
    private final TreeMap<Long, Outcome> unconfirmed = new TreeMap<>();

    private long nextSequence = 1;

    /** Notes in {@code fates} what really became of each message that it reads. */
    ModelChannel(IdentityHashMap<Message, Kind> fates) {
        this.fates = fates;
    }

    void write(Effects.Write write) {
        assertThat(write.sequence()).isEqualTo(nextSequence++);
        unread.add(write);
    }

    /** The routing keys "stuck" and "forbidden" are what they say. */
    void routeOne(Random random, Predicate<String> exists) {
        Effects.Write write = unread.poll();
        if (write == null || closed) {
            return;
        }
        Message message = write.attempt().message();
        String key = message.destination().routingKey();
        if (message.body().length > LARGEST_BODY) {
            refuse(message, Scope.SIZE, Kind.TOO_LARGE);
        } else if (!exists.test(message.destination().exchange())) {
            refuse(message, Scope.EXCHANGE, Kind.EXCHANGE_NOT_FOUND);
        } else if (key.equals("forbidden")) {
            refuse(message, Scope.ROUTING_KEY, Kind.FORBIDDEN);
        } else if (key.equals("stuck")) {
            unconfirmed.put(write.sequence(), null);
        } else {
            Kind fate = List.of(Kind.CONFIRMED, Kind.CONFIRMED, Kind.UNROUTABLE, Kind.NACKED)
                    .get(random.nextInt(4));
            fates.put(message, fate);
            if (fate == Kind.UNROUTABLE) {
                replies.add((scheduler, now) -> scheduler.returned(pooled, message.id(), key, RETURNED, now));
            }
            unconfirmed.put(write.sequence(), fate == Kind.NACKED ? Outcome.NACKED : Outcome.CONFIRMED);
        }
    }

    void confirmSome(Random random) {
        Long sequence = unconfirmed.floorKey(random.nextLong(nextSequence + 1));
        if (sequence == null || closed || unconfirmed.get(sequence) == null) {
            return;
        }
        Outcome outcome = unconfirmed.remove(sequence);
        boolean multiple = random.nextBoolean()
                && unconfirmed.headMap(sequence).values().stream().allMatch(outcome::equals);
        if (multiple) {
            unconfirmed.headMap(sequence).clear();
        }
        replies.add((scheduler, now) -> scheduler.confirmed(pooled, sequence, multiple, outcome, now));
    }

    /** Does all that it can do. */
    void catchUp(Random random, Predicate<String> exists) {
        while (!unread.isEmpty()) {
            routeOne(random, exists);
        }
        unconfirmed.entrySet().removeIf(entry -> {
            long sequence = entry.getKey();
            Outcome outcome = entry.getValue();
            return !closed
                    && outcome != null
                    && replies.add((scheduler, now) -> scheduler.confirmed(pooled, sequence, false, outcome, now));
        });
    }

    private void refuse(Message message, Scope scope, Kind kind) {
        closed = true;
        fates.put(message, kind);
        replies.add(
                (scheduler, now) -> scheduler.refused(pooled, new BrokerRefusal(scope, Outcome.of(kind, ""), ""), now));
    }
}

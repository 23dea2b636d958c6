package io.confirmgate.rabbitmq;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The messages that one channel has written and the broker has not settled, and what each reply proves about them.
 * Whoever removes an entry decides its outcome. Not thread-safe.
 *
 * <p>A return has no sequence number, only the message itself. So two messages with one id and one routing key are
 * never in the same ledger, and a return can mean only one entry.
 */
final class Ledger {
    private record Identity(@Nullable String id, String routingKey) {
        static Identity of(Message message) {
            return new Identity(message.id(), message.destination().routingKey());
        }
    }

    private record Entry(long sequence, Identity identity, Attempt attempt, Run run, long writtenAt) {}

    private final Map<Long, Entry> bySequence = new LinkedHashMap<>();
    private final Map<Identity, Entry> byIdentity = new HashMap<>();

    int size() {
        return bySequence.size();
    }

    boolean isEmpty() {
        return bySequence.isEmpty();
    }

    boolean holdsTwinOf(Message message) {
        return byIdentity.containsKey(Identity.of(message));
    }

    boolean holdsKey(String routingKey) {
        return bySequence.values().stream().anyMatch(entry -> entry.identity.routingKey.equals(routingKey));
    }

    Set<String> keysWrittenBy(long time) {
        return bySequence.values().stream()
                .takeWhile(entry -> entry.writtenAt - time <= 0)
                .map(entry -> entry.identity.routingKey)
                .collect(Collectors.toSet());
    }

    long oldestWrittenAt() {
        return oldest().writtenAt;
    }

    /** Call before the write, since the reply may come before the write returns. */
    void record(long sequence, Attempt attempt, Run run, long now) {
        Entry entry = new Entry(sequence, Identity.of(attempt.message()), attempt, run, now);
        if (byIdentity.putIfAbsent(entry.identity, entry) != null) {
            throw new IllegalStateException("A return could not tell this message from its twin");
        }
        bySequence.put(sequence, entry);
    }

    /** An ack or a nack. The ack that follows a return finds its entry gone, and settles nothing. */
    List<Settlement> settle(long sequence, boolean multiple, Outcome outcome) {
        if (!multiple) {
            Entry entry = bySequence.get(sequence);
            return entry == null ? List.of() : List.of(remove(entry, outcome));
        }
        List<Settlement> settled = new ArrayList<>();
        while (!isEmpty() && oldest().sequence <= sequence) {
            settled.add(remove(oldest(), outcome));
        }
        return settled;
    }

    List<Settlement> returned(@Nullable String id, String routingKey, Outcome unroutable) {
        Entry entry = byIdentity.get(new Identity(id, routingKey));
        return entry == null ? List.of() : List.of(remove(entry, unroutable));
    }

    /**
     * The broker closed the channel over one publish, without saying which, and without confirming the ones before it.
     * The refusal is proved only when a single message is unsettled.
     */
    List<Settlement> refused(BrokerRefusal refusal) {
        return abandon(
                size() == 1
                        ? refusal.outcome()
                        : Outcome.unknown("The broker closed the channel over one of several messages ("
                                + refusal.replyText() + ")."));
    }

    List<Settlement> abandon(Outcome outcome) {
        return settle(Long.MAX_VALUE, true, outcome);
    }

    private Entry oldest() {
        return bySequence.values().iterator().next();
    }

    private Settlement remove(Entry entry, Outcome outcome) {
        bySequence.remove(entry.sequence);
        byIdentity.remove(entry.identity);
        return new Settlement(entry.attempt, outcome, entry.run, entry.writtenAt);
    }
}

package io.confirmgate.topology;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.ParkedCopy;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.rabbitmq.ParkedQueue;
import io.confirmgate.rabbitmq.ParkedQueue.Taken;
import io.confirmgate.rabbitmq.RabbitPublisher;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Sends parked copies home. A copy leaves its queue only after a confirm with no return, so a kill costs at most duplicates. */
public final class Replay {
    private static final int MOST_AT_ONCE = 200;
    private static final int MOST_BYTES_AT_ONCE = 16 * 1024 * 1024;
    private static final int MOST_LINES = 200;
    private static final Sender SENDER = new Sender("replay-parked", "", "");

    private final BrokerSettings settings;
    private final String queue;
    private final Duration patience;
    private final Map<String, Long> counts = new TreeMap<>();
    private long replayed;
    private boolean brokerInTrouble;

    /** {@code patience} is how long a confirm may take. */
    public Replay(BrokerSettings settings, String queue, Duration patience) {
        this.settings = settings;
        this.queue = queue;
        this.patience = patience;
    }

    /** Prints the counts, even if it fails partway. Returns whether nothing stayed that should have gone. */
    public boolean run(boolean dryRun, PrintWriter out) throws IOException {
        try (ParkedQueue parked = new ParkedQueue(settings, queue);
                RabbitPublisher broker = new RabbitPublisher(() -> settings, patience, patience, nanos -> {})) {
            long total = parked.depth();
            connect(broker);
            try {
                for (long left = total; left > 0 && !brokerInTrouble; ) {
                    List<Taken> some = takeSome(parked, left);
                    left = some.isEmpty() ? 0 : left - some.size();
                    replay(some, dryRun, parked, broker);
                }
                parked.completeRemovals();
            } finally {
                counts.forEach((what, count) -> out.printf("%8d %s%n", count, what));
                out.println(total
                        + (dryRun
                                ? " parked. This was a dry run, so none was sent."
                                : " parked: " + replayed + " replayed, " + (total - replayed) + " stayed."));
            }
            return dryRun || replayed == total;
        }
    }

    private void connect(RabbitPublisher broker) throws IOException {
        broker.start();
        for (long end = System.nanoTime() + patience.toNanos();
                !broker.isConnected();
                LockSupport.parkNanos(10_000_000)) {
            if (System.nanoTime() - end > 0) {
                throw new IOException("The broker gave no second connection, which is needed to publish.");
            }
        }
    }

    private static List<Taken> takeSome(ParkedQueue parked, long left) throws IOException {
        List<Taken> some = new ArrayList<>();
        for (long bytes = 0; some.size() < Math.min(left, MOST_AT_ONCE) && bytes < MOST_BYTES_AT_ONCE; ) {
            Taken taken = parked.take();
            if (taken == null) {
                break;
            }
            some.add(taken);
            bytes += taken.size();
        }
        return some;
    }

    private void replay(List<Taken> some, boolean dryRun, ParkedQueue parked, RabbitPublisher broker)
            throws IOException {
        Map<Taken, Message> originals = new LinkedHashMap<>();
        for (Taken taken : some) {
            try {
                originals.put(
                        taken,
                        ParkedCopy.originalOf(
                                Optional.ofNullable(taken.copy()).orElseThrow(() -> Refusal.invalid(""))));
            } catch (Refusal foreign) {
                count("stayed, as they are not parked copies", null);
            }
        }
        Map<Taken, Outcome> outcomes = dryRun ? Map.of() : publish(originals, broker);
        List<Taken> done = new ArrayList<>();

        originals.forEach((taken, original) -> {
            Outcome outcome = outcomes.get(taken);
            if (outcome != null && outcome.is(Kind.CONFIRMED)) {
                done.add(taken);
            }
            count(
                    outcome == null
                            ? "would go to"
                            : outcome.is(Kind.CONFIRMED)
                                    ? "replayed to"
                                    : "stayed (" + outcome.kind().label() + ") for",
                    original.destination());
        });
        parked.remove(done);
        replayed += done.size();
        parked.leave(some.stream().filter(taken -> !done.contains(taken)).toList());
    }

    private Map<Taken, Outcome> publish(Map<Taken, Message> messages, RabbitPublisher broker) {
        Map<Taken, CompletableFuture<Outcome>> pending = new LinkedHashMap<>();
        List<Attempt> attempts = new ArrayList<>();
        messages.forEach((taken, message) -> {
            CompletableFuture<Outcome> outcome = new CompletableFuture<>();
            pending.put(taken, outcome);
            attempts.add(new Attempt(SENDER, message, Runnable::run, new Attempt.Listener() {
                @Override
                public void settled(Outcome settled) {
                    outcome.complete(settled);
                }

                @Override
                public void overdue(Outcome provisional) {
                    outcome.complete(provisional);
                }
            }));
        });
        broker.publish(attempts);
        boolean inTime = CompletableFuture.allOf(pending.values().toArray(CompletableFuture[]::new))
                .thenApply(unused -> true)
                .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (!inTime) {
            attempts.forEach(Attempt::expire);
        }
        brokerInTrouble |= !inTime || broker.obstacle() != null;
        Map<Taken, Outcome> outcomes = new HashMap<>();
        pending.forEach((taken, outcome) -> outcomes.put(taken, outcome.join()));
        return outcomes;
    }

    private void count(String fate, @Nullable Destination destination) {
        String line = destination == null
                ? fate
                : fate + " " + destination.group()
                        + (destination.isQueue() ? "" : " with key " + Refusal.quote(destination.routingKey()));
        // A caller's routing key must not steer the operator's terminal.
        line = line.replaceAll("[\\p{Cc}\\p{Cf}]", "?");
        counts.merge(
                counts.size() < MOST_LINES || counts.containsKey(line) ? line : fate + " other destinations",
                1L,
                Long::sum);
    }
}

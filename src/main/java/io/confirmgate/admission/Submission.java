package io.confirmgate.admission;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Caller;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.OutcomeEvent;
import io.confirmgate.message.Sender;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one outcome for each admitted message of a request. A message's room is freed when it has its final outcome
 * and the request has its reply, since until then the request holds every body.
 */
final class Submission {
    private static final Logger LOG = Logger.getLogger(Submission.class);
    private static final int LARGE_BATCH_BYTES = 256 * 1024;

    private final Admission admission;
    private final Caller caller;
    private final Sender sender;
    private final Executor loop;
    private final Item[] items;
    private final AtomicInteger undecided;

    // Both are let go at the reply: one stuck message must not keep the bodies of its whole batch in memory.
    private List<Attempt> attempts;
    private @Nullable BiConsumer<List<Message>, List<Outcome>> reply;

    Submission(
            Admission admission,
            Caller caller,
            List<Message> messages,
            Executor loop,
            BiConsumer<List<Message>, List<Outcome>> reply) {
        this.admission = admission;
        this.caller = caller;
        this.sender = Objects.requireNonNull(caller.sender());
        this.loop = loop;
        this.reply = reply;
        this.items = new Item[messages.size()];
        this.undecided = new AtomicInteger(messages.size());
        this.attempts = new ArrayList<>(messages.size());
        for (Message message : messages) {
            Item item = new Item(message);
            items[attempts.size()] = item;
            item.attempt = new Attempt(sender, message, loop, item);
            attempts.add(item.attempt);
        }
    }

    void publish(long bytes) {
        List<Attempt> all = attempts;
        if (all.size() > 1 && bytes > LARGE_BATCH_BYTES) {
            admission.workers.of(sender).execute(() -> publish(all));
        } else {
            publish(all);
        }
    }

    void expire() {
        lastFirst(attempts, Attempt::expire);
    }

    private void publish(List<Attempt> all) {
        try {
            admission.publisher.publish(all);
        } catch (RuntimeException e) {
            LOG.error("A publisher failed", e);
            lastFirst(all, attempt -> attempt.withdraw(Outcome.GATEWAY_FAILED));
        }
    }

    // So that the writer cannot skip a withdrawn message and send the one after it.
    private static void lastFirst(List<Attempt> attempts, Consumer<Attempt> action) {
        for (int i = attempts.size() - 1; i >= 0; i--) {
            action.accept(attempts.get(i));
        }
    }

    private void finish() {
        BiConsumer<List<Message>, List<Outcome>> waiting = reply;
        List<Message> published = attempts.stream().map(Attempt::message).toList();
        reply = null;
        attempts = List.of();
        List<Outcome> outcomes = new ArrayList<>(items.length);
        for (Item item : items) {
            outcomes.add(item.takeOutcome());
        }
        Objects.requireNonNull(waiting).accept(published, outcomes);
    }

    private final class Item implements Attempt.Listener {
        private final Destination.Group group;
        private final int size;
        /** Let go with the room. */
        private @Nullable Attempt attempt;

        private @Nullable Outcome told;
        private boolean settled;
        private boolean taken;

        Item(Message message) {
            this.group = message.destination().group();
            this.size = message.size();
        }

        @Override
        public synchronized void settled(Outcome outcome) {
            if (settled) {
                return;
            }
            settled = true;
            Message message = Objects.requireNonNull(attempt).message();
            releaseIfDone();
            if (told == null) {
                tell(outcome);
            } else {
                admission.lateOutcomes.accept(OutcomeEvent.of(caller, message, outcome, true));
            }
        }

        @Override
        public synchronized void overdue(Outcome provisional) {
            if (told == null) {
                tell(provisional);
            }
        }

        synchronized Outcome takeOutcome() {
            taken = true;
            releaseIfDone();
            return Objects.requireNonNull(told);
        }

        private void tell(Outcome outcome) {
            told = outcome;
            if (undecided.decrementAndGet() == 0) {
                loop.execute(Submission.this::finish);
            }
        }

        private void releaseIfDone() {
            if (settled && taken) {
                attempt = null;
                admission.capacity.release(sender, group, size);
            }
        }
    }
}

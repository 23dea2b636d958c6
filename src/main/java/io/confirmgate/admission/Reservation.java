package io.confirmgate.admission;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.confirmgate.message.Caller;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Reason;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One request's room in the queue and its one deadline, from its arrival to its reply. Only {@link #holdDecoded} may be
 * called off the request's event loop.
 */
public final class Reservation {
    public static final Outcome FULL = Outcome.notSent(
            Reason.OVERLOADED, "The gateway's queue, or this client's or exchange's share of it, is full.");
    public static final Outcome LATE =
            Outcome.notSent(Reason.OVERLOADED, "The deadline passed before the request had been decoded.");
    private static final Outcome STOPPING = Outcome.notSent(Reason.SHUTTING_DOWN, "The gateway is stopping.");

    private final Admission admission;
    private final ScheduledExecutorService loop;
    private final ScheduledFuture<?> timer;
    private Capacity capacity;
    private Capacity.@Nullable Request room;
    private Runnable atDeadline = () -> {};

    @GuardedBy("this")
    private boolean closed;

    Reservation(Admission admission, ScheduledExecutorService loop) {
        this.admission = admission;
        this.loop = loop;
        this.capacity = admission.capacity;
        this.timer =
                loop.schedule(() -> atDeadline.run(), admission.limits.timeout().toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Says whose share the room comes from. A request can hold none until then. */
    public void assignTo(Sender sender) {
        assignTo(sender, admission.capacity);
    }

    /** The same for room outside the queue, until the request is assigned again. That gives this room back. */
    public void assignTo(Sender sender, Capacity source) {
        if (room != null) {
            capacity.unreserve(room);
        }
        capacity = source;
        room = new Capacity.Request(sender);
    }

    public Duration timeLeft() {
        return Duration.ofNanos(timer.getDelay(TimeUnit.NANOSECONDS));
    }

    /** What to do if the deadline passes during the request's present step. */
    public void onDeadline(Runnable action) {
        atDeadline = action;
    }

    /**
     * Takes room for this much, in all, of a body that is still arriving, or throws a {@link Refusal}. It also does that if
     * the body's {@code expected} length would not fit now: many uploads that fail halfway leave no room for one to finish.
     */
    public void holdUpload(long bytes, long expected) {
        hold(bytes, expected, false);
    }

    /** The same for a whole body, or the messages decoded from it. */
    public void holdDecoded(long bytes) {
        hold(bytes, bytes, true);
    }

    /**
     * Admits all of the messages or none, and gives one outcome each, in order, by the deadline.
     *
     * @param headBytes what the request keeps in memory beside its messages, beyond the usual
     * @param reply gets the messages as they were published, and their outcomes
     * @return null, or why none was admitted. The request then keeps the room that it had, until it is closed.
     */
    public @Nullable Outcome submit(
            Caller caller, List<Message> messages, int headBytes, BiConsumer<List<Message>, List<Outcome>> reply) {
        long bytes = 0;
        for (Message message : messages) {
            bytes += message.size();
        }
        Outcome refusal = admit(messages, bytes, headBytes);
        if (refusal != null) {
            return refusal;
        }
        Submission submission = new Submission(admission, caller, messages, loop, (published, outcomes) -> {
            close();
            reply.accept(published, outcomes);
        });
        atDeadline = submission::expire;
        submission.publish(bytes);
        return null;
    }

    /** Gives back what the request holds. Admitted messages keep their room until their outcomes. */
    public synchronized void close() {
        if (!closed) {
            closed = true;
            admission.openRequests.decrement();
            timer.cancel(false);
            atDeadline = () -> {};
            if (room != null) {
                capacity.unreserve(room);
            }
        }
    }

    private synchronized void hold(long bytes, long expected, boolean whole) {
        if (closed || !capacity.reserve(Objects.requireNonNull(room), bytes, expected, whole)) {
            throw new Refusal(FULL);
        }
    }

    private @Nullable Outcome admit(List<Message> messages, long bytes, int headBytes) {
        if (admission.isDraining()) {
            return STOPPING;
        }
        if (timer.getDelay(TimeUnit.NANOSECONDS) <= 0) {
            return LATE;
        }
        // Messages that just fit an empty queue must get in.
        long head = Math.max(0, Math.min(headBytes, admission.limits.maxBytes() - bytes));
        return admission.capacity.admit(Objects.requireNonNull(room), messages, bytes, head) ? null : FULL;
    }
}

package io.confirmgate.message;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/**
 * One try at publishing one message. The writer and the deadline race for it, and exactly one of them wins: that is
 * what makes "not sent" provable.
 *
 * <p>Listeners run under the attempt's monitor, so callers of {@link #settle} and {@link #expire} must hold no lock
 * that a listener could want. {@link #claim} takes no lock.
 */
public final class Attempt {
    private static final Outcome UNWRITTEN = Outcome.notSent(
            Outcome.Reason.OVERLOADED, "The deadline passed while the message waited behind others for the broker.");
    private static final Outcome UNCONFIRMED = Outcome.unknown("The broker did not confirm before the deadline.");

    /** Hears an attempt's outcome, once, and its deadline if that passes before the caller has a reply. */
    public interface Listener {
        void settled(Outcome outcome);

        /** The caller needs a reply now. The outcome is still to come. */
        void overdue(Outcome provisional);
    }

    private enum State {
        WAITING,
        CLAIMED,
        SETTLED
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.WAITING);
    private final Sender sender;
    private volatile Message message;
    private volatile @Nullable Runnable onWithdrawal;
    private final Executor loop;
    private final Listener owner;
    private Listener listener;

    /** The owner holds the message's room. If a listener in front of it throws, it may hear the outcome twice. */
    public Attempt(Sender sender, Message message, Executor loop, Listener owner) {
        this.loop = loop;
        this.sender = sender;
        this.message = message;
        this.owner = owner;
        this.listener = owner;
    }

    public Sender sender() {
        return sender;
    }

    /** The request's event loop, on which the broker's outcomes are given. */
    public Executor loop() {
        return loop;
    }

    public Message message() {
        return message;
    }

    public void replaceHeaders(Headers headers) {
        message = message.withHeaders(headers);
    }

    /** Puts a listener in front of the present one. False if the attempt is already over. */
    public synchronized boolean intercept(UnaryOperator<Listener> wrap) {
        if (!isWaiting()) {
            return false;
        }
        listener = wrap.apply(listener);
        return true;
    }

    /** Lets whoever queues the attempt drop it, and its body, as soon as it has expired unwritten. */
    public void onWithdrawal(Runnable action) {
        onWithdrawal = action;
    }

    public boolean isWaiting() {
        return state.get() == State.WAITING;
    }

    /** Takes the right to write the message. Call it just before the write, and do not write if it is false. */
    public boolean claim() {
        return state.compareAndSet(State.WAITING, State.CLAIMED);
    }

    /** Gives the outcome. Only the first one counts. */
    public synchronized void settle(Outcome outcome) {
        if (state.getAndSet(State.SETTLED) != State.SETTLED) {
            tell(Listener::settled, outcome);
        }
    }

    /** The deadline has passed. */
    public synchronized void expire() {
        if (!withdraw(UNWRITTEN)) {
            tell(Listener::overdue, UNCONFIRMED);
        }
    }

    /** Ends the attempt, unless the writer has it or it is over. */
    public synchronized boolean withdraw(Outcome outcome) {
        if (!state.compareAndSet(State.WAITING, State.SETTLED)) {
            return false;
        }
        Runnable action = onWithdrawal;
        if (action != null) {
            action.run();
        }
        tell(Listener::settled, outcome);
        return true;
    }

    // A listener's fault must not strand the caller, keep the room, or reach the thread that reads the broker.
    private void tell(BiConsumer<Listener, Outcome> event, Outcome outcome) {
        try {
            event.accept(listener, outcome);
        } catch (RuntimeException e) {
            java.util.logging.Logger.getLogger(Attempt.class.getName())
                    .log(Level.SEVERE, "An outcome could not be passed on", e);
            event.accept(owner, outcome);
        }
    }
}

package io.confirmgate.schemas;

import com.networknt.schema.SchemaException;
import java.time.Duration;

/**
 * The time that one check may take. The validator has no deadline of its own, so each place where it can loop (keywords,
 * patterns and arrays) spends from the budget of its thread.
 */
public final class Budget {
    private static final int STEPS_BETWEEN_CLOCK_READS = 64;
    private static final ThreadLocal<Budget> CURRENT = new ThreadLocal<>();

    /** The validator logs any other exception on its way out. */
    static final class Spent extends SchemaException {
        private static final long serialVersionUID = 1;

        Spent() {
            super("Out of time");
        }
    }

    private final long endNanos;
    private final boolean last;
    private int steps;

    private Budget(Duration time, boolean last) {
        this.endNanos = System.nanoTime() + time.toNanos();
        this.last = last;
    }

    /** A check that outgrows the stack only counts as unfinished, since the last try has a larger one. */
    public static Budget firstTry(Duration time) {
        return new Budget(time, false);
    }

    public static Budget lastTry(Duration time) {
        return new Budget(time, true);
    }

    /** Outside a check, as while a schema is compiled, there is no limit. */
    static Budget current() {
        Budget budget = CURRENT.get();
        return budget == null ? lastTry(Duration.ofDays(1)) : budget;
    }

    boolean isLast() {
        return last;
    }

    /** Whether the check ran to its end. */
    boolean allows(Runnable check) {
        CURRENT.set(this);
        try {
            requireTimeLeft();
            check.run();
            return true;
        } catch (RuntimeException e) {
            // Jackson wraps what is thrown while it writes an array into an error's text.
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof Spent) {
                    return false;
                }
            }
            throw e;
        } finally {
            CURRENT.set(null);
        }
    }

    void step() {
        if (++steps % STEPS_BETWEEN_CLOCK_READS == 0) {
            requireTimeLeft();
        }
    }

    void requireTimeLeft() {
        if (System.nanoTime() - endNanos > 0) {
            throw new Spent();
        }
    }
}

package io.confirmgate.admission;

import java.util.ArrayDeque;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** An event loop with no thread and no clock: tasks run at once, and a deadline passes when the test says so. */
public final class ManualLoop extends ScheduledThreadPoolExecutor {
    private final ArrayDeque<Runnable> deadlines = new ArrayDeque<>();

    public ManualLoop() {
        super(0, task -> null);
    }

    @Override
    public void execute(Runnable task) {
        task.run();
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        ScheduledFuture<?> timer = super.schedule(() -> {}, delay, unit);
        deadlines.add(() -> {
            if (!timer.isCancelled()) {
                task.run();
            }
        });
        return timer;
    }

    public boolean hasOverdueDeadline() {
        return getQueue().stream().anyMatch(timer -> ((ScheduledFuture<?>) timer).getDelay(TimeUnit.NANOSECONDS) <= 0);
    }

    /** False when no deadline is left. */
    public boolean passOldestDeadline() {
        Runnable next = deadlines.poll();
        if (next != null) {
            next.run();
        }
        return next != null;
    }
}

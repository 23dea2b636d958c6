package io.confirmgate.admission;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.confirmgate.message.Sender;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Threads for work that may last until its deadline. A client has one task running at a time, so the others keep a thread. */
public final class SerialWorkers {
    private final Executor threads;

    /** Has a client while one of its tasks is with the threads. */
    @GuardedBy("this")
    private final Map<Sender, Queue<Runnable>> waiting = new HashMap<>();

    public SerialWorkers(Executor threads) {
        this.threads = threads;
    }

    public Executor of(Sender sender) {
        return task -> {
            if (!waitsItsTurn(sender, task)) {
                run(sender, task);
            }
        };
    }

    private void run(Sender sender, Runnable task) {
        threads.execute(() -> {
            try {
                task.run();
            } finally {
                Runnable next = nextOf(sender);
                if (next != null) {
                    run(sender, next);
                }
            }
        });
    }

    private synchronized boolean waitsItsTurn(Sender sender, Runnable task) {
        Queue<Runnable> earlier = waiting.putIfAbsent(sender, new ArrayDeque<>());
        return earlier != null && earlier.add(task);
    }

    private synchronized @Nullable Runnable nextOf(Sender sender) {
        Runnable next = Objects.requireNonNull(waiting.get(sender)).poll();
        if (next == null) {
            waiting.remove(sender);
        }
        return next;
    }
}

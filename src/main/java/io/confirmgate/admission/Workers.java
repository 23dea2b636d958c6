package io.confirmgate.admission;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.confirmgate.message.Sender;
import io.confirmgate.message.Turns;
import java.util.Objects;
import java.util.concurrent.Executor;

/** The threads for work that is too long for an event loop. Clients take turns at them. */
public final class Workers {
    private final Executor threads;

    @GuardedBy("this")
    private final Turns<Sender, Runnable> waiting = new Turns<>();

    public Workers(Executor threads) {
        this.threads = threads;
    }

    public Executor of(Sender sender) {
        return task -> {
            synchronized (this) {
                waiting.add(sender, task);
            }
            threads.execute(() -> next().run());
        };
    }

    private synchronized Runnable next() {
        return Objects.requireNonNull(waiting.poll());
    }
}

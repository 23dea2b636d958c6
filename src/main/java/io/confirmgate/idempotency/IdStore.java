package io.confirmgate.idempotency;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where replicas keep what they know of ids. It is Redis, except in the model test. */
interface IdStore {
    /** Gives one answer for each step, in order, or null if the store did not answer. The steps may have run all the same. */
    void run(List<Step> steps, Consumer<@Nullable List<String>> answers);

    void later(Duration delay, Runnable task);
}

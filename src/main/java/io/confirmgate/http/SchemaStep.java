package io.confirmgate.http;

import io.confirmgate.admission.SerialWorkers;
import io.confirmgate.http.decode.Decoder;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import io.confirmgate.schemas.Budget;
import io.confirmgate.schemas.Schemas;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds a request's messages to their schemas: on the event loop if that proves quick, and else on threads of its own. */
final class SchemaStep {
    private static final int THREADS = 2;
    private static final int QUICK_BYTES = 32 * 1024;
    private static final Duration QUICK_TIME = Duration.ofMillis(1);

    /** The JDK's patterns recurse once for each repeat of a group. */
    private static final long STACK_BYTES = 16 * 1024 * 1024;

    private static final Outcome LATE = Outcome.notSent(
            Outcome.Reason.OVERLOADED,
            "The deadline passed before the body had been checked against its schema.",
            "If it happens again, look for a pattern in the schema that is slow on this body.");

    private final SerialWorkers workers = new SerialWorkers(Executors.newFixedThreadPool(THREADS, task -> {
        Thread thread = new Thread(null, task, "validator", STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }));

    /** Gives null if all are valid, and why not if they could not be checked. Fails with a {@link Refusal} of one that is not valid. */
    Future<@Nullable Outcome> check(
            Schemas schemas, Sender sender, PublishRequest request, Decoder.Shape shape, List<Message> messages) {
        if (!schemas.applyToAny(sender.broker(), messages)) {
            return Future.succeededFuture();
        }
        Predicate<Budget> finishes =
                budget -> schemas.check(sender.broker(), messages, shape == Decoder.Shape.BATCH, budget);
        long bytes = 0;
        for (Message message : messages) {
            bytes += message.size();
        }
        if (bytes <= QUICK_BYTES && finishes.test(Budget.firstTry(QUICK_TIME))) {
            return Future.succeededFuture();
        }
        Budget toTheDeadline = Budget.lastTry(request.reservation().timeLeft());
        return Future.succeededFuture(bytes)
                .compose(size -> request.offLoop(workers.of(sender), size, () -> finishes.test(toTheDeadline), LATE))
                .compose(
                        finished -> Future.succeededFuture(finished ? null : LATE),
                        failure -> failure instanceof Refusal refusal
                                        && refusal.outcome().isTurnedAway()
                                ? Future.succeededFuture(refusal.outcome())
                                : Future.failedFuture(failure));
    }
}

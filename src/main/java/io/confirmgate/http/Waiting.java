package io.confirmgate.http;

import io.confirmgate.admission.Reservation;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpServerResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The step that a request waits for before it is admitted. The deadline cuts it short, and so does a caller who leaves. */
final class Waiting {
    /** There is nobody to reply to. */
    static final class CallerLeft extends RuntimeException {
        private static final long serialVersionUID = 1;

        CallerLeft() {
            super(null, null, false, false);
        }
    }

    private final Reservation reservation;
    private final Executor loop;
    private @Nullable Promise<?> step;

    Waiting(HttpServerResponse response, Reservation reservation, Executor loop) {
        this.reservation = reservation;
        this.loop = loop;
        // Of all the handlers, only this one hears of a closed connection in every version of HTTP.
        response.endHandler(unused -> {
            if (step != null) {
                step.tryFail(new CallerLeft());
            }
        });
    }

    /** The promise fails with a refusal of {@code late} if the deadline passes first. */
    <T> Promise<T> begin(Supplier<Outcome> late) {
        Promise<T> promise = Promise.promise();
        step = promise;
        reservation.onDeadline(() -> promise.tryFail(new Refusal(late.get())));
        return promise;
    }

    /** For work on another thread. Its result comes on the event loop. */
    <T> Future<T> on(CompletableFuture<T> work, Outcome late) {
        Promise<T> result = begin(() -> late);
        var unused = work.whenCompleteAsync(
                (value, failure) -> {
                    if (failure == null) {
                        result.tryComplete(value);
                    } else {
                        result.tryFail(failure instanceof CompletionException ? failure.getCause() : failure);
                    }
                },
                loop);
        return result.future();
    }

    /** Lets go of the last step's result, which may be a whole body. */
    void end() {
        step = null;
    }
}

package io.confirmgate.topology;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.ParkedCopy;
import io.confirmgate.message.Publisher;
import io.confirmgate.message.Refusal;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies each returned message to the park exchange. The copy takes over the original's room in the queue and its
 * deadline. It goes straight to the layer below, so it is never parked in turn.
 */
public final class ParkingPublisher implements Publisher {

    private final Publisher inner;
    private final String parkExchange;
    private final Consumer<Outcome.Parking> copies;

    /** {@code copies} hears how each returned message's copy fared. */
    public ParkingPublisher(Publisher inner, String parkExchange, Consumer<Outcome.Parking> copies) {
        this.inner = inner;
        this.parkExchange = parkExchange;
        this.copies = copies;
    }

    @Override
    public void publish(List<Attempt> attempts) {
        attempts.forEach(attempt -> attempt.intercept(caller -> new Original(attempt, caller)));
        inner.publish(attempts);
    }

    private Outcome.Parking failed(String cause) {
        return new Outcome.Parking(
                "It was not parked in " + Refusal.quote(parkExchange) + " (unroutable.park-exchange): " + cause + ".");
    }

    private final class Original implements Attempt.Listener {
        private final Attempt attempt;
        private final Attempt.Listener caller;
        private @Nullable Attempt copy;
        private boolean pastDeadline;

        Original(Attempt attempt, Attempt.Listener caller) {
            this.attempt = attempt;
            this.caller = caller;
        }

        @Override
        public void settled(Outcome outcome) {
            Outcome.Returned returned = outcome.returned();
            if (returned == null) {
                caller.settled(outcome);
                return;
            }
            Copy listener = new Copy(caller, returned);
            if (attempt.message().destination().exchange().equals(parkExchange)) {
                listener.end(failed("the message was posted to that exchange itself"));
            } else if (pastDeadline) {
                listener.end(failed("the message was returned after its deadline"));
            } else {
                copy = new Attempt(
                        attempt.sender(),
                        ParkedCopy.of(attempt.message(), returned, parkExchange),
                        attempt.loop(),
                        listener);
                inner.publish(List.of(copy));
            }
        }

        @Override
        public void overdue(Outcome provisional) {
            pastDeadline = true;
            if (copy == null) {
                caller.overdue(provisional);
            } else {
                copy.expire();
            }
        }
    }

    /** Whatever becomes of the copy, the original stays unroutable. */
    private final class Copy implements Attempt.Listener {
        private final Attempt.Listener caller;
        private final Outcome.Returned returned;

        Copy(Attempt.Listener caller, Outcome.Returned returned) {
            this.caller = caller;
            this.returned = returned;
        }

        @Override
        public void settled(Outcome outcome) {
            end(
                    switch (outcome.kind()) {
                        case CONFIRMED -> Outcome.Parking.PARKED;
                        case EXCHANGE_NOT_FOUND -> failed("the broker has no such exchange");
                        case UNROUTABLE -> failed("no queue is bound to it for this routing key");
                        case NACKED -> failed("a queue behind it refused the copy, most often because it is full");
                        case FORBIDDEN -> failed("the gateway's user may not write to it");
                        case NOT_SENT ->
                            failed("the copy could not be sent ("
                                    + Objects.requireNonNull(outcome.reason()).label() + ")");
                        default -> failed("the broker did not confirm the copy");
                    });
        }

        @Override
        public void overdue(Outcome provisional) {
            caller.overdue(unroutable(failed("the broker did not confirm the copy before the deadline")));
        }

        void end(Outcome.Parking parking) {
            copies.accept(parking);
            caller.settled(unroutable(parking));
        }

        private Outcome unroutable(Outcome.Parking parking) {
            return Outcome.unroutable(new Outcome.Returned(returned.replyCode(), returned.replyText(), parking));
        }
    }
}

package io.confirmgate.admission;

import io.confirmgate.message.Caller;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Sender;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** Takes messages through admission as a request would, with no HTTP. */
public final class Submissions {
    public static final Sender CLIENT = sender("client", "default");

    private Submissions() {}

    public static Sender sender(String client, String broker) {
        return new Sender(client, broker, "/");
    }

    public static Reservation arrive(Admission admission, ManualLoop loop, Sender sender) {
        Reservation reservation = admission.arrive(loop);
        reservation.assignTo(sender);
        return reservation;
    }

    public static void submit(
            Admission admission,
            ManualLoop loop,
            Sender sender,
            List<Message> messages,
            Consumer<List<Outcome>> reply) {
        Reservation reservation = arrive(admission, loop, sender);
        Outcome refusal =
                reservation.submit(callerOf(sender), messages, 0, (published, outcomes) -> reply.accept(outcomes));
        if (refusal != null) {
            reservation.close();
            reply.accept(Collections.nCopies(messages.size(), refusal));
        }
    }

    static Caller callerOf(Sender sender) {
        return new Caller(sender, null, "", null);
    }
}

package io.confirmgate.http;

import io.confirmgate.admission.Reservation;
import io.confirmgate.http.connection.Throttle;
import io.confirmgate.http.decode.Decoder.Shape;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.confirmgate.http.reply.ReplyWriter;
import io.confirmgate.idempotency.Doubts;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Outcome.Reason;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.ReplyListener;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The last step of a request: settles what its caller is told, reports that, and makes the reply. */
public final class Replier {
    private final Doubts doubts;
    private final Supplier<@Nullable Outcome> brokerObstacle;
    private final BooleanSupplier stopping;
    private final ReplyListener listener;
    private final Throttle throttle = new Throttle();

    /** {@code brokerObstacle} says why the broker can take nothing now, if that is so. */
    public Replier(
            Doubts doubts,
            Supplier<@Nullable Outcome> brokerObstacle,
            BooleanSupplier stopping,
            ReplyListener listener) {
        this.doubts = doubts;
        this.brokerObstacle = brokerObstacle;
        this.stopping = stopping;
        this.listener = listener;
    }

    Reply published(
            String client, PublishRequest request, Shape shape, List<Message> messages, List<Outcome> outcomes) {
        List<Outcome> told = new ArrayList<>(outcomes.size());
        for (Message message : messages) {
            Outcome outcome = doubts.review(client, message, withRootCause(outcomes.get(told.size())));
            listener.replied(client, message.envelope(), outcome);
            told.add(outcome);
        }
        if (shape.hasIdsInBody()) {
            doubts.remember(client, request.head()::digest, told);
        }
        if (Reservation.FULL.equals(outcomes.get(0))) {
            throttle.refused(request.http(), request.open().connection());
        }
        return finish(
                request,
                shape == Shape.BATCH
                        ? Replies.batch(messages, told)
                        : request.replies().of(messages.get(0).envelope(), told.get(0)));
    }

    Reply refused(String client, PublishRequest request, Refusal refusal) {
        Envelope message = refusal.envelope() != null || refusal.outcome().is(Kind.INVALID)
                ? refusal.envelope()
                : envelopeInHead(request);
        Outcome outcome = reviewUnread(client, request, message, refusal.outcome());
        listener.replied(client, message, outcome);
        return finish(request, request.replies().of(message, outcome));
    }

    /** A token that could not be checked still says whose earlier attempts are in question. */
    Reply refusedUnidentified(Supplier<@Nullable String> claimedClient, PublishRequest request, Outcome refusal) {
        String claimed = refusal.is(Kind.NOT_SENT) ? claimedClient.get() : null;
        Envelope message = claimed == null ? null : envelopeInHead(request);
        Outcome outcome = claimed == null ? refusal : reviewUnread(claimed, request, message, refusal);
        listener.replied(null, null, outcome);
        return finish(request, request.replies().of(message, outcome));
    }

    private Outcome reviewUnread(String client, PublishRequest request, @Nullable Envelope message, Outcome outcome) {
        return message == null
                ? doubts.review(client, request.head().digest(), withRootCause(outcome))
                : doubts.review(client, message, withRootCause(outcome));
    }

    // A full queue or an unchecked topology is only a symptom while the broker is away or blocked.
    private Outcome withRootCause(Outcome outcome) {
        boolean symptom = outcome.reason() == Reason.OVERLOADED || outcome.reason() == Reason.TOPOLOGY_INCOMPLETE;
        Outcome obstacle = symptom ? brokerObstacle.get() : null;
        return obstacle == null ? outcome : obstacle;
    }

    private static @Nullable Envelope envelopeInHead(PublishRequest request) {
        try {
            return request.format().apply(request.head()).envelopeInHead();
        } catch (Refusal alsoInvalid) {
            return null;
        }
    }

    private Reply finish(PublishRequest request, Reply reply) {
        if (stopping.getAsBoolean()) {
            ReplyWriter.askToReconnect(request.http());
        }
        return reply.status() == 202 && request.head().prefersReply() ? reply.withoutBody() : reply;
    }
}

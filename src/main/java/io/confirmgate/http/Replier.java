package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.admission.Reservation;
import io.confirmgate.http.connection.Throttle;
import io.confirmgate.http.decode.Decoder.Shape;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.confirmgate.http.reply.ReplyWriter;
import io.confirmgate.idempotency.Doubts;
import io.confirmgate.message.Caller;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Outcome.Reason;
import io.confirmgate.message.OutcomeEvent;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The last step of a request: settles what its caller is told, reports that, and makes the reply. */
public final class Replier {
    private final Doubts doubts;
    private final Function<String, @Nullable Outcome> brokerObstacle;
    private final BooleanSupplier stopping;
    private final Consumer<OutcomeEvent> events;
    private final Map<Sender, Throttle> throttles = new ConcurrentHashMap<>();

    /** {@code brokerObstacle} says why a broker can take nothing now, if that is so. */
    public Replier(
            Doubts doubts,
            Function<String, @Nullable Outcome> brokerObstacle,
            BooleanSupplier stopping,
            Consumer<OutcomeEvent> events) {
        this.doubts = doubts;
        this.brokerObstacle = brokerObstacle;
        this.stopping = stopping;
        this.events = events;
    }

    Future<Reply> published(Caller caller, PublishRequest request, Shape shape, PublishRequest.Results results) {
        Sender sender = Objects.requireNonNull(caller.sender());
        List<Message> messages = results.messages();
        List<Outcome> outcomes = new ArrayList<>(results.outcomes());
        outcomes.replaceAll(outcome -> withRootCause(sender, outcome));
        Future<List<Outcome>> reviewed = doubts.review(sender, messages, outcomes, request.loop());
        if (shape.hasIdsInBody()) {
            reviewed = reviewed.compose(told -> doubts.remember(sender, request::repeatKey, told, request.loop()));
        }
        return reviewed.map(told -> {
            for (int i = 0; i < told.size(); i++) {
                events.accept(OutcomeEvent.of(caller, messages.get(i), told.get(i), false));
            }
            throttle(sender, request, results.outcomes());
            return finish(
                    request,
                    shape == Shape.BATCH
                            ? Replies.batch(messages, told)
                            : request.endpoint().replies().of(messages.get(0).envelope(), told.get(0)));
        });
    }

    Future<Reply> refused(Caller caller, PublishRequest request, Refusal refusal) {
        Sender sender = Objects.requireNonNull(caller.sender());
        Envelope message = refusal.envelope() != null || refusal.outcome().is(Kind.INVALID)
                ? refusal.envelope()
                : envelopeInHead(sender, request);
        return reviewUnread(sender, request, message, refusal.outcome()).map(outcome -> {
            events.accept(new OutcomeEvent(caller, message, null, outcome, false));
            throttle(sender, request, List.of(refusal.outcome()));
            return finish(request, request.endpoint().replies().of(message, outcome));
        });
    }

    /** A token or a signature that could not be checked still says whose earlier attempts are in question. */
    Future<Reply> refusedUnidentified(@Nullable Client claimed, PublishRequest request, Outcome refusal) {
        Sender sender = claimed != null && refusal.is(Kind.NOT_SENT) ? claimed.sender() : null;
        Envelope message = sender == null ? null : envelopeInHead(sender, request);
        Future<Outcome> reviewed =
                sender == null ? Future.succeededFuture(refusal) : reviewUnread(sender, request, message, refusal);
        return reviewed.map(outcome -> {
            events.accept(new OutcomeEvent(request.callerClaimingToBe(claimed), null, null, outcome, false));
            return finish(request, request.endpoint().replies().of(message, outcome));
        });
    }

    private Future<Outcome> reviewUnread(
            Sender sender, PublishRequest request, @Nullable Envelope message, Outcome outcome) {
        return doubts.reviewUnread(sender, message, request::repeatKey, withRootCause(sender, outcome), request.loop());
    }

    private void throttle(Sender sender, PublishRequest request, List<Outcome> outcomes) {
        if (!outcomes.isEmpty()
                && (outcomes.get(0).is(Kind.RATE_LIMITED) || Reservation.FULL.equals(outcomes.get(0)))) {
            throttles
                    .computeIfAbsent(sender, unused -> new Throttle())
                    .refused(request.http(), request.open().connection());
        }
    }

    // A full queue or an unchecked topology is only a symptom while the broker is away or blocked.
    private Outcome withRootCause(Sender sender, Outcome outcome) {
        boolean symptom = outcome.reason() == Reason.OVERLOADED || outcome.reason() == Reason.TOPOLOGY_INCOMPLETE;
        Outcome obstacle = symptom ? brokerObstacle.apply(sender.broker()) : null;
        return obstacle == null ? outcome : obstacle;
    }

    private static @Nullable Envelope envelopeInHead(Sender sender, PublishRequest request) {
        try {
            return request.decoderFor(sender).envelopeInHead();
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

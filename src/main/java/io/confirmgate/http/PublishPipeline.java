package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.access.Clients;
import io.confirmgate.admission.Admission;
import io.confirmgate.admission.Reservation;
import io.confirmgate.http.decode.Decoder;
import io.confirmgate.http.decode.Decoding;
import io.confirmgate.http.decode.RequestHead;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.confirmgate.http.reply.ReplyFormat;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The steps from a resource to its reply: authenticate, read the body, decode, check, stamp, admit, publish, reply. */
public final class PublishPipeline {
    private static final Logger LOG = Logger.getLogger(PublishPipeline.class);

    private final Authentication authentication;
    private final Decoding decoding;
    private final Admission admission;
    private final Replier replier;
    private final Executor workers;

    public PublishPipeline(Clients clients, Decoding decoding, Admission admission, Replier replier, Executor workers) {
        this.authentication = new Authentication(clients);
        this.decoding = decoding;
        this.admission = admission;
        this.replier = replier;
        this.workers = workers;
    }

    CompletionStage<Reply> publish(RoutingContext http, Function<RequestHead, Decoder> format, ReplyFormat replies) {
        PublishRequest request = PublishRequest.begin(http, admission, format, replies);
        return authentication
                .identify(request)
                .compose(client -> publishAs(client, request))
                .otherwise(failure -> refuse(null, request, failure))
                .toCompletionStage();
    }

    private Future<Reply> publishAs(Client client, PublishRequest request) {
        return Future.succeededFuture(request.head())
                .map(request.format())
                .compose(decoder -> request.body()
                        .read(decoding.bodyLimit(decoder))
                        .compose(body -> decodeAndCheck(client, request, decoder, body))
                        .map(messages -> messages.stream().map(client::stamp).toList())
                        .compose(messages -> request.submit(client, messages)
                                .map(outcomes -> replier.published(
                                        client.name(), request, decoder.shape(), messages, outcomes))))
                .otherwise(failure -> refuse(client, request, failure));
    }

    /** Each message is checked as soon as it is decoded, so that a refusal can say where in the body it is. */
    private Future<List<Message>> decodeAndCheck(Client client, PublishRequest request, Decoder decoder, byte[] body) {
        Consumer<Message> check = message -> client.authorize(message.destination());
        if (Decoding.isQuick(decoder, request.head(), body)) {
            return Future.succeededFuture(decoding.decode(decoder, body, check, bytes -> {}));
        }
        Reservation room = request.reservation();
        room.holdDecoded(body.length);
        return request.waiting()
                .on(
                        CompletableFuture.supplyAsync(
                                () -> decoding.decode(decoder, body, check, room::holdDecoded), workers),
                        Reservation.LATE);
    }

    private Reply refuse(@Nullable Client client, PublishRequest request, Throwable failure) {
        request.abandon();
        if (failure instanceof Waiting.CallerLeft) {
            return Replies.single(null, Outcome.of(Outcome.Kind.INVALID, "The body was cut short."));
        }
        if (!(failure instanceof Refusal)) {
            LOG.error("A request failed unexpectedly", failure);
        }
        Refusal refusal = failure instanceof Refusal known ? known : new Refusal(Outcome.GATEWAY_FAILED);
        return client == null
                ? replier.refusedUnidentified(() -> authentication.claimedClient(request), request, refusal.outcome())
                : replier.refused(client.name(), request, refusal);
    }
}

package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.access.Clients;
import io.confirmgate.access.RateLimits;
import io.confirmgate.admission.Admission;
import io.confirmgate.admission.Reservation;
import io.confirmgate.http.decode.BatchDecoder;
import io.confirmgate.http.decode.Decoder;
import io.confirmgate.http.decode.Decoding;
import io.confirmgate.http.decode.RequestHead;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.confirmgate.http.reply.ReplyFormat;
import io.confirmgate.message.Caller;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The steps from a resource to its reply: authenticate, read the body, decode, check, stamp, limit the rate, admit, publish, reply. */
public final class PublishPipeline {
    private static final Logger LOG = Logger.getLogger(PublishPipeline.class);

    private final Authentication authentication;
    private final Decoding decoding;
    private final Admission admission;
    private final Replier replier;
    private final RateLimits rates = new RateLimits();

    /** {@code clients} gives those of the latest settings. */
    public PublishPipeline(Supplier<Clients> clients, Decoding decoding, Admission admission, Replier replier) {
        this.authentication = new Authentication(clients);
        this.decoding = decoding;
        this.admission = admission;
        this.replier = replier;
    }

    CompletionStage<Reply> publish(
            RoutingContext http, BiFunction<RequestHead, Sender, Decoder> format, ReplyFormat replies) {
        PublishRequest request = PublishRequest.begin(http, admission, format, replies);
        return authentication
                .identify(request)
                .compose(client -> publishAs(client, request))
                .otherwise(failure -> refuse(null, request, failure))
                .toCompletionStage();
    }

    /** Only the first step applies: whoever may publish may also say that this URL wants events. */
    CompletionStage<Reply> shakeHands(RoutingContext http) {
        PublishRequest request =
                PublishRequest.begin(http, admission, (head, sender) -> new BatchDecoder(head), Replies::single);
        return authentication
                .identify(request)
                .map(client -> Handshake.consent(request.http(), client))
                .onSuccess(consent -> request.abandon())
                .otherwise(failure -> refuse(null, request, failure))
                .toCompletionStage();
    }

    private Future<Reply> publishAs(Client client, PublishRequest request) {
        Caller caller = request.callerAs(client.sender());
        request.reservation().assignTo(client.sender());
        return Future.succeededFuture(request.head())
                .map(head -> chooseDecoder(client, request))
                .compose(decoder -> request.body()
                        .read(decoding.bodyLimit(decoder))
                        .compose(body -> decodeAndCheck(client, request, decoder, body))
                        .map(messages -> messages.stream().map(client::stamp).toList())
                        .compose(messages -> {
                            Outcome overRate = rates.take(client, messages.size());
                            return overRate == null
                                    ? request.submit(caller, messages)
                                    : request.turnAway(messages, overRate);
                        })
                        .map(results -> replier.published(caller, request, decoder.shape(), results)))
                .otherwise(failure -> refuse(caller, request, failure));
    }

    private Decoder chooseDecoder(Client client, PublishRequest request) {
        Decoder decoder = request.format().apply(request.head(), client.sender());
        if (Decoding.isLargeBatch(decoder, request.head())) {
            // A client that is over its rate must not keep the decoding threads busy.
            rates.requireAny(client);
        }
        return decoder;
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
                                () -> decoding.decode(decoder, body, check, room::holdDecoded),
                                admission.workers().of(client.sender())),
                        Reservation.LATE);
    }

    private Reply refuse(@Nullable Caller caller, PublishRequest request, Throwable failure) {
        request.abandon();
        if (failure instanceof Waiting.CallerLeft) {
            return Replies.single(null, Outcome.of(Outcome.Kind.INVALID, "The body was cut short."));
        }
        if (!(failure instanceof Refusal)) {
            LOG.error("A request failed unexpectedly", failure);
        }
        Refusal refusal = failure instanceof Refusal known ? known : new Refusal(Outcome.GATEWAY_FAILED);
        return caller == null
                ? replier.refusedUnidentified(authentication.claimedClient(request), request, refusal.outcome())
                : replier.refused(caller, request, refusal);
    }
}

package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.access.RateLimits;
import io.confirmgate.admission.Admission;
import io.confirmgate.admission.Capacity;
import io.confirmgate.admission.Reservation;
import io.confirmgate.http.decode.BatchDecoder;
import io.confirmgate.http.decode.Decoder;
import io.confirmgate.http.decode.Decoding;
import io.confirmgate.http.decode.RequestHead;
import io.confirmgate.http.decode.WebhookDecoder;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.confirmgate.http.reply.ReplyFormat;
import io.confirmgate.message.Caller;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import io.confirmgate.webhooks.Webhook;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;
import org.jspecify.annotations.Nullable;

/** The steps from a resource to its reply: authenticate, read the body, decode, check grants, stamp, check schemas, limit the rate, admit, publish, reply. */
public final class PublishPipeline {
    private static final Logger LOG = Logger.getLogger(PublishPipeline.class);

    private final Supplier<Rules> rules;
    private final Authentication clients;
    private final Decoding decoding;
    private final Admission admission;
    private final Capacity unverified;
    private final Replier replier;
    private final SchemaStep schemas = new SchemaStep();
    private final RateLimits rates = new RateLimits();

    /**
     * @param rules gives those of the latest settings
     * @param unverified the room for bodies that are read before their sender is known
     */
    public PublishPipeline(
            Supplier<Rules> rules, Decoding decoding, Admission admission, Capacity unverified, Replier replier) {
        this.rules = rules;
        this.clients = new ClientAuthentication(() -> rules.get().clients());
        this.decoding = decoding;
        this.admission = admission;
        this.unverified = unverified;
        this.replier = replier;
    }

    Rules rules() {
        return rules.get();
    }

    /** For a client's request. */
    void publish(ServerRequestContext http, BiFunction<RequestHead, Sender, Decoder> format, ReplyFormat replies) {
        serve(http, new Endpoint(clients, format, replies, RequestHead::digest), this::publishAs);
    }

    /** A provider's repeat may differ in every header and in its length, so unread it could be any of its deliveries. */
    void deliver(ServerRequestContext http, Webhook webhook) {
        WebhookAuthentication signature =
                new WebhookAuthentication(webhook, unverified, decoding.messageLimit(), admission.workers());
        Endpoint endpoint = new Endpoint(
                signature,
                (head, sender) -> new WebhookDecoder(webhook, head, signature::delivery),
                Replies::single,
                head -> Digest.begin().add(webhook.client().name()).finish());
        serve(http, endpoint, this::publishAs);
    }

    /** Only the first step applies: whoever may publish may also say that this URL wants events. */
    void shakeHands(ServerRequestContext http) {
        Endpoint endpoint =
                new Endpoint(clients, (head, sender) -> new BatchDecoder(head), Replies::single, RequestHead::digest);
        serve(http, endpoint, (client, request) -> {
            request.abandon();
            return Future.succeededFuture(Handshake.consent(request.http(), client));
        });
    }

    private void serve(
            ServerRequestContext http, Endpoint endpoint, BiFunction<Client, PublishRequest, Future<Reply>> rest) {
        SuspendedCall call = SuspendedCall.of(http);
        PublishRequest request = PublishRequest.begin(call.routing(), admission, endpoint);
        endpoint.authentication()
                .identify(request)
                .compose(client -> rest.apply(client, request))
                .recover(failure -> refuse(null, request, failure))
                .otherwise(failure -> {
                    LOG.error("A reply could not be made", failure);
                    return Replies.single(null, Outcome.GATEWAY_FAILED);
                })
                .onSuccess(reply -> {
                    request.reservation().close();
                    call.end(reply);
                });
    }

    private Future<Reply> publishAs(Client client, PublishRequest request) {
        Caller caller = request.callerAs(client.sender());
        request.open().connection().markIdentified();
        request.reservation().assignTo(client.sender());
        return Future.succeededFuture(request.head())
                .map(head -> chooseDecoder(client, request))
                .compose(decoder -> request.body()
                        .read(decoding.bodyLimit(decoder))
                        .compose(body -> decodeAndAuthorize(client, request, decoder, body))
                        .compose(messages -> checkAndSubmit(client, caller, request, decoder.shape(), messages))
                        .compose(results -> replier.published(caller, request, decoder.shape(), results)))
                .recover(failure -> refuse(caller, request, failure));
    }

    /** From here the ids are known, so a request that is turned away has an outcome for each. */
    private Future<PublishRequest.Results> checkAndSubmit(
            Client client, Caller caller, PublishRequest request, Decoder.Shape shape, List<Message> decoded) {
        List<Message> messages = new ArrayList<>(decoded);
        messages.replaceAll(client::stamp);
        return schemas.check(rules().schemas(), client.sender(), request, shape, messages)
                .compose(notChecked -> {
                    Outcome refusal = notChecked != null ? notChecked : rates.take(client, messages.size());
                    return refusal == null ? request.submit(caller, messages) : request.turnAway(messages, refusal);
                });
    }

    private Decoder chooseDecoder(Client client, PublishRequest request) {
        Decoder decoder = request.decoderFor(client.sender());
        if (Decoding.isLargeBatch(decoder, request.head())) {
            // A client that is over its rate must not keep the decoding threads busy.
            rates.requireAny(client);
        }
        return decoder;
    }

    /** Each message is checked as soon as it is decoded, so that a refusal can say where in the body it is. */
    private Future<List<Message>> decodeAndAuthorize(
            Client client, PublishRequest request, Decoder decoder, byte[] body) {
        Consumer<Message> check = message -> client.authorize(message.destination());
        if (Decoding.isQuick(decoder, request.head(), body)) {
            return Future.succeededFuture(decoding.decode(decoder, body, check, bytes -> {}));
        }
        return request.offLoop(
                admission.workers().of(client.sender()),
                body.length,
                () -> decoding.decode(decoder, body, check, request.reservation()::holdDecoded),
                Reservation.LATE);
    }

    private Future<Reply> refuse(@Nullable Caller caller, PublishRequest request, Throwable failure) {
        request.abandon();
        if (failure instanceof Waiting.CallerLeft) {
            return Future.succeededFuture(
                    Replies.single(null, Outcome.of(Outcome.Kind.INVALID, "The body was cut short.")));
        }
        if (!(failure instanceof Refusal)) {
            LOG.error("A request failed unexpectedly", failure);
        }
        Refusal refusal = failure instanceof Refusal known ? known : new Refusal(Outcome.GATEWAY_FAILED);
        return caller == null
                ? replier.refusedUnidentified(
                        request.endpoint().authentication().claimedClient(request), request, refusal.outcome())
                : replier.refused(caller, request, refusal);
    }
}

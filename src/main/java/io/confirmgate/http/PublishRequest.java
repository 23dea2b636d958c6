package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.admission.Admission;
import io.confirmgate.admission.Reservation;
import io.confirmgate.http.connection.OpenRequest;
import io.confirmgate.http.decode.Decoder;
import io.confirmgate.http.decode.RequestHead;
import io.confirmgate.message.Caller;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import io.netty.util.AsciiString;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.RoutingContext;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request on its way through the {@link PublishPipeline}. It belongs to its connection's event loop. */
record PublishRequest(
        HttpServerRequest http,
        OpenRequest open,
        RequestHead head,
        RequestBody body,
        Reservation reservation,
        Waiting waiting,
        Endpoint endpoint) {

    private static final int LONGEST_LOGGED_PATH = 300;
    private static final CharSequence FORWARDED = AsciiString.cached("forwarded");
    private static final CharSequence X_FORWARDED_FOR = AsciiString.cached("x-forwarded-for");

    /** What a request's messages were published as, and their outcomes. */
    record Results(List<Message> messages, List<Outcome> outcomes) {}

    /** Starts the deadline. */
    static PublishRequest begin(RoutingContext context, Admission admission, Endpoint endpoint) {
        HttpServerRequest http = context.request();
        OpenRequest open = OpenRequest.of(context);
        Reservation reservation = admission.arrive(open.connection().loop());
        Waiting waiting =
                new Waiting(http.response(), reservation, open.connection().loop());
        return new PublishRequest(
                http,
                open,
                new RequestHead(http.path(), http.query(), http.headers()),
                new RequestBody(http, open, reservation, waiting),
                reservation,
                waiting,
                endpoint);
    }

    Decoder decoderFor(Sender sender) {
        return endpoint.format().apply(head, sender);
    }

    Executor loop() {
        return open.connection().loop();
    }

    Digest repeatKey() {
        return endpoint.repeatKey().apply(head);
    }

    /** Waits for work that is too long for the event loop, with room for the {@code bytes} that it keeps in memory. */
    <T> Future<T> offLoop(Executor threads, long bytes, Supplier<T> work, Outcome late) {
        reservation.holdDecoded(bytes);
        // A request that ends gives back its room, so its work must not stay in line holding the body.
        AtomicReference<@Nullable Supplier<T>> wanted = new AtomicReference<>(work);
        Supplier<T> ifWanted = () -> {
            Supplier<T> task = wanted.getAndSet(null);
            if (task == null) {
                throw new Refusal(late);
            }
            return task.get();
        };
        return waiting.on(CompletableFuture.supplyAsync(ifWanted, threads), late)
                .onFailure(unused -> wanted.set(null));
    }

    Caller callerAs(Sender sender) {
        return new Caller(sender, null, address(), Caller.traceIdIn(http.getHeader("traceparent")));
    }

    Caller callerClaimingToBe(@Nullable Client client) {
        String path = head.rawPath();
        return new Caller(
                null,
                new Caller.Claim(
                        client == null ? null : client.name(),
                        path.substring(0, Math.min(path.length(), LONGEST_LOGGED_PATH))),
                address(),
                Caller.traceIdIn(http.getHeader("traceparent")));
    }

    /** Admits and publishes. From here a request runs to its outcomes, even if nobody is left to hear them. */
    Future<Results> submit(Caller caller, List<Message> messages) {
        if (messages.isEmpty()) {
            return turnAway(messages, Outcome.CONFIRMED);
        }
        waiting.end();
        Promise<Results> results = Promise.promise();
        Outcome refusal = reservation.submit(caller, messages, open.unusualBytes(), (published, outcomes) -> {
            open.moveToConnection();
            results.complete(new Results(published, outcomes));
        });
        if (refusal != null) {
            return turnAway(messages, refusal);
        }
        open.moveToQueue();
        return results.future();
    }

    /** Publishes none of the messages. They keep their room, since the reply may have to wait for Redis. */
    Future<Results> turnAway(List<Message> messages, Outcome outcome) {
        waiting.end();
        return Future.succeededFuture(new Results(messages, Collections.nCopies(messages.size(), outcome)));
    }

    void abandon() {
        waiting.end();
        body.discard();
        reservation.close();
    }

    private String address() {
        // The request's own address costs a parse of its host, and can differ only behind a proxy.
        boolean forwarded =
                http.headers().contains(X_FORWARDED_FOR) || http.headers().contains(FORWARDED);
        SocketAddress remote =
                forwarded ? http.remoteAddress() : http.connection().remoteAddress();
        return remote == null ? "" : Objects.requireNonNullElse(remote.hostAddress(), String.valueOf(remote.host()));
    }
}

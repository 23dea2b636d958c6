package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.admission.Admission;
import io.confirmgate.admission.Reservation;
import io.confirmgate.http.connection.OpenRequest;
import io.confirmgate.http.decode.Decoder;
import io.confirmgate.http.decode.RequestHead;
import io.confirmgate.http.reply.ReplyFormat;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.function.Function;

/**
 * One request on its way through the {@link PublishPipeline}. It belongs to its connection's event loop.
 *
 * @param format chooses the decoder, or throws a {@link Refusal}
 */
record PublishRequest(
        HttpServerRequest http,
        OpenRequest open,
        RequestHead head,
        RequestBody body,
        Reservation reservation,
        Waiting waiting,
        Function<RequestHead, Decoder> format,
        ReplyFormat replies) {

    /** Starts the deadline. */
    static PublishRequest begin(
            RoutingContext context, Admission admission, Function<RequestHead, Decoder> format, ReplyFormat replies) {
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
                format,
                replies);
    }

    /** Admits and publishes. From here a request runs to its outcomes, even if nobody is left to hear them. */
    Future<List<Outcome>> submit(Client client, List<Message> messages) {
        waiting.end();
        Promise<List<Outcome>> outcomes = Promise.promise();
        reservation.submit(client.name(), messages, open.moveToQueue(), decided -> {
            open.moveToConnection();
            outcomes.complete(decided);
        });
        return outcomes.future();
    }

    void abandon() {
        waiting.end();
        body.discard();
        reservation.close();
    }
}

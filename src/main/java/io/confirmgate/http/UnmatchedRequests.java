package io.confirmgate.http;

import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.confirmgate.http.reply.ReplyWriter;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.NotAllowedException;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Gives a request that no resource takes a reply of the usual shape. */
public class UnmatchedRequests {
    private static final String ENDPOINTS =
            "Post to /v1/exchanges/{exchange}/messages, /v1/queues/{queue}/messages, either with batches in place of messages,"
                    + " or /v1/batches. Write any / in a name as %2F.";

    @ServerExceptionMapper(NotFoundException.class)
    Response unknownPath() {
        return responseOf(Replies.misdirected(404, "There is no such path. " + ENDPOINTS));
    }

    @ServerExceptionMapper(NotAllowedException.class)
    Response wrongMethod() {
        return responseOf(Replies.misdirected(405, "This path takes only POST."));
    }

    /** For a request that did not get as far as the resources. */
    static void refusedByTheRouter(RoutingContext http) {
        ReplyWriter.send(
                http,
                Replies.misdirected(
                        http.statusCode() == 404 ? 404 : 400,
                        "The request's target or Host header is malformed. " + ENDPOINTS));
    }

    private static Response responseOf(Reply reply) {
        return Response.status(reply.status())
                .type(Reply.MEDIA_TYPE)
                .entity(reply)
                .build();
    }
}

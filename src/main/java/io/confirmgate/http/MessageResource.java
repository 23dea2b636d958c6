package io.confirmgate.http;

import io.confirmgate.http.decode.Address;
import io.confirmgate.http.decode.MessageDecoder;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.OPTIONS;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.concurrent.CompletionStage;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.server.Cancellable;

/** One message, or CloudEvents, to an exchange or a queue. */
@Path("/v1")
@Produces(Reply.MEDIA_TYPE)
@Cancellable(false)
public class MessageResource {
    private final PublishPipeline pipeline;

    MessageResource(PublishPipeline pipeline) {
        this.pipeline = pipeline;
    }

    @POST
    @Path("exchanges/{exchange}/messages")
    public CompletionStage<Reply> toExchange(@RestPath String exchange, RoutingContext http) {
        return pipeline.publish(
                http, (head, sender) -> MessageDecoder.of(Address.exchange(exchange, head)), Replies::single);
    }

    @POST
    @Path("queues/{queue}/messages")
    public CompletionStage<Reply> toQueue(@RestPath String queue, RoutingContext http) {
        return pipeline.publish(http, (head, sender) -> MessageDecoder.of(Address.queue(queue, head)), Replies::single);
    }

    @OPTIONS
    @Path("exchanges/{exchange}/messages")
    public CompletionStage<Reply> handshakeForExchange(RoutingContext http) {
        return pipeline.shakeHands(http);
    }

    @OPTIONS
    @Path("queues/{queue}/messages")
    public CompletionStage<Reply> handshakeForQueue(RoutingContext http) {
        return pipeline.shakeHands(http);
    }
}

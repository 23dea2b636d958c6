package io.confirmgate.http;

import io.confirmgate.http.decode.Address;
import io.confirmgate.http.decode.BatchDecoder;
import io.confirmgate.http.decode.PlainEventsDecoder;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.concurrent.CompletionStage;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.server.Cancellable;

/** Many messages in one request, each with its own outcome. */
@Path("/v1")
@Produces(Reply.MEDIA_TYPE)
@Cancellable(false)
public class BatchResource {
    private final PublishPipeline pipeline;

    BatchResource(PublishPipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** Each item names its own destination. */
    @POST
    @Path("batches")
    public CompletionStage<Reply> items(RoutingContext http) {
        return pipeline.publish(http, (head, sender) -> new BatchDecoder(head), Replies::single);
    }

    @POST
    @Path("exchanges/{exchange}/batches")
    public CompletionStage<Reply> eventsToExchange(@RestPath String exchange, RoutingContext http) {
        return pipeline.publish(
                http, (head, sender) -> new PlainEventsDecoder(Address.exchange(exchange, head)), Replies::single);
    }

    @POST
    @Path("queues/{queue}/batches")
    public CompletionStage<Reply> eventsToQueue(@RestPath String queue, RoutingContext http) {
        return pipeline.publish(
                http, (head, sender) -> new PlainEventsDecoder(Address.queue(queue, head)), Replies::single);
    }
}

package io.confirmgate.http;

import io.confirmgate.http.decode.BatchDecoder;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.concurrent.CompletionStage;
import org.jboss.resteasy.reactive.server.Cancellable;

/** Many messages, each with its own destination and outcome. */
@Path("/v1/batches")
@Produces(Reply.MEDIA_TYPE)
@Cancellable(false)
public class BatchResource {
    private final PublishPipeline pipeline;

    BatchResource(PublishPipeline pipeline) {
        this.pipeline = pipeline;
    }

    @POST
    public CompletionStage<Reply> publish(RoutingContext http) {
        return pipeline.publish(http, (head, sender) -> new BatchDecoder(head), Replies::single);
    }
}

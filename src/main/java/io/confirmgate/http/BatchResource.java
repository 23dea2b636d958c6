package io.confirmgate.http;

import io.confirmgate.http.decode.Address;
import io.confirmgate.http.decode.BatchDecoder;
import io.confirmgate.http.decode.PlainEventsDecoder;
import io.confirmgate.http.reply.Replies;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;

/** Many messages in one request, each with its own outcome. */
@Path("/v1")
@NonBlocking
public class BatchResource {
    private final PublishPipeline pipeline;

    BatchResource(PublishPipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** Each item names its own destination. */
    @POST
    @Path("batches")
    public void items(ServerRequestContext http) {
        pipeline.publish(http, (head, sender) -> new BatchDecoder(head), Replies::single);
    }

    @POST
    @Path("exchanges/{exchange}/batches")
    public void eventsToExchange(@RestPath String exchange, ServerRequestContext http) {
        pipeline.publish(
                http, (head, sender) -> new PlainEventsDecoder(Address.exchange(exchange, head)), Replies::single);
    }

    @POST
    @Path("queues/{queue}/batches")
    public void eventsToQueue(@RestPath String queue, ServerRequestContext http) {
        pipeline.publish(http, (head, sender) -> new PlainEventsDecoder(Address.queue(queue, head)), Replies::single);
    }
}

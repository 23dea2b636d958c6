package io.confirmgate.http;

import io.confirmgate.http.decode.Address;
import io.confirmgate.http.decode.MessageDecoder;
import io.confirmgate.http.reply.Replies;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.OPTIONS;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;

/** One message, or CloudEvents, to an exchange or a queue. */
@Path("/v1")
@NonBlocking
public class MessageResource {
    private final PublishPipeline pipeline;

    MessageResource(PublishPipeline pipeline) {
        this.pipeline = pipeline;
    }

    @POST
    @Path("exchanges/{exchange}/messages")
    public void toExchange(@RestPath String exchange, ServerRequestContext http) {
        pipeline.publish(http, (head, sender) -> MessageDecoder.of(Address.exchange(exchange, head)), Replies::single);
    }

    @POST
    @Path("queues/{queue}/messages")
    public void toQueue(@RestPath String queue, ServerRequestContext http) {
        pipeline.publish(http, (head, sender) -> MessageDecoder.of(Address.queue(queue, head)), Replies::single);
    }

    @OPTIONS
    @Path("exchanges/{exchange}/messages")
    public void handshakeForExchange(ServerRequestContext http) {
        pipeline.shakeHands(http);
    }

    @OPTIONS
    @Path("queues/{queue}/messages")
    public void handshakeForQueue(ServerRequestContext http) {
        pipeline.shakeHands(http);
    }
}

package io.confirmgate.http;

import io.confirmgate.http.decode.CompatDecoder;
import io.confirmgate.http.reply.Replies;
import io.confirmgate.http.reply.Reply;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.concurrent.CompletionStage;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.server.Cancellable;

/** The publish call of RabbitMQ's management plugin. */
@Path("/api/exchanges/{vhost}/{exchange}/publish")
@Produces(Reply.MEDIA_TYPE)
@Cancellable(false)
public class CompatResource {
    /** Whether the call is served. */
    public record Switch(boolean enabled) {}

    private final PublishPipeline pipeline;
    private final Switch compat;

    CompatResource(PublishPipeline pipeline, Switch compat) {
        this.pipeline = pipeline;
        this.compat = compat;
    }

    @POST
    public CompletionStage<Reply> publish(@RestPath String vhost, @RestPath String exchange, RoutingContext http) {
        if (!compat.enabled) {
            throw new NotFoundException();
        }
        return pipeline.publish(
                http, (head, sender) -> new CompatDecoder(head, vhost, exchange, sender.vhost()), Replies::compat);
    }
}

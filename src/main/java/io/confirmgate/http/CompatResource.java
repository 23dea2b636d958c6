package io.confirmgate.http;

import io.confirmgate.http.decode.CompatDecoder;
import io.confirmgate.http.reply.Replies;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;

/** The publish call of RabbitMQ's management plugin. */
@Path("/api/exchanges/{vhost}/{exchange}/publish")
@NonBlocking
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
    public void publish(@RestPath String vhost, @RestPath String exchange, ServerRequestContext http) {
        if (!compat.enabled) {
            throw new NotFoundException();
        }
        pipeline.publish(
                http, (head, sender) -> new CompatDecoder(head, vhost, exchange, sender.vhost()), Replies::compat);
    }
}

package io.confirmgate.http;

import io.confirmgate.http.reply.Reply;
import io.confirmgate.webhooks.Webhook;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.concurrent.CompletionStage;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.server.Cancellable;

/** A provider's signed deliveries. */
@Path("/v1/webhooks/{name}")
@Produces(Reply.MEDIA_TYPE)
@Cancellable(false)
public class WebhookResource {
    private final PublishPipeline pipeline;

    WebhookResource(PublishPipeline pipeline) {
        this.pipeline = pipeline;
    }

    @POST
    public CompletionStage<Reply> deliver(@RestPath String name, RoutingContext http) {
        Webhook webhook = pipeline.rules().webhooks().get(name);
        if (webhook == null) {
            throw new NotFoundException();
        }
        return pipeline.deliver(http, webhook);
    }
}

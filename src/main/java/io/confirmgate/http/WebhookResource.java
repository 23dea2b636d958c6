package io.confirmgate.http;

import io.confirmgate.webhooks.Webhook;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;

/** A provider's signed deliveries. */
@Path("/v1/webhooks/{name}")
@NonBlocking
public class WebhookResource {
    private final PublishPipeline pipeline;

    WebhookResource(PublishPipeline pipeline) {
        this.pipeline = pipeline;
    }

    @POST
    public void deliver(@RestPath String name, ServerRequestContext http) {
        Webhook webhook = pipeline.rules().webhooks().get(name);
        if (webhook == null) {
            throw new NotFoundException();
        }
        pipeline.deliver(http, webhook);
    }
}

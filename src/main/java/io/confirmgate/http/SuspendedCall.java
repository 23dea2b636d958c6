package io.confirmgate.http;

import io.confirmgate.http.reply.Reply;
import io.confirmgate.http.reply.ReplyWriter;
import io.vertx.ext.web.RoutingContext;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;

/**
 * A resource's call, which ends when its reply is written. Returning the reply to the framework instead would cost each
 * request another task on the event loop and a second request scope.
 */
record SuspendedCall(ResteasyReactiveRequestContext framework) {

    static SuspendedCall of(ServerRequestContext context) {
        ResteasyReactiveRequestContext framework = (ResteasyReactiveRequestContext) context;
        framework.suspend();
        return new SuspendedCall(framework);
    }

    RoutingContext routing() {
        return framework.serverRequest().unwrap(RoutingContext.class);
    }

    void end(Reply reply) {
        ReplyWriter.send(routing(), reply);
        framework.close();
    }
}

package io.confirmgate.http.reply;

import io.confirmgate.http.connection.OpenRequest;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.ext.Provider;
import java.io.OutputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveResourceInfo;
import org.jboss.resteasy.reactive.server.spi.ServerMessageBodyWriter;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;

/** Writes a reply: for the pipeline directly, and for an exception mapper through the framework. */
@Provider
@Produces(Reply.MEDIA_TYPE)
public class ReplyWriter implements ServerMessageBodyWriter<Reply> {
    public static void send(RoutingContext http, Reply reply) {
        HttpServerResponse response = http.response();
        OpenRequest open = OpenRequest.of(http);
        if (response.closed() || response.headWritten()) {
            open.close();
            return;
        }
        response.setStatusCode(reply.status());
        reply.forEachHeader(response::putHeader);
        if (!http.request().isEnded() && http.request().headers().contains(HttpHeaders.EXPECT)) {
            // The body may never come, and the next request would be taken for it.
            askToReconnect(http.request());
        }
        open.reply(reply.body());
    }

    /** The caller's next connection may also reach another replica. */
    public static void askToReconnect(HttpServerRequest request) {
        if (request.version() != HttpVersion.HTTP_2) {
            request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        }
    }

    @Override
    public void writeResponse(Reply reply, Type genericType, ServerRequestContext context) {
        // The framework would put 200 and its own content type over the reply's.
        context.serverResponse().setPreCommitListener(null);
        send(((ResteasyReactiveRequestContext) context).serverRequest().unwrap(RoutingContext.class), reply);
    }

    @Override
    public boolean isWriteable(
            Class<?> type, Type genericType, ResteasyReactiveResourceInfo target, MediaType mediaType) {
        return true;
    }

    @Override
    public boolean isWriteable(Class<?> type, Type genericType, Annotation[] annotations, MediaType mediaType) {
        return true;
    }

    @Override
    public void writeTo(
            Reply reply,
            Class<?> type,
            Type genericType,
            Annotation[] annotations,
            MediaType mediaType,
            MultivaluedMap<String, Object> headers,
            OutputStream out) {
        throw new UnsupportedOperationException(
                "Quarkus calls this only behind a writer interceptor, and there is none");
    }
}

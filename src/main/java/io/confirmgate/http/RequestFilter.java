package io.confirmgate.http;

import io.confirmgate.http.connection.OpenRequest;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.quarkus.vertx.http.runtime.security.SecurityHandlerPriorities;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/**
 * Runs before the resources, for what the framework gets wrong. It would answer an odd Accept header and OPTIONS by
 * itself, cut the name "a;b" to "a", drop the name "..", and replace bytes that it cannot decode. So a path is escaped
 * once more where that matters, and the resources get each name as it was sent, still percent-encoded.
 */
@Singleton
class RequestFilter {
    private static final int BEFORE_QUARKUS = -1000;
    private static final int AFTER_QUARKUS_SECURITY = 1 - SecurityHandlerPriorities.AUTHENTICATION;

    void mount(@Observes Router router) {
        router.route()
                .order(BEFORE_QUARKUS)
                .handler(RequestFilter::filter)
                .failureHandler(UnmatchedRequests::refusedByTheRouter);
        router.route().order(AFTER_QUARKUS_SECURITY).handler(RequestFilter::skipAuthFailureSetUp);
    }

    private static void filter(RoutingContext http) {
        if (OpenRequest.isCounted(http)) {
            http.next();
            return;
        }
        if (OpenRequest.of(http).connection().isClosed()) {
            return;
        }
        HttpServerRequest request = http.request();
        request.headers().remove(HttpHeaders.ACCEPT);
        HttpMethod method = request.method().equals(HttpMethod.OPTIONS) && !Handshake.isAskedBy(request)
                ? HttpMethod.GET
                : request.method();
        String path = escape(CompatPath.normalize(request.path()));
        if (method.equals(request.method()) && path.equals(request.path())) {
            http.next();
        } else {
            http.reroute(
                    method,
                    request.query() == null
                            ? path
                            : path + "?" + request.query().replace("#", "%23"));
        }
    }

    // Finding this handler, quarkus-rest builds a second path matcher for each request, to label failures that cannot
    // occur.
    private static void skipAuthFailureSetUp(RoutingContext http) {
        http.remove(QuarkusHttpUser.AUTH_FAILURE_HANDLER);
        http.next();
    }

    static String escape(String rawPath) {
        String path = rawPath.replace("%", "%25")
                .replace(";", "%3B")
                .replace("#", "%23")
                .replace("/.", "/%252E");
        // No resource has an empty segment, but the framework would close the gap and find one.
        return path.contains("//") ? "/" : path;
    }
}

package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.access.RateLimit;
import io.confirmgate.http.reply.Reply;
import io.confirmgate.message.Refusal;
import io.vertx.core.http.HttpServerRequest;
import java.util.regex.Pattern;

/** The question that a sender of CloudEvents webhooks asks before its first delivery: does this URL want events? */
final class Handshake {
    private static final String ORIGIN = "WebHook-Request-Origin";
    private static final Pattern MESSAGES = Pattern.compile("/v1/(exchanges|queues)/[^/]+/messages");
    private static final Pattern HOST_NAME = Pattern.compile("[!-~]{1,255}");

    private Handshake() {}

    static boolean isAskedBy(HttpServerRequest request) {
        return request.headers().contains(ORIGIN)
                && MESSAGES.matcher(request.path()).matches();
    }

    static Reply consent(HttpServerRequest request, Client client) {
        String origin = request.getHeader(ORIGIN);
        if (!HOST_NAME.matcher(origin).matches()) {
            throw Refusal.invalid(ORIGIN + " must be the sender's host name.");
        }
        RateLimit limit = client.rateLimit();
        request.response()
                .putHeader("Allow", "POST")
                .putHeader("WebHook-Allowed-Origin", origin)
                .putHeader("WebHook-Allowed-Rate", limit == null ? "*" : Long.toString(limit.perMinute()));
        return Reply.emptyOk();
    }
}

package io.confirmgate.http;

import io.confirmgate.access.Clients;
import io.confirmgate.admission.Admission;
import io.confirmgate.message.AnswerListener;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;

/**
 * Takes every request on the API port before the framework does, which would alter some paths and queries, read bodies
 * without bound, and give some answers of its own.
 */
public final class Api {
    private static final int BEFORE_QUARKUS = -1000;
    private static final String ENDPOINTS =
            "Post to /v1/exchanges/{exchange}/messages, /v1/queues/{queue}/messages or /v1/batches, with any / in a name as %2F.";

    private final ApiSettings settings;
    private final Decoders decoders;
    private final Clients clients;
    private final Admission admission;
    private final AnswerListener answers;
    private final DoubtedRequests doubted;
    private final Throttle throttle = new Throttle();

    public Api(
            ApiSettings settings,
            Duration window,
            String vhost,
            Clients clients,
            Admission admission,
            AnswerListener answers) {
        this.settings = settings;
        this.decoders = new Decoders(settings, admission.limits(), vhost);
        this.clients = clients;
        this.admission = admission;
        this.answers = answers;
        this.doubted = new DoubtedRequests(window);
    }

    public void mount(Router router) {
        router.route().order(BEFORE_QUARKUS).handler(this::handle).failureHandler(Api::fail);
    }

    Decoders decoders() {
        return decoders;
    }

    Clients clients() {
        return clients;
    }

    Admission admission() {
        return admission;
    }

    AnswerListener answers() {
        return answers;
    }

    DoubtedRequests doubted() {
        return doubted;
    }

    Throttle throttle() {
        return throttle;
    }

    private void handle(RoutingContext context) {
        Target target = Target.of(context.request().path(), settings.compatEnabled());
        if (target == null) {
            Responder.send(context, Replies.misdirected(404, "There is no such path. " + ENDPOINTS));
        } else if (!context.request().method().equals(HttpMethod.POST)) {
            Responder.send(context, Replies.misdirected(405, "This path takes only POST."));
        } else {
            new Call(this, context, target).begin();
        }
    }

    private static void fail(RoutingContext context) {
        Call call = context.get(Call.KEY);
        if (call != null) {
            call.fail(context.failure());
        } else {
            // The router refused the request before any handler saw it.
            Responder.send(
                    context,
                    Replies.misdirected(
                            context.statusCode() == 404 ? 404 : 400,
                            "The request's target or Host header is malformed. " + ENDPOINTS));
        }
    }
}

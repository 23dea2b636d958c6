package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.admission.Capacity;
import io.confirmgate.admission.Reservation;
import io.confirmgate.admission.Workers;
import io.confirmgate.http.decode.SizeLimit;
import io.confirmgate.message.Sender;
import io.confirmgate.webhooks.Delivery;
import io.confirmgate.webhooks.Webhook;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks a delivery's signature, and so has to read the body of a request that anyone may have sent. That body takes its
 * room from {@code unverified}, and none from the clients' queue.
 */
final class WebhookAuthentication implements Authentication {
    private static final int QUICK_BODY_BYTES = 64 * 1024;

    /** All unverified bodies together get one client's turn at the workers. */
    private static final Sender ANYONE = new Sender("", "", "");

    private final Webhook webhook;
    private final Capacity unverified;
    private final SizeLimit limit;
    private final Workers workers;
    private @Nullable Delivery identified;

    WebhookAuthentication(Webhook webhook, Capacity unverified, SizeLimit limit, Workers workers) {
        this.webhook = webhook;
        this.unverified = unverified;
        this.limit = limit;
        this.workers = workers;
    }

    /** What the headers of this one request say, once it has been identified. */
    Delivery delivery() {
        return Objects.requireNonNull(identified);
    }

    @Override
    public Future<Client> identify(PublishRequest request) {
        request.reservation().assignTo(webhook.client().sender(), unverified);
        return Future.succeededFuture(request.head().headers())
                .map(headers -> webhook.read(headers::get))
                .compose(delivery -> {
                    webhook.requireFresh(delivery, Instant.now());
                    identified = delivery;
                    return request.body().read(limit).compose(body -> verify(request, delivery, body));
                })
                .map(body -> {
                    request.body().putBack(body);
                    return webhook.client();
                });
    }

    @Override
    public Client claimedClient(PublishRequest request) {
        return webhook.client();
    }

    private Future<byte[]> verify(PublishRequest request, Delivery delivery, byte[] body) {
        Supplier<byte[]> verified = () -> {
            webhook.requireSigned(delivery, body);
            return body;
        };
        return body.length <= QUICK_BODY_BYTES
                ? Future.succeededFuture(verified.get())
                : request.offLoop(workers.of(ANYONE), body.length, verified, Reservation.LATE);
    }
}

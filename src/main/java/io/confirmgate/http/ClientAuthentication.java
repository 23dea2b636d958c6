package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.access.Clients;
import io.confirmgate.access.Credentials;
import io.confirmgate.message.Outcome;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Finds the client behind a request, from its headers and its TLS session. */
final class ClientAuthentication implements Authentication {
    private static final Outcome LATE =
            Outcome.notSent(Outcome.Reason.OVERLOADED, "The deadline passed before the token's issuer had answered.");

    private final Supplier<Clients> current;

    ClientAuthentication(Supplier<Clients> current) {
        this.current = current;
    }

    @Override
    public Future<Client> identify(PublishRequest request) {
        try {
            Clients clients = current.get();
            CompletableFuture<Client> client = clients.identify(credentialsOf(request.http(), clients));
            if (client.isDone() && !client.isCompletedExceptionally()) {
                return Future.succeededFuture(client.join());
            }
            request.body().keepUntilRead();
            return request.waiting().on(client, LATE);
        } catch (RuntimeException e) {
            return Future.failedFuture(e);
        }
    }

    @Override
    public @Nullable Client claimedClient(PublishRequest request) {
        Clients clients = current.get();
        return clients.claimedBy(credentialsOf(request.http(), clients));
    }

    private static Credentials credentialsOf(HttpServerRequest http, Clients clients) {
        return new Credentials(
                http.getHeader(HttpHeaders.AUTHORIZATION),
                clients.knowsCertificates() ? certificateSubject(http) : null,
                http.headers().contains(HttpHeaders.ORIGIN));
    }

    private static @Nullable X500Principal certificateSubject(HttpServerRequest http) {
        if (http.sslSession() == null) {
            return null;
        }
        try {
            return (X500Principal) http.sslSession().getPeerPrincipal();
        } catch (SSLPeerUnverifiedException noCertificate) {
            return null;
        }
    }
}

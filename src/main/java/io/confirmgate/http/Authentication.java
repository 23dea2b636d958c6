package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.confirmgate.access.Clients;
import io.confirmgate.access.Credentials;
import io.confirmgate.message.Outcome;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Finds the client behind a request, from its headers and its TLS session. */
final class Authentication {
    private static final Outcome LATE =
            Outcome.notSent(Outcome.Reason.OVERLOADED, "The deadline passed before the token's issuer had answered.");

    private final Clients clients;

    Authentication(Clients clients) {
        this.clients = clients;
    }

    Future<Client> identify(PublishRequest request) {
        try {
            CompletableFuture<Client> client = clients.identify(credentialsOf(request.http()));
            if (client.isDone() && !client.isCompletedExceptionally()) {
                return Future.succeededFuture(client.join());
            }
            request.body().keepUntilRead();
            return request.waiting().on(client, LATE);
        } catch (RuntimeException e) {
            return Future.failedFuture(e);
        }
    }

    @Nullable
    String claimedClient(PublishRequest request) {
        return clients.claimedBy(credentialsOf(request.http()));
    }

    private Credentials credentialsOf(HttpServerRequest http) {
        return new Credentials(
                http.getHeader(HttpHeaders.AUTHORIZATION),
                certificateSubject(http),
                http.headers().contains(HttpHeaders.ORIGIN));
    }

    private @Nullable X500Principal certificateSubject(HttpServerRequest http) {
        if (!clients.knowsCertificates() || http.sslSession() == null) {
            return null;
        }
        try {
            return (X500Principal) http.sslSession().getPeerPrincipal();
        } catch (SSLPeerUnverifiedException noCertificate) {
            return null;
        }
    }
}

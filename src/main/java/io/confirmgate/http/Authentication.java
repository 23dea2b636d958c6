package io.confirmgate.http;

import io.confirmgate.access.Client;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** The first step of a request: finds out who sent it. */
interface Authentication {
    /** Fails with a {@link Refusal}. */
    Future<Client> identify(PublishRequest request);

    /** Who the request says it is from, unverified. */
    @Nullable
    Client claimedClient(PublishRequest request);
}

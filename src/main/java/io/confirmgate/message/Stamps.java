package io.confirmgate.message;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The two headers that the gateway sets on every message. They are no part of the caller's message, nor of its limits.
 *
 * @param dedupId what consumers deduplicate by
 * @param client null for the anonymous caller
 */
public record Stamps(String dedupId, @Nullable String client) {
    public static final String DEDUP_ID = "x-confirmgate-dedup-id";
    public static final String CLIENT = "x-confirmgate-client";

    /** Consumers store the dedup id, so how it is made must never change. */
    public static Stamps of(@Nullable String client, Envelope message) {
        Digest dedupId = Digest.begin()
                .add(client)
                .add(message.destination().exchange())
                .add(message.destination().routingKey())
                .add(message.source())
                .add(message.id())
                .finish();
        return new Stamps(dedupId.hex(), client);
    }

    void addTo(Map<String, @Nullable Object> headers) {
        headers.put(DEDUP_ID, dedupId);
        if (client != null) {
            headers.put(CLIENT, client);
        }
    }
}

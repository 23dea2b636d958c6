package io.confirmgate.http.decode;

import io.confirmgate.message.Digest;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.MessageIds;
import io.confirmgate.message.Refusal;
import org.jspecify.annotations.Nullable;

/** Gives the items of a batch that have no id one that is the same whenever the request is repeated. */
record BatchIds(@Nullable Digest seed) {

    /** Without an Idempotency-Key, it gives none. */
    static BatchIds of(RequestHead head, Body body) {
        String key = head.idempotencyKey();
        if ("".equals(key)) {
            throw Refusal.invalid("Idempotency-Key must not be empty.");
        }
        return new BatchIds(
                key == null ? null : Digest.begin().add(key).add(body.bytes()).finish());
    }

    void complete(MessageBuilder item, int index) {
        if (seed != null && !item.hasId()) {
            item.id(MessageIds.derive(seed, index));
        }
    }
}

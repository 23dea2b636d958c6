package io.confirmgate.http.decode;

import io.confirmgate.message.Refusal;

/** A limit, and the setting behind it. */
public record SizeLimit(long bytes, String setting) {
    public void require(long size) {
        if (size > bytes) {
            throw exceeded();
        }
    }

    Refusal exceeded() {
        return Refusal.tooLarge(
                "The request is over the limit of " + bytes + " bytes (confirmgate." + setting + "). Send less.");
    }
}

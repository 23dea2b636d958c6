package io.confirmgate.message;

import org.jspecify.annotations.Nullable;

/** Hears each outcome that a caller is told. A request may be refused before its client or its message is known. */
public interface ReplyListener {
    void replied(@Nullable String client, @Nullable Envelope message, Outcome outcome);
}

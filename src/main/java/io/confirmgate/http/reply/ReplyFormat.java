package io.confirmgate.http.reply;

import io.confirmgate.message.Envelope;
import io.confirmgate.message.Outcome;
import org.jspecify.annotations.Nullable;

/** How an endpoint words the outcome of one message, or of a request that was refused whole. */
public interface ReplyFormat {
    Reply of(@Nullable Envelope message, Outcome outcome);
}

package io.confirmgate.http.reply;

import io.confirmgate.message.Outcome;
import io.netty.util.AsciiString;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A complete response. Only one that is about no message has no outcome. */
public record Reply(
        int status,
        @Nullable Outcome outcome,
        @Nullable String messageId,
        @Nullable CharSequence contentType,
        Buffer body) {
    /** That of every failure. */
    public static final String MEDIA_TYPE = "application/problem+json";

    static final CharSequence JSON = AsciiString.cached("application/json");
    static final CharSequence PROBLEM = AsciiString.cached(MEDIA_TYPE);

    private static final CharSequence OUTCOME = AsciiString.cached("Confirmgate-Outcome");
    private static final CharSequence MESSAGE_ID = AsciiString.cached("Message-Id");

    public static Reply emptyOk() {
        return new Reply(200, null, null, null, Buffer.buffer(0));
    }

    public Reply withoutBody() {
        return new Reply(status, outcome, messageId, null, Buffer.buffer(0));
    }

    void forEachHeader(BiConsumer<CharSequence, CharSequence> header) {
        if (contentType != null) {
            header.accept(HttpHeaders.CONTENT_TYPE, contentType);
        }
        if (outcome == null) {
            return;
        }
        header.accept(OUTCOME, outcome.kind().label());
        if (messageId != null && fitsInHeader(messageId)) {
            header.accept(MESSAGE_ID, messageId);
        }
        if (outcome.kind().retryable()) {
            header.accept("Retry-After", Long.toString(outcome.retryAfterSeconds()));
        } else if (status == 401) {
            // Offering Basic would make browsers ask for a key, and then send it for any page.
            header.accept("WWW-Authenticate", "Bearer");
        } else if (status == 405) {
            header.accept("Allow", "POST");
        }
    }

    // Clients read anything else back as different text.
    private static boolean fitsInHeader(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return !text.startsWith(" ") && !text.endsWith(" ");
    }
}

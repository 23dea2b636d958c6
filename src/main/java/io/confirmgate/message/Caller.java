package io.confirmgate.message;

import org.jspecify.annotations.Nullable;

/**
 * Where a request came from.
 *
 * @param sender null if the request was refused before it had proved who it was from
 * @param claim set only then
 * @param traceId of the request's trace context, if it has one
 */
public record Caller(
        @Nullable Sender sender,
        @Nullable Claim claim,
        String address,
        @Nullable String traceId) {
    /** What an unidentified request shows. {@code client} is the name that it gave, if some client has that name. */
    public record Claim(@Nullable String client, String path) {}

    public static @Nullable String traceIdIn(@Nullable Object traceparent) {
        return traceparent instanceof String text
                        && text.length() >= 55
                        && text.charAt(2) == '-'
                        && text.charAt(35) == '-'
                ? text.substring(3, 35)
                : null;
    }
}

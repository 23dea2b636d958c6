package io.confirmgate.message;

import org.jspecify.annotations.Nullable;

/** A message's AMQP properties, apart from its id and headers. */
public record Properties(
        @Nullable String contentType,
        @Nullable String contentEncoding,
        @Nullable String type,
        @Nullable String correlationId,
        @Nullable String replyTo,
        @Nullable String appId,
        @Nullable Long priority,
        @Nullable Long ttlMs,
        @Nullable Long timestampSeconds,
        boolean persistent) {

    public Properties {
        Text.requireShort("contentType (Content-Type)", contentType);
        Text.requireShort("contentEncoding (Content-Encoding)", contentEncoding);
        Text.requireShort("type", type);
        Text.requireShort("replyTo", replyTo);
        Text.requireShort("appId", appId);
        Text.refuseDirectReply("replyTo", replyTo);
        MessageIds.requireUsable("correlationId", correlationId);
        if ("amqp-1.0".equals(type)) {
            throw Refusal.invalid("type must not be amqp-1.0: RabbitMQ would read the body as AMQP 1.0 sections.");
        }
        Range.PRIORITY.require(priority);
        Range.TTL.require(ttlMs);
        Range.TIMESTAMP.require(timestampSeconds);
    }

    int textLength() {
        return length(contentType)
                + length(contentEncoding)
                + length(type)
                + length(correlationId)
                + length(replyTo)
                + length(appId);
    }

    private static int length(@Nullable String text) {
        return text == null ? 0 : text.length();
    }

    Properties persistentWith(@Nullable Long otherTtlMs) {
        return new Properties(
                contentType,
                contentEncoding,
                type,
                correlationId,
                replyTo,
                appId,
                priority,
                otherTtlMs,
                timestampSeconds,
                true);
    }
}

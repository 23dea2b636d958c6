package io.confirmgate.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Properties;
import java.time.Instant;
import java.util.Date;
import org.jspecify.annotations.Nullable;

/** Translates between the gateway's terms and the protocol's. */
final class Amqp {
    private static final int BASIC_CLASS = 60;
    private static final int PUBLISH_METHOD = 40;

    private Amqp() {}

    static AMQP.BasicProperties propertiesOf(Message message) {
        Properties properties = message.properties();
        Long priority = properties.priority();
        Long ttlMs = properties.ttlMs();
        Long timestamp = properties.timestampSeconds();
        return new AMQP.BasicProperties.Builder()
                .messageId(message.id())
                .contentType(properties.contentType())
                .contentEncoding(properties.contentEncoding())
                .type(properties.type())
                .correlationId(properties.correlationId())
                .replyTo(properties.replyTo())
                .appId(properties.appId())
                .deliveryMode(properties.persistent() ? 2 : 1)
                .priority(priority == null ? null : priority.intValue())
                .expiration(ttlMs == null ? null : ttlMs.toString())
                .timestamp(timestamp == null ? null : Date.from(Instant.ofEpochSecond(timestamp)))
                .headers(message.headers().isEmpty() ? null : message.headers().values())
                .build();
    }

    /** The outcome of the publish that closed a channel, if the broker is known to refuse it before any routing. */
    static @Nullable Outcome refusalIn(ShutdownSignalException signal) {
        if (!(signal.getReason() instanceof AMQP.Channel.Close close)
                || close.getClassId() != BASIC_CLASS
                || close.getMethodId() != PUBLISH_METHOD) {
            return null;
        }
        String reply = close.getReplyText();
        return switch (close.getReplyCode()) {
            case AMQP.NOT_FOUND ->
                Outcome.of(
                        Kind.EXCHANGE_NOT_FOUND,
                        "The broker has no such exchange: " + reply + ". Correct the name or declare it.");
            case AMQP.ACCESS_REFUSED ->
                Outcome.of(
                        Kind.FORBIDDEN,
                        "The broker refuses this publish: " + reply + ". Check the gateway user's permissions.");
            // This code has several causes, and only the text tells them apart.
            case AMQP.PRECONDITION_FAILED ->
                reply.startsWith("PRECONDITION_FAILED - message size")
                        ? Outcome.of(
                                Kind.TOO_LARGE,
                                "The body is over the broker's max_message_size: " + reply + ". Send less.")
                        : null;
            default -> null;
        };
    }

    static String causeOf(ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            return close.getReplyText();
        }
        if (signal.getReason() instanceof AMQP.Connection.Close close) {
            return close.getReplyText();
        }
        return Wire.describe(signal.getCause() == null ? signal : signal.getCause());
    }
}

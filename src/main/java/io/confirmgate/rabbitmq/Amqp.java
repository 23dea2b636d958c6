package io.confirmgate.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Properties;
import io.confirmgate.rabbitmq.BrokerRefusal.Scope;
import java.time.Instant;
import java.util.Date;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Translates between the gateway's terms and the protocol's. */
final class Amqp {
    private static final int BASIC_CLASS = 60;
    private static final int PUBLISH_METHOD = 40;

    // One code has several causes, and only the text tells them apart.
    private static final Pattern BACKEND_FAILED = Pattern.compile("refused for user '.*', backend ", Pattern.DOTALL);
    private static final Pattern KEY_REFUSED = Pattern.compile("^ACCESS_REFUSED - (\\w+ )?access to topic '");
    private static final Pattern CHANNEL_REFUSED = Pattern.compile(
            "^NOT_ALLOWED - number of channels opened(?:.* limit of \\((\\d{1,9})\\))?", Pattern.DOTALL);
    private static final String TOO_LARGE = "PRECONDITION_FAILED - message size";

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
                .headers(message.stampedHeaders())
                .build();
    }

    /** Null unless a publish closed the channel, and the broker is known to refuse such a one before any routing. */
    static @Nullable BrokerRefusal refusalIn(ShutdownSignalException signal) {
        if (!(signal.getReason() instanceof AMQP.Channel.Close close)
                || close.getClassId() != BASIC_CLASS
                || close.getMethodId() != PUBLISH_METHOD) {
            return null;
        }
        String reply = close.getReplyText();
        return switch (close.getReplyCode()) {
            case AMQP.NOT_FOUND ->
                new BrokerRefusal(
                        Scope.EXCHANGE,
                        Outcome.of(
                                Kind.EXCHANGE_NOT_FOUND,
                                "The broker has no such exchange: " + reply + ". Correct the name or declare it."),
                        reply);
            case AMQP.ACCESS_REFUSED -> accessRefusal(reply);
            case AMQP.PRECONDITION_FAILED ->
                reply.startsWith(TOO_LARGE)
                        ? new BrokerRefusal(
                                Scope.SIZE,
                                Outcome.of(
                                        Kind.TOO_LARGE,
                                        "The body is over the broker's max_message_size: " + reply + ". Send less."),
                                reply)
                        : null;
            default -> null;
        };
    }

    private static BrokerRefusal accessRefusal(String reply) {
        if (BACKEND_FAILED.matcher(reply).find()) {
            return new BrokerRefusal(
                    Scope.EXCHANGE,
                    Outcome.notSent(
                            Outcome.Reason.BROKER_UNAVAILABLE,
                            "The broker could not check the gateway's permissions: " + reply + "."),
                    reply);
        }
        return new BrokerRefusal(
                KEY_REFUSED.matcher(reply).find() ? Scope.ROUTING_KEY : Scope.EXCHANGE,
                Outcome.of(
                        Kind.FORBIDDEN,
                        "The broker refuses this publish: " + reply + ". Check the gateway user's permissions."),
                reply);
    }

    /** If the broker closed the connection because it allows no more channels: its limit, as far as the text gives one. */
    static OptionalInt channelLimitIn(@Nullable ShutdownSignalException signal) {
        Matcher refusal = CHANNEL_REFUSED.matcher(signal == null ? "" : causeOf(signal));
        if (!refusal.find()) {
            return OptionalInt.empty();
        }
        return OptionalInt.of(refusal.group(1) == null ? Integer.MAX_VALUE : Integer.parseInt(refusal.group(1)));
    }

    static String causeOf(ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            return close.getReplyText();
        }
        if (signal.getReason() instanceof AMQP.Connection.Close close) {
            return close.getReplyText();
        }
        return signal.getCause() == null ? String.valueOf(signal.getMessage()) : describe(signal.getCause());
    }

    /** The client wraps the broker's reply in exceptions that have no message. */
    static String describe(Throwable failure) {
        if (failure instanceof ShutdownSignalException signal) {
            return causeOf(signal);
        }
        Throwable cause = failure.getCause();
        if (failure.getMessage() == null && cause != null) {
            return describe(cause);
        }
        return failure.getClass().getSimpleName() + (failure.getMessage() == null ? "" : ": " + failure.getMessage());
    }
}

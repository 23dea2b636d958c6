package io.confirmgate.rabbitmq;

import com.rabbitmq.client.AMQP;
import java.util.regex.Pattern;

/** The broker's no to a {@link Declaration}. */
public record Declined(int code, String text) {
    private static final Pattern INVALID = Pattern.compile(
            "(?i)PRECONDITION_FAILED - (invalid (?!exchange type)|the binding key)|INTERNAL_ERROR - Feature \\S+ is deprecated");

    public boolean notFound() {
        return code == AMQP.NOT_FOUND;
    }

    public boolean forbidden() {
        return code == AMQP.ACCESS_REFUSED;
    }

    /** Whether the item itself is at fault, so that no permission, plugin or higher limit would let it be created. */
    public boolean invalid() {
        return INVALID.matcher(text).lookingAt();
    }
}

package io.confirmgate.telemetry;

import io.confirmgate.message.Caller;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Outcome;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A line of name="value" fields. A caller's text cannot end its quotes, start a line or steer a terminal. */
final class LogLine {
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\"\\\\]");

    private final StringBuilder line = new StringBuilder(256);

    /** Starts with the outcome, and what is known of its caller and its message. */
    LogLine(Caller caller, @Nullable Envelope message, Outcome outcome) {
        line.append(outcome.kind().label());
        add("reason", outcome.reason() == null ? null : outcome.reason().label());
        if (caller.sender() != null) {
            add("client", caller.sender().client())
                    .add("broker", caller.sender().broker());
        }
        if (message != null) {
            add("messageId", message.id());
            add("exchange", message.destination().exchangeLabel());
            add("routingKey", message.destination().routingKey());
        }
        if (caller.claim() != null) {
            add("claimedClient", caller.claim().client())
                    .add("path", caller.claim().path());
        }
        add("address", caller.address());
    }

    /** Adds nothing for null. */
    LogLine add(String name, @Nullable String value) {
        if (value != null) {
            line.append(' ').append(name).append("=\"").append(escaped(value)).append('"');
        }
        return this;
    }

    LogLine addBare(String name, Object value) {
        line.append(' ').append(name).append('=').append(value);
        return this;
    }

    @Override
    public String toString() {
        return line.toString();
    }

    private static String escaped(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                return UNPRINTABLE
                        .matcher(text)
                        .replaceAll(found ->
                                String.format("\\\\u%04x", found.group().codePointAt(0)));
            }
        }
        return text;
    }
}

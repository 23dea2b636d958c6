package io.confirmgate.access;

import io.confirmgate.message.Destination;
import io.confirmgate.message.Text;
import io.confirmgate.message.TopicPattern;
import java.util.function.Predicate;

/** Leave to publish to one queue, or to one exchange with the routing keys that match a pattern. */
public record Grant(String exchange, Predicate<String> routingKeys) {
    /** Names may hold the colons and commas that separate grants and their parts, so they are percent-encoded. */
    public static Grant parse(String text) {
        String[] parts = text.split(":", 2);
        if (parts.length == 2 && parts[0].equals("queue") && !parts[1].isEmpty()) {
            return new Grant("", Text.percentDecoded(parts[1])::equals);
        }
        parts = text.split(":", 3);
        if (parts.length != 3 || !parts[0].equals("exchange") || parts[1].isEmpty()) {
            throw new IllegalArgumentException("expected exchange:NAME:PATTERN or queue:NAME, not '" + text + "'");
        }
        String exchange = Text.percentDecoded(parts[1]);
        if (exchange.equals(Destination.DEFAULT_EXCHANGE_ALIAS)) {
            throw new IllegalArgumentException("the default exchange is granted one queue at a time, as queue:NAME");
        }
        return new Grant(exchange, new TopicPattern(Text.percentDecoded(parts[2]))::matches);
    }

    public boolean covers(Destination destination) {
        return exchange.equals(destination.exchange()) && routingKeys.test(destination.routingKey());
    }
}

package io.confirmgate.telemetry;

import io.confirmgate.message.Destination;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.ReplyListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Counts what callers are told. An exchange becomes a label only once the settings or the broker vouch for its name. */
public final class ReplyCounters implements ReplyListener {
    private static final int MAX_EXCHANGES = 500;
    private static final String OTHER_EXCHANGE = "_other";
    private static final String NO_CLIENT = "_none";

    private record Labels(Outcome.Kind kind, Outcome.@Nullable Reason reason, String exchange, String client) {}

    private final MeterRegistry registry;
    private final Counter duplicates;
    private final Set<String> exchanges = ConcurrentHashMap.newKeySet();
    private final Map<Labels, Counter> counters = new ConcurrentHashMap<>();

    public ReplyCounters(MeterRegistry registry, Collection<String> configuredExchanges) {
        this.registry = registry;
        this.duplicates = Counter.builder("confirmgate.duplicates")
                .description("Repeats that were answered 202 without being published again")
                .register(registry);
        exchanges.add(Destination.DEFAULT_EXCHANGE_ALIAS);
        exchanges.addAll(configuredExchanges);
    }

    @Override
    public void replied(@Nullable String client, @Nullable Envelope message, Outcome outcome) {
        Labels labels = new Labels(
                outcome.kind(), outcome.reason(), exchangeLabel(message, outcome), client == null ? NO_CLIENT : client);
        Counter counter = counters.get(labels);
        (counter != null ? counter : counters.computeIfAbsent(labels, this::register)).increment();
        if (outcome.duplicate()) {
            duplicates.increment();
        }
    }

    private String exchangeLabel(@Nullable Envelope message, Outcome outcome) {
        if (message == null) {
            return OTHER_EXCHANGE;
        }
        String exchange = message.destination().exchangeLabel();
        if (exchanges.contains(exchange)) {
            return exchange;
        }
        if (outcome.passedTheExchange() && exchanges.size() < MAX_EXCHANGES) {
            exchanges.add(exchange);
            return exchange;
        }
        return OTHER_EXCHANGE;
    }

    private Counter register(Labels labels) {
        return Counter.builder("confirmgate.messages")
                .description("Answers given, one for each message")
                .tag("outcome", labels.kind.label())
                .tag("reason", labels.reason == null ? "none" : labels.reason.label())
                .tag("exchange", labels.exchange)
                .tag("client", labels.client)
                .register(registry);
    }
}

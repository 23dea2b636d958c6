package io.confirmgate.telemetry;

import io.confirmgate.message.Destination;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.OutcomeEvent;
import io.confirmgate.message.Sender;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts what callers are told, and the verdicts that come too late for that. An exchange becomes a label only once the settings or the broker vouch for its name. */
public final class ReplyCounters implements Consumer<OutcomeEvent> {
    private static final int MAX_EXCHANGES = 500;
    private static final String OTHER_EXCHANGE = "_other";
    private static final String UNIDENTIFIED = "_none";

    private record Labels(
            Outcome.Kind kind,
            Outcome.@Nullable Reason reason,
            String exchange,
            @Nullable Sender sender) {}

    private final MeterRegistry registry;
    private final Counter duplicates;
    private final Set<String> exchanges = ConcurrentHashMap.newKeySet();
    private final Map<Labels, Counter> counters = new ConcurrentHashMap<>();

    public ReplyCounters(MeterRegistry registry) {
        this.registry = registry;
        this.duplicates = Counter.builder("confirmgate.duplicates")
                .description("Repeats that were answered 202 without being published again")
                .register(registry);
        exchanges.add(Destination.DEFAULT_EXCHANGE_ALIAS);
    }

    /** Takes the names in the settings. */
    public void expect(Set<String> brokers, Set<String> configuredExchanges, Set<String> schemas) {
        schemas.forEach(this::schemaRefusals);
        exchanges.addAll(configuredExchanges);
        brokers.forEach(broker -> lateVerdicts(broker, Outcome.Kind.CONFIRMED));
    }

    @Override
    public void accept(OutcomeEvent event) {
        Outcome outcome = event.outcome();
        Sender sender = event.caller().sender();
        if (event.late()) {
            lateVerdicts(Objects.requireNonNull(sender).broker(), outcome.kind())
                    .increment();
            return;
        }
        Labels labels = new Labels(outcome.kind(), outcome.reason(), exchangeLabel(event.envelope(), outcome), sender);
        Counter counter = counters.get(labels);
        (counter != null ? counter : counters.computeIfAbsent(labels, this::register)).increment();
        if (outcome.duplicate()) {
            duplicates.increment();
        }
        if (outcome.badInput() != null && outcome.badInput().schema() != null) {
            schemaRefusals(outcome.badInput().schema()).increment();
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
                .tag("client", labels.sender == null ? UNIDENTIFIED : labels.sender.client())
                .tag("broker", labels.sender == null ? UNIDENTIFIED : labels.sender.broker())
                .register(registry);
    }

    private Counter schemaRefusals(String schema) {
        return Counter.builder("confirmgate.schema.refusals")
                .description("Requests that were refused because a body did not satisfy this schema")
                .tag("schema", schema)
                .register(registry);
    }

    private Counter lateVerdicts(String broker, Outcome.Kind kind) {
        return Counter.builder("confirmgate.late.verdicts")
                .description("Verdicts that came after their caller was answered")
                .tag("outcome", kind.label())
                .tag("broker", broker)
                .register(registry);
    }
}

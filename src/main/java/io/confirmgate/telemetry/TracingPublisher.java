package io.confirmgate.telemetry;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Publisher;
import io.confirmgate.rabbitmq.BrokerAddress;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives each message a producer span, from admission to its outcome, and sends the span's context along with it. */
public final class TracingPublisher implements Publisher {
    private static final TextMapGetter<Map<String, ?>> FROM_HEADERS = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Map<String, ?> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, ?> headers, String name) {
            return headers != null && headers.get(name) instanceof String value ? value : null;
        }
    };

    private final Publisher inner;
    private final Tracer tracer;

    private final Supplier<@Nullable BrokerAddress> node;

    public TracingPublisher(Publisher inner, OpenTelemetry telemetry, Supplier<@Nullable BrokerAddress> node) {
        this.node = node;
        this.inner = inner;
        this.tracer = telemetry.getTracer("io.confirmgate");
    }

    @Override
    public void publish(List<Attempt> attempts) {
        attempts.forEach(attempt -> attempt.intercept(caller -> new Ending(start(attempt), caller)));
        inner.publish(attempts);
    }

    private Span start(Attempt attempt) {
        Message message = attempt.message();
        W3CTraceContextPropagator w3c = W3CTraceContextPropagator.getInstance();
        Span span = tracer.spanBuilder("publish")
                .setParent(w3c.extract(Context.root(), message.headers().values(), FROM_HEADERS))
                .setSpanKind(SpanKind.PRODUCER)
                .setAttribute("messaging.system", "rabbitmq")
                .setAttribute("messaging.operation.name", "publish")
                .setAttribute("messaging.operation.type", "send")
                .setAttribute("messaging.destination.name", nameOf(message.destination()))
                .setAttribute(
                        "messaging.rabbitmq.destination.routing_key",
                        message.destination().routingKey())
                .setAttribute("messaging.message.id", message.id())
                .setAttribute("messaging.message.body.size", message.body().length)
                .setAttribute("confirmgate.client", attempt.sender().client())
                .startSpan();
        BrokerAddress server = node.get();
        if (server != null) {
            span.setAttribute("server.address", server.host()).setAttribute("server.port", server.port());
        }
        Map<String, String> context = new HashMap<>();
        w3c.inject(Context.root().with(span), context, (unused, name, value) -> context.put(name, value));
        attempt.replaceHeaders(message.headers().with(context));
        return span;
    }

    // By OpenTelemetry's conventions for RabbitMQ.
    private static String nameOf(Destination destination) {
        if (destination.routingKey().isEmpty()) {
            return destination.exchangeLabel();
        }
        return (destination.isQueue() ? "" : destination.exchange() + ":") + destination.routingKey();
    }

    private record Ending(Span span, Attempt.Listener caller) implements Attempt.Listener {
        @Override
        public void settled(Outcome outcome) {
            span.setAttribute("confirmgate.outcome", outcome.kind().label());
            if (!outcome.is(Outcome.Kind.CONFIRMED)) {
                span.setAttribute("error.type", outcome.kind().label()).setStatus(StatusCode.ERROR, outcome.detail());
            }
            span.end();
            caller.settled(outcome);
        }

        @Override
        public void overdue(Outcome provisional) {
            span.addEvent("deadline");
            caller.overdue(provisional);
        }
    }
}

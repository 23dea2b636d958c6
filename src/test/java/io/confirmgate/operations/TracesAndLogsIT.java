package io.confirmgate.operations;

import static io.confirmgate.testing.Tools.eventually;
import static io.confirmgate.testing.Tools.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.FaultProxy;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Span.SpanKind;
import io.opentelemetry.proto.trace.v1.Status.StatusCode;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class TracesAndLogsIT {
    private static final String CALLER_SPAN = "00f067aa0ba902b7";
    private static final Broker broker = Broker.shared();
    private static final FaultProxy proxy = FaultProxy.to(broker);
    private static final OtlpReceiver collector = new OtlpReceiver();
    private static final Gateway gateway = Gateway.on(proxy)
            .env("QUARKUS_OTEL_EXPORTER_OTLP_ENDPOINT", collector.endpoint())
            .env("QUARKUS_OTEL_BSP_SCHEDULE_DELAY", "100ms")
            .env("QUARKUS_LOG_CONSOLE_JSON_ENABLED", "true");

    private final Route route = broker.route("classic", "order.#");
    private final String path = route.path("routingKey=order.created");
    private final String traceId = UUID.randomUUID().toString().replace("-", "");
    private final String traceparent = "00-" + traceId + "-" + CALLER_SPAN + "-01";

    @BeforeAll
    static void start() {
        gateway.start();
    }

    @AfterAll
    static void stop() {
        gateway.close();
        collector.close();
        proxy.close();
    }

    @Test
    void theProducerSpanJoinsTheCallersTraceAndTravelsInTheMessage() {
        HttpReply reply = gateway.post(path, "hi", "traceparent", traceparent, "tracestate", "shop=1");

        Span span = producerSpanOf(reply);
        assertThat(hex(span.getTraceId())).isEqualTo(traceId);
        assertThat(span.getStatus().getCode()).isNotEqualTo(StatusCode.STATUS_CODE_ERROR);
        assertThat(attributes(span))
                .containsEntry("messaging.system", "rabbitmq")
                .containsEntry("messaging.destination.name", route.exchange() + ":order.created")
                .containsEntry("server.address", Tools.LOOPBACK)
                .containsValue("confirmed");
        assertThat(queuedHeaders()).containsExactly(Map.of("traceparent", contextOf(span), "tracestate", "shop=1"));
    }

    @Test
    void aMessageWithNoTraceStartsOne() {
        Span span = producerSpanOf(gateway.post(path, "hi"));

        assertThat(queuedHeaders()).containsExactly(Map.of("traceparent", contextOf(span)));
    }

    @Test
    void theSpanLastsUntilTheConfirm() {
        gateway.post(path, "opens the channel");
        CompletableFuture<HttpReply> reply;
        Instant released;
        try (Fault ignored = proxy.holdReplies()) {
            reply = gateway.postAsync(path, "hi");
            Tools.eventually().until(() -> broker.depth(route.queue()) == 2);
            released = Instant.now();
        }

        Instant end = Instant.EPOCH.plusNanos(producerSpanOf(reply.join()).getEndTimeUnixNano());
        assertThat(end).isAfter(released.minusMillis(1));
    }

    @Test
    void aRetryUnderANewSpanIsStillTheSameMessage() {
        assertThat(gateway.post(path, "hi", "Idempotency-Key", traceId).summary())
                .isEqualTo("202 confirmed");
        assertThat(gateway.post(path, "hi", "Idempotency-Key", traceId).summary())
                .isEqualTo("202 duplicate");

        assertThat(broker.drainIds(route.queue())).containsExactly(traceId);
    }

    @Test
    void aFailureIsAnErrorSpanAndAJsonLogLineWithItsIdAndNoBody() {
        HttpReply reply = gateway.post(route.path("routingKey=nowhere"), "card 4242");

        Span span = producerSpanOf(reply);
        assertThat(span.getStatus().getCode()).isEqualTo(StatusCode.STATUS_CODE_ERROR);
        assertThat(attributes(span)).containsValue("unroutable");
        eventually().until(() -> gateway.log().contains(reply.field("messageId")));
        assertThat(gateway.log()).doesNotContain("card 4242");
        assertThat(gateway.log().lines())
                .allSatisfy(line -> assertThat(unchecked(() -> new ObjectMapper().readTree(line))
                                .fieldNames())
                        .toIterable()
                        .contains("timestamp", "level", "message"));
    }

    @Test
    void theSamplingRatioIsSetAtRunTime() {
        try (Gateway sparing = Gateway.on(broker)) {
            sparing.env("QUARKUS_OTEL_EXPORTER_OTLP_ENDPOINT", collector.endpoint())
                    .env("QUARKUS_OTEL_TRACES_SAMPLER_ARG", "0")
                    .start();
            sparing.post(path, "left to the ratio");
            sparing.post(path, "sampled by its caller", "traceparent", traceparent);
        }

        assertThat(queuedHeaders())
                .map(headers -> headers.get("traceparent").endsWith("-01"))
                .containsExactly(false, true);
    }

    private static Span producerSpanOf(HttpReply reply) {
        String id = reply.field("messageId");
        return eventually()
                .until(
                        () -> collector.spans().stream()
                                .filter(span -> span.getKind() == SpanKind.SPAN_KIND_PRODUCER)
                                .filter(span -> id.equals(attributes(span).get("messaging.message.id")))
                                .toList(),
                        spans -> spans.size() == 1)
                .get(0);
    }

    private static Map<String, String> attributes(Span span) {
        var attributes = new HashMap<String, String>();
        span.getAttributesList()
                .forEach(pair -> attributes.put(pair.getKey(), pair.getValue().getStringValue()));
        return attributes;
    }

    private List<Map<String, String>> queuedHeaders() {
        return broker.drain(route.queue()).stream()
                .<Map<String, String>>map(delivery -> {
                    var headers = new HashMap<String, String>();
                    delivery.getProperties().getHeaders().forEach((name, value) -> headers.put(name, value.toString()));
                    headers.remove(Stamps.DEDUP_ID);
                    return headers;
                })
                .toList();
    }

    private static String contextOf(Span span) {
        return "00-" + hex(span.getTraceId()) + "-" + hex(span.getSpanId()) + "-01";
    }

    private static String hex(ByteString bytes) {
        return HexFormat.of().formatHex(bytes.toByteArray());
    }
}

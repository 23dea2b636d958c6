package io.confirmgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The steps that most tests of publishing share. */
public final class Requests {
    public static final String CONFIRMED = "202 confirmed";
    public static final String DUPLICATE = "202 duplicate";
    public static final String CONFLICT = "409 conflict";
    public static final String UNKNOWN = "504 unknown";
    public static final String UNAVAILABLE = "503 not-sent broker-unavailable";
    public static final String OVERLOADED = "503 not-sent overloaded";

    private Requests() {}

    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public static List<CompletableFuture<HttpReply>> atOnce(
            int count, IntFunction<CompletableFuture<HttpReply>> request) {
        return IntStream.range(0, count).mapToObj(request).toList();
    }

    public static List<HttpReply> replies(List<CompletableFuture<HttpReply>> requests) {
        return requests.stream().map(CompletableFuture::join).toList();
    }

    public static List<String> idsOf(List<HttpReply> replies, int status) {
        return replies.stream()
                .filter(reply -> reply.status() == status)
                .map(reply -> reply.field("messageId"))
                .toList();
    }

    /** Waits until 202s come for a route, and leaves its queue empty. An exchange's first message travels alone. */
    public static Route warm(Gateway gateway, Broker broker, Route route) {
        awaitConfirmed(gateway, route);
        // A probe that got a 504 may still be on its way.
        awaitNothingPending(gateway);
        broker.drain(route.queue());
        return route;
    }

    public static void awaitConfirmed(Gateway gateway, Route route) {
        Tools.eventually()
                .untilAsserted(
                        () -> assertThat(gateway.post(route.path(), "probe").summary())
                                .isEqualTo(CONFIRMED));
    }

    public static void awaitNothingPending(Gateway gateway) {
        gateway.awaitMetric("confirmgate_pending_messages", 0);
        gateway.awaitMetric("confirmgate_pending_bytes", 0);
    }

    /** Holds a failure to everything that the contract promises of every failure. */
    public static void assertProblem(HttpReply reply, String verdict) {
        assertThat(reply.summary()).as(reply.body()).isEqualTo(verdict);
        boolean retryable = reply.status() >= 502;
        assertThat(reply.header("Content-Type")).startsWith("application/problem+json");
        assertThat(reply.header("Confirmgate-Outcome")).isEqualTo(reply.field("outcome"));
        assertThat(reply.header("Retry-After")).matches(retryable ? "\\d+" : "");
        assertThat(reply.field("type")).isEqualTo("urn:confirmgate:outcome:" + reply.field("outcome"));
        assertThat(reply.field("title")).isNotBlank();
        assertThat(reply.field("detail")).isNotBlank();
        assertThat(reply.json().path("status").intValue()).isEqualTo(reply.status());
        assertThat(reply.field("retryable")).isEqualTo(String.valueOf(retryable));
    }
}

package io.confirmgate.webhooks;

import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static io.confirmgate.testing.Tools.eventually;
import static io.confirmgate.webhooks.Hmac.github;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Stamps;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A gateway that has webhooks and no clients. */
class WebhooksIT {
    private static final Broker BROKER = Broker.shared();
    private static final Route ROUTE = BROKER.route();
    private static final String SECRET = "It's a $${secret}";
    private static final String GITHUB = "/v1/webhooks/github";

    private static Gateway gateway;

    @BeforeAll
    static void start() {
        gateway = Gateway.on(BROKER).set("confirmgate.audit.enabled", true).set("confirmgate.compat.enabled", true);
        webhook("github", "scheme=github", "forward-headers=X-GitHub-Hook-ID, x-github-event");
        webhook("stripe", "scheme=stripe");
        webhook(
                "plain",
                "scheme=hmac-sha256",
                "signature-header=X-Signature",
                "signature-prefix=sha256=",
                "routing-key=fixed");
        webhook(
                "my-shop",
                "scheme=hmac-sha256",
                "signature-header=X-Shopify-Hmac-Sha256",
                "signature-encoding=base64",
                "id-header=X-Shopify-Webhook-Id",
                "type-header=X-Shopify-Topic",
                "forward-headers=X-Shopify-Shop-Domain");
        gateway.start();
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void aFormEncodedPingArrivesUntouchedWithOnlyTheProvidersHeaders() {
        String body = "payload=%7B%22zen%22%3A+%22%C3%A9%22%7D";
        String[] signed = github(SECRET, "ping-1", "ping", body);

        HttpReply reply = gateway.postAsync(
                        GITHUB + "?routingKey=other&%ff",
                        body,
                        with(
                                signed,
                                "Content-Type",
                                "application/x-www-form-urlencoded",
                                "X-GitHub-Hook-ID",
                                "7",
                                "Authorization",
                                "Bearer wrong",
                                "Cookie",
                                "a=b",
                                "Origin",
                                "null",
                                "Idempotency-Key",
                                "other",
                                "ce-id",
                                "other"))
                .join();

        assertThat(reply.summary()).isEqualTo("202 confirmed");
        var message = BROKER.drain(ROUTE.queue()).get(0);
        assertThat(message.getBody()).asString(UTF_8).isEqualTo(body);
        assertThat(message.getEnvelope().getRoutingKey()).isEqualTo("github.ping");
        assertThat(message.getProperties())
                .extracting("messageId", "type", "contentType", "deliveryMode")
                .containsExactly("ping-1", "ping", "application/x-www-form-urlencoded", 2);
        assertThat(message.getProperties().getHeaders())
                .containsOnlyKeys(
                        "x-hub-signature-256",
                        "x-github-delivery",
                        "x-github-event",
                        "x-github-hook-id",
                        Stamps.CLIENT,
                        Stamps.DEDUP_ID)
                .extractingByKeys("x-hub-signature-256", Stamps.CLIENT)
                .map(String::valueOf)
                .containsExactly(signed[1], "github");
    }

    @Test
    void shopifysHeadersFitTheGeneralScheme() {
        String body = "{\"id\": 820982911946154508}";

        HttpReply reply = gateway.post(
                "/v1/webhooks/my-shop",
                body,
                "X-Shopify-Hmac-Sha256",
                Hmac.base64(SECRET, body),
                "X-Shopify-Webhook-Id",
                "w-1",
                "X-Shopify-Topic",
                "orders/create",
                "X-Shopify-Shop-Domain",
                "shop.example");

        assertThat(reply.field("messageId")).isEqualTo("w-1");
        var message = BROKER.drain(ROUTE.queue()).get(0);
        assertThat(message.getEnvelope().getRoutingKey()).isEqualTo("my-shop.orders/create");
        assertThat(message.getProperties().getHeaders().get("x-shopify-shop-domain"))
                .hasToString("shop.example");
    }

    @Test
    void withNoIdHeaderEqualBodiesAreTwoEventsWhateverTheirSize() {
        for (String body : List.of("", "", "x".repeat(1 << 20))) {
            assertThat(gateway.post("/v1/webhooks/plain", body, "X-Signature", "sha256=" + Hmac.hex(SECRET, body))
                            .summary())
                    .isEqualTo("202 confirmed");
        }
        assertThat(BROKER.drain(ROUTE.queue()))
                .map(message -> message.getEnvelope().getRoutingKey() + message.getBody().length)
                .containsExactly("fixed0", "fixed0", "fixed1048576");
    }

    @Test
    void aRepeatedIdIsADuplicateThoughItsBodyHasChanged() {
        assertThat(Stream.of(2, 1)
                        .map(pending -> toStripe(
                                        "{\"data\": {\"id\": \"inner\"}, \"id\": \"evt_1\", \"pending_webhooks\": "
                                                + pending + "}")
                                .summary()))
                .containsExactly("202 confirmed", "202 duplicate");
        assertThat(BROKER.drain(ROUTE.queue())).singleElement().satisfies(message -> {
            assertThat(message.getProperties().getMessageId()).isEqualTo("evt_1");
            assertThat(message.getEnvelope().getRoutingKey()).isEqualTo("stripe");
        });
    }

    @Test
    void aDeliverysTextStaysUnderItsPrefixAndInsideItsQuotes() {
        toStripe("{\"id\": \"evt_2\", \"type\": \"../github.#\\\" client=\\\"x\\nforged\"}");

        assertThat(BROKER.drain(ROUTE.queue()).get(0).getEnvelope().getRoutingKey())
                .isEqualTo("stripe.../github.#\" client=\"x\nforged");
        eventually()
                .untilAsserted(() -> assertThat(gateway.log())
                        .contains("routingKey=\"stripe.../github.#\\u0022 client=\\u0022x\\u000aforged\""));
        assertThat(gateway.metrics()).doesNotContain("forged");
        assertThat(gateway.log()).doesNotContain(SECRET);
    }

    @Test
    void whatIsNotASignedDeliveryPublishesNothing() {
        String large = "x".repeat(200_000);
        String tooLarge = "x".repeat((1 << 20) + 1);

        assertProblem(gateway.post(GITHUB, "{}"), "401 unauthenticated");
        assertProblem(gateway.post(GITHUB, "{}", github("other", "1", "push", "{}")), "401 unauthenticated");
        assertProblem(gateway.post(GITHUB, large + "x", github(SECRET, "1", "push", large)), "401 unauthenticated");
        assertProblem(gateway.post(GITHUB, tooLarge, github(SECRET, "1", "push", tooLarge)), "413 too-large");
        assertProblem(gateway.post(GITHUB, "{}", github(SECRET, "", "push", "{}")), "400 invalid");
        assertProblem(toStripe("{\"type\": \"a\"}"), "400 invalid");
        assertProblem(gateway.post("/v1/webhooks/other", "{}", github(SECRET, "1", "push", "{}")), "404 invalid");
        assertProblem(gateway.post("/v1/webhooks/../exchanges/" + ROUTE.exchange() + "/messages", "{}"), "404 invalid");
        for (String path :
                List.of(ROUTE.path(), "/v1/batches", "/v1/queues/q/batches", "/api/exchanges/%2F/e/publish")) {
            assertThat(gateway.post(path, "{}").status()).isEqualTo(401);
            assertThat(gateway.post(path, "{}", "Authorization", "Bearer " + SECRET)
                            .status())
                    .isEqualTo(401);
        }
        assertThat(BROKER.drain(ROUTE.queue())).isEmpty();
        gateway.awaitMetric("confirmgate_unverified_bytes", 0);
        awaitNothingPending(gateway);
    }

    private static HttpReply toStripe(String body) {
        return gateway.post("/v1/webhooks/stripe", body, Hmac.stripe(SECRET, body));
    }

    private static String[] with(String[] headers, String... more) {
        return Stream.concat(Stream.of(headers), Stream.of(more)).toArray(String[]::new);
    }

    private static void webhook(String name, String... settings) {
        for (String setting : with(settings, "secret=" + SECRET, "exchange=" + ROUTE.exchange())) {
            String[] nameAndValue = setting.split("=", 2);
            gateway.set("confirmgate.webhooks." + name + "." + nameAndValue[0], nameAndValue[1]);
        }
    }
}

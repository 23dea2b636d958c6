package io.confirmgate.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.security.Format.Target;
import io.confirmgate.testing.ApiKey;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.Route;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ApiKeysIT {
    private static final String AUTHORIZATION = "Authorization";
    private static final Broker broker = Broker.shared();
    private static final Route orders = broker.route();
    private static final Route payroll = broker.route();
    private static final String jobs = broker.queue();
    private static final Target granted = new Target(orders.exchange(), "order.created");

    private static final ApiKey shop = ApiKey.generate("shop");
    private static final ApiKey shopNext = ApiKey.generate("shop");
    private static final ApiKey billing = ApiKey.generate("billing");
    private static final ApiKey idle = ApiKey.generate("idle");
    private static final Gateway gateway = Gateway.on(broker)
            .set("confirmgate.compat.enabled", true)
            .set("confirmgate.auth.anonymous", true) // must have no effect once there are clients
            .set("confirmgate.clients.shop.key-sha256", shop.hash() + "," + shopNext.hash())
            .set("confirmgate.clients.shop.allow", "exchange:" + orders.exchange() + ":order.*,queue:" + jobs)
            .env("CONFIRMGATE_CLIENTS_BILLING_KEY_SHA256", billing.hash())
            .env("CONFIRMGATE_CLIENTS_BILLING_ALLOW", "exchange:" + orders.exchange() + ":#")
            .set("confirmgate.clients.idle.key-sha256", idle.hash());

    @BeforeAll
    static void start() {
        gateway.start();
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    /** Each test drains what it meant to publish, so anything left got past a refusal. */
    @AfterEach
    void nothingElseWasPublished() {
        assertThat(List.of(orders.queue(), payroll.queue(), jobs))
                .allSatisfy(queue -> assertThat(broker.drain(queue)).isEmpty());
    }

    @ParameterizedTest
    @EnumSource
    void aKeyPublishesToItsExchangeAndItsQueue(Format format) {
        assertThat(asShop(format, granted).status()).isEqualTo(format.successStatus());
        assertThat(asShop(format, Target.queue(jobs)).status()).isEqualTo(format.successStatus());

        assertThat(broker.drain(orders.queue())).hasSize(1);
        assertThat(broker.drain(jobs)).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aKeyIsForbiddenEverywhereElse(Format format) {
        var elsewhere = List.of(
                new Target(orders.exchange(), "refund.created"),
                new Target(orders.exchange(), "order.created.eu"),
                new Target(payroll.exchange(), "order.created"),
                new Target("no-such-exchange", "order.created"),
                Target.queue(payroll.queue()),
                Target.queue(orders.queue()));

        assertThat(elsewhere).allSatisfy(target -> assertRefused(asShop(format, target), 403, "forbidden"));
    }

    @ParameterizedTest
    @EnumSource
    void theDefaultExchangeByNameIsNoWayRoundQueueGrants(Format format) {
        assertRefused(asShop(format, new Target("amq.default", payroll.queue())), 403, "forbidden");
    }

    @ParameterizedTest
    @EnumSource
    void aMissingOrWrongKeyIsUnauthenticated(Format format) {
        HttpReply missing = format.send(gateway, granted);

        assertRefused(missing, 401, "unauthenticated");
        assertThat(missing.header("WWW-Authenticate")).isNotEmpty();
        assertRefused(format.send(gateway, granted, AUTHORIZATION, shop.bearer() + "0"), 401, "unauthenticated");
    }

    @Test
    void nothingButTheKeyItselfAuthenticates() {
        var nearMisses = List.of(
                "Bearer",
                "Bearer " + shop.hash(),
                "Bearer " + shop.secret().substring(1),
                shop.secret(),
                "Digest " + shop.secret(),
                "Basic not-base64!",
                basic(shop.secret()),
                basic("shop:"),
                basic("billing:" + shop.secret()));

        assertThat(nearMisses)
                .allSatisfy(value -> assertRefused(
                        Format.PLAIN.send(gateway, granted, AUTHORIZATION, value), 401, "unauthenticated"));
        assertThat(gateway.log()).doesNotContain(shop.secret());
    }

    @Test
    void basicALowerCaseSchemeAndTheNextKeyOfARotationAllWork() {
        var accepted = List.of(basic("shop:" + shop.secret()), "bearer " + shop.secret(), shopNext.bearer());

        assertThat(accepted)
                .map(value -> Format.PLAIN
                        .send(gateway, granted, AUTHORIZATION, value)
                        .summary())
                .containsOnly("202 confirmed");
        assertThat(broker.drain(orders.queue())).hasSize(3);
    }

    @Test
    void aClientWithNoGrantsMayPublishNowhere() {
        assertRefused(Format.PLAIN.send(gateway, granted, AUTHORIZATION, idle.bearer()), 403, "forbidden");

        assertThat(gateway.metric("confirmgate_messages_total", "client=idle", "outcome=forbidden"))
                .isEqualTo(1);
    }

    @Test
    void oneForbiddenItemRefusesTheWholeBatchAndIsNamed() {
        String lines = String.join(
                "\n",
                granted.item(),
                granted.item(),
                Target.queue(payroll.queue()).item());

        HttpReply reply = gateway.post(
                "/v1/batches", lines, AUTHORIZATION, shop.bearer(), "Content-Type", "application/x-ndjson");

        assertRefused(reply, 403, "forbidden");
        assertThat(reply.field("detail")).containsPattern("(?i)(item|index|messages).?2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CC", "BCC"})
    void senderSelectedRoutingCannotReachAnotherQueue(String header) {
        String item = "{\"queue\": \"%s\", \"text\": \"hi\", \"headers\": {\"%s\": [\"%s\"]}}"
                .formatted(jobs, header, payroll.queue());

        HttpReply reply =
                gateway.post("/v1/batches", item, AUTHORIZATION, shop.bearer(), "Content-Type", "application/x-ndjson");

        assertRefused(reply, 400, "invalid");
    }

    @Test
    void oneClientsIdNeverSuppressesAnothersMessage() {
        assertThat(List.of(shop, billing, shopNext))
                .map(key -> Format.PLAIN
                        .send(gateway, granted, AUTHORIZATION, key.bearer(), "Idempotency-Key", "same")
                        .summary())
                .containsExactly("202 confirmed", "202 confirmed", "202 duplicate");
        assertThat(broker.drainIds(orders.queue())).containsExactly("same", "same");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/v1/queues/q/messages",
                "/v1/exchanges/x/messages",
                "/v1/batches",
                "/api/exchanges/%2F/x/publish"
            })
    void aStrangerIsRefusedBeforeSendingAnyOfTheBody(String path) throws IOException {
        for (String framing : List.of(
                "Content-Length: 1000",
                "Content-Length: 1000\r\nExpect: 100-continue",
                "Content-Length: 1000000000",
                "Transfer-Encoding: chunked")) {
            try (var socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port())) {
                socket.setSoTimeout(30_000);
                String head = "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n%s\r\n\r\n";
                socket.getOutputStream().write(head.formatted(path, framing).getBytes(UTF_8));

                var response = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
                assertThat(response.readLine()).as(framing).startsWith("HTTP/1.1 401");
                assertThat(gateway.metric("confirmgate_pending_bytes")).isZero();
            }
        }
    }

    private static HttpReply asShop(Format format, Target target) {
        return format.send(gateway, target, AUTHORIZATION, shop.bearer());
    }

    private static String basic(String credentials) {
        return "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
    }

    private static void assertRefused(HttpReply reply, int status, String outcome) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(status);
        assertThat(reply.header("Confirmgate-Outcome")).isEqualTo(outcome);
    }
}

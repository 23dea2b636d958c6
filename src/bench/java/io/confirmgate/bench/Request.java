package io.confirmgate.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import io.confirmgate.webhooks.Hmac;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The HTTP request that a case repeats. The marker {@code _N_} in it takes {@code markerValues} values in turn, and {@code _U_} never repeats. */
record Request(String path, List<String> headers, String body, int markerValues) {
    static final String API_KEY = "a-key-for-the-benchmark-only";

    static final String OTHER_KEY = "another-key-for-the-benchmark-only";

    static Request of(Case c) {
        String path = "/v1/exchanges/" + Queues.EXCHANGE + "/messages?routingKey=" + c.queue();
        String neverRepeatedId = UUID.randomUUID().toString().substring(0, 28) + "_N_";
        return switch (c.traffic) {
            case KEYED ->
                json(path, c.body(), "Authorization: Bearer " + API_KEY, "Idempotency-Key: " + neverRepeatedId);
            case API_KEY -> json(path, c.body(), "Authorization: Bearer " + API_KEY);
            case WEBHOOK ->
                json(
                        "/v1/webhooks/bench",
                        c.body(),
                        "X-Hub-Signature-256: sha256=" + Hmac.hex(API_KEY, c.body()),
                        "X-GitHub-Delivery: " + neverRepeatedId,
                        "X-GitHub-Event: push");
            case EVENTS ->
                new Request(
                        path.replace("/messages", "/batches"),
                        List.of("Content-Type: application/x-ndjson"),
                        (c.body() + "\n").repeat(c.traffic.messagesPerRequest()),
                        1);
            case MANY_KEYS ->
                new Request(
                        path,
                        List.of(
                                "Content-Type: application/json",
                                "Authorization: Bearer " + API_KEY + "_N_",
                                "Idempotency-Key: " + neverRepeatedId.replace("_N_", "_U_")),
                        c.body(),
                        c == Case.ONE_OF_MANY ? 1 : Server.MANY_CLIENTS);
            case CLOUD_EVENT ->
                json(
                        path,
                        c.body(),
                        "ce-specversion: 1.0",
                        "ce-id: " + neverRepeatedId,
                        "ce-source: /shop",
                        "ce-type: order.created");
            case BATCH, LONG_BATCH -> batch(c.queue(), c.traffic.messagesPerRequest(), c.body());
            case PLUGIN_CALL ->
                json(
                        "/api/exchanges/%2F/" + Queues.EXCHANGE + "/publish",
                        pluginCall(c),
                        "Authorization: Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)));
            case SPREAD ->
                new Request(
                        path.replace("/messages", "._N_/messages"),
                        List.of("Content-Type: application/json"),
                        c.body(),
                        Queues.SPREAD);
            default -> json(path, c.body());
        };
    }

    Request with(String header) {
        return new Request(
                path, Stream.concat(headers.stream(), Stream.of(header)).toList(), body, markerValues);
    }

    private static Request json(String path, String body, String... headers) {
        var all = new ArrayList<>(List.of(headers));
        all.add("Content-Type: application/json");
        return new Request(path, all, body, Integer.MAX_VALUE);
    }

    static Request batch(String queue, int items, String body) {
        String item = "{\"exchange\":\"%s\",\"routingKey\":\"%s\",\"json\":%s}".formatted(Queues.EXCHANGE, queue, body);
        return json("/v1/batches", "{\"messages\":[" + String.join(",", Collections.nCopies(items, item)) + "]}");
    }

    private static String pluginCall(Case c) {
        return """
                {"properties":{"delivery_mode":2,"content_type":"application/json"},\
                "routing_key":"%s","payload":%s,"payload_encoding":"string"}""".formatted(c.queue(), new TextNode(c.body()));
    }
}

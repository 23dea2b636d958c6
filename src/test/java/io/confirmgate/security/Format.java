package io.confirmgate.security;

import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Every way to send one message, so that each access rule can be tried through all of them. */
enum Format {
    PLAIN,
    BINARY_EVENT,
    STRUCTURED_EVENT,
    EVENT_BATCH,
    JSON_BATCH,
    NDJSON_BATCH,
    MANAGEMENT_CALL;

    /** An exchange and a routing key; a queue is the empty exchange with its name as the key. */
    record Target(String exchange, String key) {
        static Target queue(String name) {
            return new Target("", name);
        }

        String path() {
            return exchange.isEmpty() ? Gateway.queuePath(key) : Gateway.exchangePath(exchange);
        }

        String pathWithKey() {
            return exchange.isEmpty() ? path() : path() + "?routingKey=" + key;
        }

        String item() {
            return exchange.isEmpty()
                    ? "{\"queue\": \"%s\", \"text\": \"hi\"}".formatted(key)
                    : "{\"exchange\": \"%s\", \"routingKey\": \"%s\", \"text\": \"hi\"}".formatted(exchange, key);
        }
    }

    int successStatus() {
        return this == MANAGEMENT_CALL ? 200 : 202;
    }

    /** Events carry the key as their type, which is what routes them. */
    HttpReply send(Gateway gateway, Target to, String... credentials) {
        String id = UUID.randomUUID().toString();
        String event = "{\"specversion\": \"1.0\", \"id\": \"%s\", \"source\": \"/shop\", \"type\": \"%s\"}"
                .formatted(id, to.key());
        var headers = new ArrayList<>(List.of(credentials));
        if (this == BINARY_EVENT) {
            headers.addAll(List.of("ce-specversion", "1.0", "ce-id", id, "ce-source", "/shop", "ce-type", to.key()));
        }
        Call call = switch (this) {
            case PLAIN -> new Call(to.pathWithKey(), "text/plain", "hi");
            case BINARY_EVENT -> new Call(to.path(), "text/plain", "hi");
            case STRUCTURED_EVENT -> new Call(to.path(), "application/cloudevents+json", event);
            case EVENT_BATCH -> new Call(to.path(), "application/cloudevents-batch+json", "[" + event + "]");
            case JSON_BATCH -> new Call("/v1/batches", "application/json", "{\"messages\": [" + to.item() + "]}");
            case NDJSON_BATCH -> new Call("/v1/batches", "application/x-ndjson", to.item());
            case MANAGEMENT_CALL -> managementCall(to);
        };
        headers.addAll(List.of("Content-Type", call.contentType()));
        return gateway.post(call.target(), call.body(), headers.toArray(String[]::new));
    }

    private static Call managementCall(Target to) {
        String body = """
                {"properties": {}, "routing_key": "%s", "payload": "hi", "payload_encoding": "string"}""";
        return new Call(
                "/api/exchanges/%2F/" + (to.exchange().isEmpty() ? "amq.default" : to.exchange()) + "/publish",
                "application/json",
                body.formatted(to.key()));
    }

    private record Call(String target, String contentType, String body) {}
}

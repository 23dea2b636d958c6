package io.confirmgate.topology;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Exchange;
import io.confirmgate.topology.Definitions.Queue;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One exchange, queue or binding in RabbitMQ's JSON, which is the same in a definitions file and in the management API.
 * What is malformed throws an {@link IllegalArgumentException} that names its place.
 */
record Entry(JsonNode node, String place) {
    static final ObjectMapper JSON = new ObjectMapper();
    /** How RabbitMQ writes an argument that has no value. */
    private static final String VOID = "undefined";

    static List<Entry> listOf(JsonNode array, String place) {
        if (!array.isArray() && !array.isMissingNode()) {
            throw new IllegalArgumentException(place + " must be a list");
        }
        List<Entry> entries = new ArrayList<>();
        for (JsonNode node : array) {
            entries.add(new Entry(node, place + "[" + entries.size() + "]"));
        }
        return entries;
    }

    /** An export of a single vhost does not name it. */
    boolean isIn(String vhost) {
        return !node.has("vhost") || text("vhost").equals(vhost);
    }

    Exchange exchange() {
        return new Exchange(
                text("name"),
                name("type"),
                flag("durable", true),
                flag("auto_delete", false),
                flag("internal", false),
                arguments());
    }

    Queue queue() {
        Map<String, @Nullable Object> arguments = arguments();
        // Some releases export a queue whose type was left to the vhost with a type that has no value.
        arguments.remove(Queue.TYPE, null);
        if (node.has("type") && !text("type").equals("classic")) {
            arguments.putIfAbsent(Queue.TYPE, text("type"));
        }
        return new Queue(name("name"), flag("durable", true), flag("auto_delete", false), arguments);
    }

    Binding binding() {
        String type = text("destination_type");
        if (!type.equals("queue") && !type.equals("exchange")) {
            throw wrong("destination_type", "queue or exchange");
        }

        return new Binding(text("source"), name("destination"), type.equals("queue"), text("routing_key"), arguments());
    }

    Policy policy() {
        return new Policy(
                node.path("name").asText(),
                node.path("pattern").asText(),
                List.of("all", "exchanges").contains(node.path("apply-to").asText("all")),
                node.path("priority").asLong(),
                node.path("definition").path("alternate-exchange").textValue());
    }

    private String name(String field) {
        if (text(field).isEmpty()) {
            throw wrong(field, "a name");
        }
        return text(field);
    }

    private String text(String field) {
        JsonNode value = node.path(field);
        if (!value.isTextual() || value.textValue().getBytes(StandardCharsets.UTF_8).length > 255) {
            throw wrong(field, "a string of at most 255 bytes");
        }
        return value.textValue();
    }

    private boolean flag(String field, boolean fallback) {
        if (node.has(field) && !node.get(field).isBoolean()) {
            throw wrong(field, "true or false");
        }
        return node.path(field).asBoolean(fallback);
    }

    private Map<String, @Nullable Object> arguments() {
        JsonNode value = node.path("arguments");
        // Erlang and PHP both write an empty table as [].
        if (value.isMissingNode() || value.isNull() || (value.isArray() && value.isEmpty())) {
            return new HashMap<>();
        }
        if (!value.isObject()) {
            throw wrong("arguments", "an object");
        }
        return table(value);
    }

    private Map<String, @Nullable Object> table(JsonNode object) {
        Map<String, @Nullable Object> table = new HashMap<>();
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            if (field.getKey().getBytes(StandardCharsets.UTF_8).length > 255) {
                throw wrong("arguments", "named in at most 255 bytes");
            }
            table.put(field.getKey(), valueOf(field.getValue()));
        }
        return table;
    }

    // One form for each value, so that the file's compares equal to the broker's. An Integer would also make a second
    // binding beside the Long one.
    private @Nullable Object valueOf(JsonNode value) {
        return switch (value.getNodeType()) {
            case OBJECT -> table(value);
            case ARRAY -> value.valueStream().map(this::valueOf).toList();
            case NUMBER ->
                value.isIntegralNumber() && value.canConvertToLong()
                        ? (Object) value.longValue()
                        : (Object) value.doubleValue();
            case BOOLEAN -> value.booleanValue();
            default -> VOID.equals(value.textValue()) ? null : value.textValue();
        };
    }

    private IllegalArgumentException wrong(String field, String expected) {
        return new IllegalArgumentException(place + "." + field + " must be " + expected);
    }
}

package io.confirmgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.confirmgate.testing.HttpReply;
import java.util.List;

/** An OpenAPI document, as something to hold responses to. */
record ApiDescription(JsonNode document) {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final SchemaRegistry SCHEMAS = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    JsonNode responses(String path) {
        return document.required("paths").required(path).required("post").required("responses");
    }

    void assertDescribes(String path, HttpReply reply) {
        JsonNode responses = responses(path);
        String status = String.valueOf(reply.status());
        JsonNode response = resolve(responses.has(status) ? responses.get(status) : responses.required("default"));

        response.required("headers").properties().forEach(entry -> {
            JsonNode header = resolve(entry.getValue());
            String value = reply.header(entry.getKey());
            if (header.path("required").asBoolean() || !value.isEmpty()) {
                assertThat(value).as("%s of %s", entry.getKey(), reply).isNotEmpty();
                JsonNode typed =
                        value.matches("\\d+") ? NODES.numberNode(Long.parseLong(value)) : NODES.textNode(value);
                assertThat(violations(header.required("schema"), typed)).isEmpty();
            }
        });

        JsonNode content = response.required("content").required(reply.header("Content-Type"));
        assertThat(violations(content.required("schema"), reply.json()))
                .as("%s: %s", path, reply.body())
                .isEmpty();
        // All problems share one schema, so it is the examples that tie an outcome to a status.
        if (responses.has(status)) {
            assertThat(examples(content)).map(ApiDescription::verdict).contains(verdict(reply.json()));
        }
    }

    static List<JsonNode> examples(JsonNode content) {
        return content.has("example")
                ? List.of(content.get("example"))
                : content.required("examples").findValues("value");
    }

    private static JsonNode verdict(JsonNode answer) {
        return answer.<ObjectNode>deepCopy().retain("type", "status", "outcome", "retryable");
    }

    /** The document lets later versions add fields. Here, a field that it does not describe is a violation. */
    List<String> violations(JsonNode schema, JsonNode value) {
        ObjectNode closed = NODES.objectNode();
        closed.putArray("allOf").add(schema);
        closed.putObject("components")
                .set("schemas", document.at("/components/schemas").deepCopy());
        for (JsonNode named : closed.at("/components/schemas")) {
            if (named.has("properties")) {
                ((ObjectNode) named).put("additionalProperties", false);
            }
        }
        return SCHEMAS.getSchema(closed).validate(value).stream()
                .map(Object::toString)
                .toList();
    }

    private JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? document.requiredAt(node.get("$ref").asText().substring(1)) : node;
    }
}

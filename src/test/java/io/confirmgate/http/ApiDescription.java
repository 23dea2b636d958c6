package io.confirmgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion.VersionFlag;
import com.networknt.schema.ValidationMessage;
import io.confirmgate.testing.HttpReply;
import java.util.Set;

/** An OpenAPI document, as something to hold responses to. */
record ApiDescription(JsonNode document) {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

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
        for (JsonNode result : reply.json().path("results")) {
            assertThat(violations(document.at("/components/schemas/Result"), result))
                    .isEmpty();
        }
    }

    /** The document lets later versions add fields. Here, a field that it does not describe is a violation. */
    Set<ValidationMessage> violations(JsonNode schema, JsonNode value) {
        ObjectNode closed = NODES.objectNode();
        closed.putArray("allOf").add(schema);
        closed.put("unevaluatedProperties", false);
        closed.set("components", document.get("components"));
        return JsonSchemaFactory.getInstance(VersionFlag.V202012)
                .getSchema(closed)
                .validate(value);
    }

    private JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? document.requiredAt(node.get("$ref").asText().substring(1)) : node;
    }
}

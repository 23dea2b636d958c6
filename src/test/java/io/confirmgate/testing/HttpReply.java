package io.confirmgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.restassured.http.Header;
import io.restassured.response.Response;
import java.net.http.HttpHeaders;
import java.util.stream.Collectors;

/** One response of the gateway. */
public record HttpReply(int status, HttpHeaders headers, String body) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public static HttpReply of(Response response) {
        var headers = response.headers().asList().stream()
                .collect(Collectors.groupingBy(
                        Header::getName, Collectors.mapping(Header::getValue, Collectors.toList())));
        return new HttpReply(
                response.statusCode(),
                HttpHeaders.of(headers, (name, value) -> true),
                new String(response.asByteArray(), UTF_8));
    }

    public JsonNode json() {
        return Tools.unchecked(() -> JSON.readTree(body));
    }

    /** A field of the body as text; empty when absent. */
    public String field(String name) {
        return json().path(name).asText();
    }

    /** A header's value; empty when absent. */
    public String header(String name) {
        return headers.firstValue(name).orElse("");
    }

    /** All that a caller acts on, as one string: "202 confirmed", "202 duplicate", "503 not-sent overloaded". */
    public String summary() {
        String outcome = json().path("duplicate").asBoolean() ? "duplicate" : field("outcome");
        return (status + " " + outcome + " " + field("reason")).strip();
    }
}

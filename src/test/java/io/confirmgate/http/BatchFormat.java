package io.confirmgate.http;

import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import java.util.List;
import java.util.stream.Stream;

/** The two ways to write a batch. In both, item N of one-line items is on line N + 1. */
public enum BatchFormat {
    JSON("application/json"),
    NDJSON("application/x-ndjson");

    private final String contentType;

    BatchFormat(String contentType) {
        this.contentType = contentType;
    }

    public String contentType() {
        return contentType;
    }

    public String body(List<String> items) {
        return this == JSON ? "{\"messages\": [" + String.join(",\n", items) + "]}\n" : String.join("\n", items) + "\n";
    }

    HttpReply post(Gateway gateway, List<String> items, String... headers) {
        return post(gateway, body(items), headers);
    }

    HttpReply post(Gateway gateway, String body, String... headers) {
        String[] all = Stream.concat(Stream.of("Content-Type", contentType), Stream.of(headers))
                .toArray(String[]::new);
        return gateway.post("/v1/batches", body, all);
    }
}

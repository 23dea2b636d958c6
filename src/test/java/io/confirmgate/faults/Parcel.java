package io.confirmgate.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import io.confirmgate.webhooks.Hmac;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/** The letters that travel in one request, and that request's bytes. A retry sends all of them again. */
final class Parcel {
    static final String MISSING_EXCHANGE = "no-such-exchange";

    private static final int LARGEST_BATCH = 80;
    private static final String JSON = "Content-Type: application/json";
    private static final String NDJSON = "Content-Type: application/x-ndjson";

    final Client client;
    final Route route;
    final Format format;
    final List<Letter> letters;
    /** A healthy system refuses it. */
    final boolean doomed;

    private final String exchange;
    private final String routingKey;
    private final boolean invalid;
    private final boolean gzipped;

    /** All follows from the parcel's number, so that two teams send the same ids to the same exchange and routing key. */
    Parcel(Client client, boolean retried) {
        long number = client.parcels.incrementAndGet();
        var random = new SplittableRandom(number);
        this.client = client;
        route = client.routes.get(random.nextInt(client.routes.size()));
        format = client.kind == Client.Kind.PROVIDER ? Format.WEBHOOK : format(random.nextInt(100));
        gzipped = format.isBatch() && random.nextInt(3) == 0;
        letters = IntStream.range(0, format.isBatch() ? 1 + random.nextInt(LARGEST_BATCH) : 1)
                .mapToObj(item -> new Letter(client.name, number + "-" + item, format, retried))
                .toList();

        int dice = random.nextInt(1000);
        doomed = !retried && format != Format.WEBHOOK && dice < 120;
        exchange = doomed && dice < 5 && !format.isBatch() ? MISSING_EXCHANGE : route.exchange();
        invalid = doomed && dice >= 105;
        // More routing keys than a channel caches permissions for.
        routingKey = doomed ? "unbound" : "bound." + dice;
    }

    private static Format format(int percentile) {
        if (percentile < 16) {
            return percentile < 8 ? Format.BATCH : Format.PLAIN_EVENTS;
        }
        if (percentile < 40) {
            return percentile < 28 ? Format.BINARY_EVENT : Format.STRUCTURED_EVENT;
        }
        return Format.MESSAGE;
    }

    /** {@code delivery} counts this parcel's requests from 0. */
    HttpReply post(RawConnection connection, int delivery) throws IOException {
        String text = body(delivery);
        byte[] body = gzipped ? gzip(text) : text.getBytes(UTF_8);
        var request = new ByteArrayOutputStream();
        request.writeBytes(
                RawConnection.head(target(), body.length, headers(text)).getBytes(UTF_8));
        request.writeBytes(body);
        connection.send(request.toByteArray());
        return connection.reply();
    }

    private String target() {
        String query = "?routingKey=" + routingKey + (invalid ? "&priority=256" : "");
        return switch (format) {
            case MESSAGE, BINARY_EVENT, STRUCTURED_EVENT -> "/v1/exchanges/" + exchange + "/messages" + query;
            case PLAIN_EVENTS -> "/v1/exchanges/" + exchange + "/batches" + query + "&messageIdFrom=%2Fid";
            case BATCH -> "/v1/batches";
            case WEBHOOK -> "/v1/webhooks/" + client.name;
        };
    }

    private String[] headers(String body) {
        String id = letters.get(0).id;
        var headers = new ArrayList<>(
                switch (format) {
                    case MESSAGE -> List.of(JSON, "Idempotency-Key: " + id);
                    case BINARY_EVENT ->
                        List.of(JSON, "ce-specversion: 1.0", "ce-source: /soak", "ce-type: soaked", "ce-id: " + id);
                    case STRUCTURED_EVENT -> List.of("Content-Type: application/cloudevents+json");
                    case BATCH, PLAIN_EVENTS -> gzipped ? List.of(NDJSON, "Content-Encoding: gzip") : List.of(NDJSON);
                    case WEBHOOK -> List.of(JSON, "X-GitHub-Event: push", "X-GitHub-Delivery: " + id);
                });
        headers.add(
                format == Format.WEBHOOK
                        ? "X-Hub-Signature-256: sha256=" + Hmac.hex(client.secret, body)
                        : "Authorization: Bearer " + client.secret);
        return headers.toArray(String[]::new);
    }

    private String body(int delivery) {
        return letters.stream()
                .map(letter -> format == Format.BATCH ? item(letter) : format.body(letter, delivery))
                .collect(joining("\n"));
    }

    private String item(Letter letter) {
        return "{\"exchange\":\"" + exchange + "\",\"routingKey\":\"" + routingKey + "\",\"messageId\":\"" + letter.id
                + (invalid ? "\",\"priority\":256" : "\"") + ",\"json\":" + format.body(letter, 0) + "}";
    }

    private static byte[] gzip(String text) {
        return Tools.unchecked(() -> {
            var bytes = new ByteArrayOutputStream();
            try (var gzip = new GZIPOutputStream(bytes)) {
                gzip.write(text.getBytes(UTF_8));
            }
            return bytes.toByteArray();
        });
    }
}

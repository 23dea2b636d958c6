package io.confirmgate.topology;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import io.confirmgate.topology.Definitions.Item;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * RabbitMQ's definitions JSON. All but the exchanges, queues, bindings and policies of one vhost is ignored.
 *
 * @param skipped the file's {@link TemporaryItems}
 */
public record DefinitionsFile(Definitions listed, List<Item> skipped) {
    /** Throws an {@link IllegalArgumentException} that names the place of a fault. */
    public static DefinitionsFile read(Path file, String vhost) {
        JsonNode root = parse(file);
        if (!root.has("exchanges") && !root.has("queues") && !root.has("bindings")) {
            throw new IllegalArgumentException(
                    file + " has none of exchanges, queues and bindings, so it is not a definitions file");
        }
        // The default exchange and its bindings always exist, and cannot be declared.
        Definitions all = new Definitions(
                section(root, "exchanges", vhost, Entry::exchange).stream()
                        .filter(exchange -> !exchange.name().isEmpty())
                        .toList(),
                section(root, "queues", vhost, Entry::queue),
                section(root, "bindings", vhost, Entry::binding).stream()
                        .filter(binding -> !binding.source().isEmpty())
                        .toList(),
                Map.of());
        Definitions kept = TemporaryItems.without(all, root.has("rabbit_version") || root.has("rabbitmq_version"));

        Map<String, String> alternates =
                Policy.alternatesOf(kept.exchangeNames(), section(root, "policies", vhost, Entry::policy));
        kept.exchanges()
                .forEach(exchange ->
                        alternates.compute(exchange.name(), (name, byPolicy) -> exchange.alternateOr(byPolicy)));
        Set<Item> listed = kept.items().collect(Collectors.toSet());
        return new DefinitionsFile(
                new Definitions(kept.exchanges(), kept.queues(), kept.bindings(), alternates),
                all.items().filter(item -> !listed.contains(item)).toList());
    }

    private static <T> List<T> section(JsonNode root, String name, String vhost, Function<Entry, T> reader) {
        return Entry.listOf(root.path(name), name).stream()
                .filter(entry -> entry.isIn(vhost))
                .map(reader)
                .distinct()
                .toList();
    }

    @SuppressWarnings("UnusedException") // An export holds password hashes, which the parser's own message may quote.
    private static JsonNode parse(Path file) {
        try {
            return Entry.JSON
                    .reader()
                    .withFeatures(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .with(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                    .readTree(Files.readAllBytes(file));
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation() == null ? JsonLocation.NA : e.getLocation();
            throw new IllegalArgumentException(file + " is not valid JSON, or repeats a key, at line " + at.getLineNr()
                    + ", column " + at.getColumnNr());
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + file + " (" + e + ")");
        }
    }
}

package io.confirmgate.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import io.confirmgate.rabbitmq.BrokerAddress;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.settings.Login;
import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Exchange;
import io.confirmgate.topology.Definitions.Queue;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/** Reads what the broker has from its management plugin, which needs no configure permission and changes nothing. */
final class ManagementApi {
    /** The first request is cheap, and shows whether the plugin answers at all. A large vhost makes the others slow. */
    private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration LISTING_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration DEPTH_TIMEOUT = Duration.ofSeconds(3);
    private static final int REQUESTS_AT_ONCE = 8;

    private record Request(String path, CompletableFuture<HttpResponse<byte[]>> response) {}

    private final HttpClient http;
    private final String base;
    private final String vhost;
    private final String authorization;

    /** The broker's login serves for a URI that has none of its own. */
    ManagementApi(URI uri, BrokerSettings broker) {
        BrokerAddress node = broker.addresses().get(0);
        Login login = Objects.requireNonNullElse(Login.in(uri), new Login(node.username(), node.password()));
        SSLContext tls = broker.sslContext();
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(3));
        this.http = (tls == null ? builder : builder.sslContext(tls)).build();
        this.base = uri.getScheme() + "://" + uri.getRawAuthority().replaceFirst(".*@", "")
                + uri.getRawPath().replaceFirst("(/api)?/*$", "") + "/api/";
        this.vhost = encode(node.vhost());
        this.authorization =
                "Basic " + Base64.getEncoder().encodeToString((login.user() + ":" + login.password()).getBytes(UTF_8));
    }

    /** The plugin takes these for steps in a path, however they are escaped. */
    static boolean canName(String name) {
        return !name.equals(".") && !name.equals("..");
    }

    /** Reads what the file lists, and all exchanges and bindings that a message can reach from there. */
    Definitions read(Definitions listed) throws IOException, InterruptedException {
        try {
            Map<String, String> alternatesByPolicy = new HashMap<>();
            forEach(get("policies/" + vhost), FIRST_TIMEOUT, entry -> {
                Policy policy = entry.policy();
                if (policy.alternate() != null) {
                    alternatesByPolicy.put(policy.name(), policy.alternate());
                }
            });
            Map<String, Exchange> exchanges = new HashMap<>();
            Map<String, String> alternates = new HashMap<>();
            forEach(get("exchanges/" + vhost + "?disable_stats=true"), LISTING_TIMEOUT, entry -> {
                Exchange exchange = entry.exchange();
                exchanges.put(exchange.name(), exchange);
                String alternate = exchange.alternateOr(
                        alternatesByPolicy.get(entry.node().path("policy").asText()));
                if (alternate != null) {
                    alternates.put(exchange.name(), alternate);
                }
            });
            exchanges.remove("");
            Set<String> reached = new HashSet<>(listed.exchangeNames());
            List<Queue> queues = readQueues(listed);
            List<Binding> bindings = readBindings(reached, exchanges.keySet(), alternates);
            exchanges.keySet().retainAll(reached);
            alternates.keySet().retainAll(reached);
            return new Definitions(List.copyOf(exchanges.values()), queues, bindings, alternates);
        } catch (IllegalArgumentException e) {
            throw new IOException("unexpected answer: " + e.getMessage(), e);
        }
    }

    /** From the plugin's statistics or, where those are off, from the queue. */
    long depthOf(String queue) throws IOException, InterruptedException {
        Request request =
                get("queues/" + vhost + "/" + encode(queue) + "?enable_queue_totals=true&columns=messages_ready");
        return Entry.JSON
                .readTree(bodyOf(request, DEPTH_TIMEOUT))
                .path("messages_ready")
                .asLong();
    }

    // Asking for any count would make the broker wait for every queue, and leave out those of a node that is down.
    private List<Queue> readQueues(Definitions listed) throws IOException, InterruptedException {
        Set<String> wanted = listed.queueNames();
        List<Queue> queues = new ArrayList<>();
        forEach(
                get("queues/" + vhost + "?disable_stats=true&columns=name,type,durable,auto_delete,arguments"),
                LISTING_TIMEOUT,
                entry -> {
                    if (wanted.contains(entry.node().path("name").asText())) {
                        queues.add(entry.queue());
                    }
                });
        return queues;
    }

    /** Adds to {@code reached} each exchange that it comes to. */
    private List<Binding> readBindings(Set<String> reached, Set<String> existing, Map<String, String> alternates)
            throws IOException, InterruptedException {
        List<Binding> bindings = new ArrayList<>();
        ArrayDeque<String> todo = new ArrayDeque<>(reached);
        Consumer<String> reach = exchange -> {
            if (reached.add(exchange)) {
                todo.add(exchange);
            }
        };
        for (ArrayDeque<Request> requests = new ArrayDeque<>(); !todo.isEmpty() || !requests.isEmpty(); ) {
            if (!todo.isEmpty() && requests.size() < REQUESTS_AT_ONCE) {
                String exchange = todo.remove();
                reach.accept(alternates.getOrDefault(exchange, exchange));
                if (existing.contains(exchange) && canName(exchange)) {
                    requests.add(get("exchanges/" + vhost + "/" + encode(exchange) + "/bindings/source"));
                }
            } else {
                forEach(requests.remove(), LISTING_TIMEOUT, entry -> {
                    Binding binding = entry.binding();
                    bindings.add(binding);
                    if (!binding.toQueue()) {
                        reach.accept(binding.destination());
                    }
                });
            }
        }
        return bindings;
    }

    private Request get(String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(base + path))
                .header("Authorization", authorization)
                .timeout(LISTING_TIMEOUT)
                .build();
        return new Request(path, http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()));
    }

    // One entry at a time: a large vhost's listing would take many times its size as a tree.
    private void forEach(Request request, Duration timeout, Consumer<Entry> action)
            throws IOException, InterruptedException {
        try (MappingIterator<JsonNode> entries =
                Entry.JSON.readerFor(JsonNode.class).readValues(bodyOf(request, timeout))) {
            while (entries.hasNextValue()) {
                action.accept(new Entry(entries.nextValue(), request.path));
            }
        }
    }

    private byte[] bodyOf(Request request, Duration timeout) throws IOException, InterruptedException {
        try {
            // The request's own timeout would not cover a body that stalls.
            HttpResponse<byte[]> response = request.response.get(timeout.toSeconds(), TimeUnit.SECONDS);
            if (response.statusCode() != 200 || response.body().length == 0) {
                throw new IOException("GET " + base + request.path + " answered " + response.statusCode());
            }
            return response.body();
        } catch (ExecutionException | TimeoutException e) {
            request.response.cancel(true);
            throw new IOException(
                    "GET " + base + request.path + " failed: " + Objects.requireNonNullElse(e.getCause(), e), e);
        }
    }

    private static String encode(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }
}

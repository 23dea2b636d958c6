package io.confirmgate.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.rabbitmq.BrokerAddress;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Exchange;
import io.confirmgate.topology.Definitions.Queue;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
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
import javax.net.ssl.SSLContext;

/** Reads what the broker has from its management plugin, which needs no configure permission and changes nothing. */
final class ManagementApi {
    private static final int TIMEOUT_SECONDS = 3;

    record Reading(Definitions live, Map<String, Long> queueDepths) {}

    private final HttpClient http;
    private final String base;
    private final String vhost;
    private final String authorization;

    /** The broker's login serves for a URI that has none of its own. */
    ManagementApi(URI uri, BrokerSettings broker) {
        BrokerAddress node = broker.addresses().get(0);
        String login = node.username() + ":" + node.password();
        SSLContext tls = broker.sslContext();
        HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
        this.http = (tls == null ? builder : builder.sslContext(tls)).build();
        this.base = uri.getScheme() + "://" + uri.getRawAuthority().replaceFirst(".*@", "")
                + uri.getRawPath().replaceFirst("(/api)?/*$", "") + "/api/";
        this.vhost = encode(node.vhost());
        this.authorization = "Basic "
                + Base64.getEncoder()
                        .encodeToString(Objects.requireNonNullElse(uri.getUserInfo(), login)
                                .getBytes(UTF_8));
    }

    /** Reads all exchanges and queues, and the bindings of {@code sources} and of the exchanges behind them. */
    Reading read(Set<String> sources) throws IOException, InterruptedException {
        try {
            List<Exchange> exchanges = get("exchanges/" + vhost + "?disable_stats=true").stream()
                    .map(Entry::exchange)
                    .toList();
            List<Queue> queues = new ArrayList<>();
            Map<String, Long> depths = new HashMap<>();
            for (Entry entry : get("queues/" + vhost + "?disable_stats=true&enable_queue_totals=true")) {
                // A queue whose node is down is listed with few of its fields, but it is not missing.
                Queue queue = entry.queue();
                queues.add(queue);
                depths.put(queue.name(), entry.node().path("messages_ready").asLong());
            }
            return new Reading(new Definitions(exchanges, queues, bindingsBehind(sources)), depths);
        } catch (IllegalArgumentException e) {
            throw new IOException("unexpected answer: " + e.getMessage(), e);
        }
    }

    private List<Binding> bindingsBehind(Set<String> sources) throws IOException, InterruptedException {
        List<Binding> bindings = new ArrayList<>();
        Set<String> seen = new HashSet<>(sources);
        for (ArrayDeque<String> todo = new ArrayDeque<>(sources); !todo.isEmpty(); ) {
            for (Entry entry : get("exchanges/" + vhost + "/" + encode(todo.remove()) + "/bindings/source")) {
                Binding binding = entry.binding();
                bindings.add(binding);
                if (!binding.toQueue() && seen.add(binding.destination())) {
                    todo.add(binding.destination());
                }
            }
        }
        return bindings;
    }

    private List<Entry> get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(base + path))
                .header("Authorization", authorization)
                .build();
        CompletableFuture<HttpResponse<byte[]>> pending =
                http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
        try {
            // The request's own timeout would not cover a body that stalls.
            HttpResponse<byte[]> response = pending.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            if (response.statusCode() != 200 || response.body().length == 0) {
                throw new IOException("GET " + base + path + " answered " + response.statusCode());
            }
            return Entry.listOf(Entry.JSON.readTree(response.body()), path);
        } catch (ExecutionException | TimeoutException e) {
            pending.cancel(true);
            throw new IOException("GET " + base + path + " failed: " + Objects.requireNonNullElse(e.getCause(), e), e);
        }
    }

    private static String encode(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }
}

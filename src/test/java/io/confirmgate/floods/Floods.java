package io.confirmgate.floods;

import static io.confirmgate.testing.Requests.atOnce;
import static io.confirmgate.testing.Requests.replies;
import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Loads that try to make a gateway hold too much. Each is of a fixed size, and leaves its connections open until closed. */
final class Floods implements AutoCloseable {
    private final Gateway gateway;
    private final String authorization;
    private final ExecutorService threads = Executors.newCachedThreadPool(Tools::daemon);
    private final Queue<RawConnection> connections = new ConcurrentLinkedQueue<>();

    Floods(Gateway gateway, String authorization) {
        this.gateway = gateway;
        this.authorization = authorization;
    }

    /** Writes all requests without waiting, and reads every reply. */
    List<HttpReply> pipeline(Route route, int requests, int bodyBytes, boolean withKey) {
        RawConnection caller = connect();
        var written = start(() -> {
            for (int i = 0; i < requests; i++) {
                caller.beginPost(
                        route.path("republish=true&messageId=" + i),
                        bodyBytes,
                        "Authorization: " + (withKey ? authorization : "Bearer wrong"));
                caller.send(new byte[bodyBytes]);
            }
            return requests;
        });
        List<HttpReply> replies =
                Stream.generate(() -> unchecked(caller::reply)).limit(requests).toList();
        written.join();
        return replies;
    }

    /** Asks for all at once on one HTTP/2 connection, and counts the replies by status. */
    Map<Integer, Long> multiplex(Route route, int requests) {
        Vertx vertx = Vertx.vertx();
        try {
            var client = vertx.createHttpClient(new HttpClientOptions()
                    .setProtocolVersion(HttpVersion.HTTP_2)
                    .setHttp2ClearTextUpgrade(false)
                    .setHttp2MaxPoolSize(1));
            return IntStream.range(0, requests)
                    .mapToObj(i -> client.request(HttpMethod.POST, gateway.port(), LOOPBACK, route.path())
                            .compose(request -> request.putHeader("Authorization", authorization)
                                    .send("hi"))
                            .map(response -> response.statusCode())
                            .toCompletionStage()
                            .toCompletableFuture())
                    .toList()
                    .stream()
                    .collect(Collectors.groupingBy(CompletableFuture::join, Collectors.counting()));
        } finally {
            vertx.close();
        }
    }

    /** Batches of 1,000 items, each with 800 short headers: 8 MB of text that is many times that as objects. */
    List<HttpReply> headerHeavyBatches(Route route, int callers) {
        String headers =
                IntStream.range(0, 800).mapToObj(i -> "\"" + i + "\":\"v\"").collect(Collectors.joining(","));
        return batches(
                callers, "{\"exchange\":\"%s\",\"text\":\"\",\"headers\":{%s}}".formatted(route.exchange(), headers));
    }

    List<HttpReply> largestBatches(Route route, int callers) {
        return batches(
                callers, "{\"exchange\":\"%s\",\"text\":\"%s\"}".formatted(route.exchange(), "x".repeat(10_400)));
    }

    /** Each declares 8 MiB and stops after one. */
    void pausedUploads(int callers) {
        var head = RawConnection.head(
                "/v1/batches", 8 << 20, "Content-Type: application/json", "Authorization: " + authorization);
        sendAndStay(callers, (head + " ".repeat(1 << 20)).getBytes(UTF_8));
    }

    /** Thousands of tiny headers, and no end to them. */
    void unfinishedHeads(int callers) {
        sendAndStay(callers, ("POST /" + "x".repeat(16_000) + " HTTP/1.1\r\n" + "a:\r\n".repeat(9000)).getBytes(UTF_8));
    }

    void pipelineAndReadNothing(int callers) {
        sendAndStay(callers, "GET / HTTP/1.1\r\nHost: h\r\n\r\n".repeat(20_000).getBytes(UTF_8));
    }

    /** Four kinds of caller: with and without the key, and with bodies that are empty or never come. */
    void streamsAndReadNothing(int callersOfEachKind, int streams, Route route) {
        for (String key : List.of(authorization, "Bearer wrong")) {
            for (boolean complete : List.of(true, false)) {
                sendAndStay(
                        callersOfEachKind,
                        new Http2Frames()
                                .posts(streams, route.path(), key, complete)
                                .bytes());
            }
        }
    }

    void pingsAndReadNothing(int callers) {
        sendAndStay(callers, new Http2Frames().pings(500_000).bytes());
    }

    void silentConnections(int callers) {
        for (int i = 0; i < callers; i++) {
            connect();
        }
    }

    <T> CompletableFuture<T> start(Callable<T> load) {
        return CompletableFuture.supplyAsync(() -> unchecked(load), threads);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        connections.forEach(RawConnection::close);
    }

    private List<HttpReply> batches(int callers, String item) {
        byte[] body = (item + "\n").repeat(1000).getBytes(UTF_8);
        return replies(atOnce(
                callers,
                i -> gateway.postAsync(
                        "/v1/batches", body, "Content-Type", "application/x-ndjson", "Authorization", authorization)));
    }

    // A write ends when the gateway has taken all of it or has hung up, or else when the flood is closed.
    private void sendAndStay(int callers, byte[] bytes) {
        for (int i = 0; i < callers; i++) {
            RawConnection caller = connect();
            var unused = start(() -> {
                caller.send(bytes);
                return caller;
            });
        }
    }

    private RawConnection connect() {
        RawConnection connection = unchecked(() -> new RawConnection(gateway));
        connections.add(connection);
        return connection;
    }
}

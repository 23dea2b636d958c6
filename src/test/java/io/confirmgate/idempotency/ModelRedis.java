package io.confirmgate.idempotency;

import io.confirmgate.testing.Redis;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A real Redis with the real script, called one step at a time. A lease lapses only when the test says so. */
final class ModelRedis implements AutoCloseable {
    private static final Duration WINDOW = Duration.ofDays(1);

    private final Redis server = Redis.start();
    private final Vertx vertx = Vertx.vertx();
    private final RedisConnection connection = io.vertx.redis.client.Redis.createClient(vertx, server.uri())
            .connect()
            .toCompletionStage()
            .toCompletableFuture()
            .join();
    private final String script = call(Command.SCRIPT, "LOAD", Step.SCRIPT).toString();

    List<String> run(List<Step> steps) {
        List<String> arguments = new ArrayList<>(Step.argumentsOf(steps, WINDOW));
        arguments.set(arguments.size() - steps.size() - 1, Long.toString(WINDOW.toMillis()));
        arguments.add(0, script);
        return call(Command.EVALSHA, arguments.toArray(String[]::new)).stream()
                .map(Response::toString)
                .toList();
    }

    Map<String, String> snapshot() {
        Map<String, String> values = new TreeMap<>();
        call(Command.KEYS, "*").forEach(key -> values.put(key.toString(), get(key.toString())));
        return values;
    }

    void restore(Map<String, String> values) {
        call(Command.FLUSHALL);
        values.forEach(this::set);
    }

    /** Ends the leases whose tokens pass the test. */
    void lapse(Predicate<String> tokens) {
        snapshot().forEach((key, value) -> {
            String[] fields = value.split(" ", -1);
            if (fields[0].equals("claimed") && tokens.test(fields[2])) {
                fields[3] = "1";
                set(key, String.join(" ", fields));
            }
        });
    }

    String get(String key) {
        return Objects.toString(call(Command.GET, key), null);
    }

    void set(String key, String value) {
        call(Command.SET, key, value);
    }

    private Response call(Command command, String... arguments) {
        Request request = Request.cmd(command);
        Stream.of(arguments).forEach(request::arg);
        return connection
                .send(request)
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    @Override
    public void close() {
        vertx.close();
        server.close();
    }
}

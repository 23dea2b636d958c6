package io.confirmgate.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;

/** Runs steps through ids.lua, in as few calls as the kind of Redis allows. */
final class IdScript {
    private static final String SHA_1 = sha1(Step.SCRIPT);

    private IdScript() {}

    static Future<List<String>> run(RedisConnection redis, IdempotencySettings settings, List<Step> steps) {
        if (settings.redisMode() != IdempotencySettings.RedisMode.CLUSTER) {
            return call(redis, Step.argumentsOf(steps, settings.window()));
        }
        // One call can reach only one slot's keys.
        List<Future<List<String>>> calls = steps.stream()
                .map(step -> call(redis, Step.argumentsOf(List.of(step.withoutVersion1()), settings.window())))
                .toList();
        return Future.all(calls)
                .map(all -> calls.stream().map(call -> call.result().get(0)).toList());
    }

    private static Future<List<String>> call(RedisConnection redis, List<String> arguments) {
        return redis.send(request(Command.EVALSHA, SHA_1, arguments))
                .recover(failure -> String.valueOf(failure.getMessage()).startsWith("NOSCRIPT")
                        ? redis.send(request(Command.EVAL, Step.SCRIPT, arguments))
                        : Future.failedFuture(failure))
                .map(answers -> answers.stream().map(Response::toString).toList());
    }

    private static Request request(Command command, String script, List<String> arguments) {
        Request request = Request.cmd(command).arg(script);
        arguments.forEach(request::arg);
        return request;
    }

    private static String sha1(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}

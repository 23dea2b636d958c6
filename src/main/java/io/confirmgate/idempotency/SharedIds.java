package io.confirmgate.idempotency;

import io.confirmgate.message.Digest;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The ids that one broker has confirmed to any replica, as Redis keys that expire with the window. */
public final class SharedIds {
    static final String PREFIX = "confirmgate:v2:";
    /** Version 1 names no broker. It is read and never written. */
    static final String VERSION_1_PREFIX = "confirmgate:v1:";

    private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{32}");

    private final RedisConnection redis;
    private final Duration window;
    private final Supplier<Digest> broker;

    /** {@code broker} tells this broker from any other that uses the same Redis. */
    public SharedIds(RedisConnection redis, Duration window, Supplier<Digest> broker) {
        this.redis = redis;
        this.window = window;
        this.broker = broker;
    }

    static String redisKey(Digest broker, Digest key) {
        return PREFIX + Digest.begin().add(broker).add(key).finish().hex();
    }

    /** Answers with the content confirmed under each key. Without Redis, that is none. */
    void lookUp(List<Digest> keys, Consumer<Map<Digest, Digest>> answer) {
        Digest identity = broker.get();
        Request request = Request.cmd(Command.MGET);
        keys.forEach(key -> request.arg(VERSION_1_PREFIX + key.hex()).arg(redisKey(identity, key)));
        redis.send(request, values -> {
            Map<Digest, Digest> confirmed = new HashMap<>();
            for (int i = 0; values != null && i < values.size(); i++) {
                Response value = values.get(i);
                String hex = value == null ? "" : value.toString();
                if (DIGEST.matcher(hex).matches()) {
                    confirmed.put(
                            keys.get(i / 2),
                            new Digest(
                                    HexFormat.fromHexDigitsToLong(hex, 0, 16),
                                    HexFormat.fromHexDigitsToLong(hex, 16, 32)));
                }
            }
            answer.accept(confirmed);
        });
    }

    void remember(Hashes hashes, Runnable done) {
        Request request = Request.cmd(Command.SET)
                .arg(redisKey(broker.get(), hashes.key()))
                .arg(hashes.content().hex())
                .arg("PX")
                .arg(window.toMillis());
        redis.send(request, unused -> done.run());
    }
}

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
import java.util.regex.Pattern;

/** The confirmed ids of all replicas, as Redis keys that expire with the window. */
public final class SharedIds {
    static final String PREFIX = "confirmgate:v1:";
    private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{32}");

    private final RedisConnection redis;
    private final Duration window;

    public SharedIds(RedisConnection redis, Duration window) {
        this.redis = redis;
        this.window = window;
    }

    /** Answers with the content confirmed under each key. Without Redis, that is none. */
    void lookUp(List<Digest> keys, Consumer<Map<Digest, Digest>> answer) {
        Request request = Request.cmd(Command.MGET);
        keys.forEach(key -> request.arg(PREFIX + key.hex()));
        redis.send(request, values -> {
            Map<Digest, Digest> confirmed = new HashMap<>();
            for (int i = 0; values != null && i < keys.size(); i++) {
                Response value = values.get(i);
                String hex = value == null ? "" : value.toString();
                if (DIGEST.matcher(hex).matches()) {
                    confirmed.put(
                            keys.get(i),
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
                .arg(PREFIX + hashes.key().hex())
                .arg(hashes.content().hex())
                .arg("PX")
                .arg(window.toMillis());
        redis.send(request, unused -> done.run());
    }
}

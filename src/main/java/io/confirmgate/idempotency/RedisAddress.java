package io.confirmgate.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.settings.Login;
import io.vertx.core.net.NetClientOptions;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisOptions;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Turns the settings into the options of the Redis client. */
final class RedisAddress {
    private RedisAddress() {}

    static RedisOptions optionsOf(IdempotencySettings settings, int connectTimeoutMs) {
        NetClientOptions net = new NetClientOptions()
                .setTcpNoDelay(true)
                .setConnectTimeout(connectTimeoutMs)
                .setHostnameVerificationAlgorithm("HTTPS");
        settings.redisTls().ifPresent(tls -> net.setTrustOptions(tls.trust()).setKeyCertOptions(tls.keys()));
        // The client tries them in order, and would wait for a hung first one every time.
        List<String> endpoints = new ArrayList<>(
                settings.redis().stream().map(RedisAddress::connectionString).toList());
        Collections.shuffle(endpoints);
        RedisOptions options = new RedisOptions()
                .setType(RedisClientType.valueOf(settings.redisMode().name()))
                .setEndpoints(endpoints)
                .setNetClientOptions(net)
                .setMaxWaitingHandlers(1 << 16);
        settings.redisMaster().ifPresent(options::setMasterName);
        return options;
    }

    // The client decodes a login as a form would be, and so takes a plus for a space.
    private static String connectionString(URI uri) {
        Login login = Login.in(uri);
        String encoded = login == null
                ? ""
                : URLEncoder.encode(login.user(), UTF_8) + ":" + URLEncoder.encode(login.password(), UTF_8) + "@";
        return uri.getScheme() + "://" + encoded + uri.getRawAuthority().replaceFirst(".*@", "") + uri.getRawPath();
    }
}

package io.confirmgate.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.settings.Login;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClientOptions;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One pipelined connection to Redis that never fails its caller: a command gets its reply within the timeout, or null.
 * After a miss, commands get null at once until Redis answers again. The connection belongs to one event loop.
 */
public final class RedisConnection {
    private static final Logger LOG = Logger.getLogger(RedisConnection.class);
    private static final int PING_EVERY_MS = 500;
    private static final int RECONNECT_AFTER_PINGS = 6;

    private static final String PROBE_KEY = SharedIds.PREFIX + "probe";

    private record Pending(Request request, Consumer<@Nullable Response> reply) {}

    private final Vertx vertx;
    private final Context context;
    private volatile RedisOptions options;
    private final Duration timeout;

    private List<Pending> outbox = new ArrayList<>();
    private volatile boolean up;
    private boolean warned;
    private @Nullable Redis client;
    private io.vertx.redis.client.@Nullable RedisConnection connection;
    private int pingsWhileDown;

    public RedisConnection(Vertx vertx, IdempotencySettings settings) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.timeout = settings.redisTimeout();
        this.options = optionsOf(settings);
    }

    /** The address, login and certificates for the next connection. */
    public void update(IdempotencySettings settings) {
        options = optionsOf(settings);
    }

    private static RedisOptions optionsOf(IdempotencySettings settings) {
        NetClientOptions net = new NetClientOptions()
                .setTcpNoDelay(true)
                .setConnectTimeout(PING_EVERY_MS * RECONNECT_AFTER_PINGS)
                .setHostnameVerificationAlgorithm("HTTPS");
        settings.redisTls().ifPresent(tls -> net.setTrustOptions(tls.trust()).setKeyCertOptions(tls.keys()));
        return new RedisOptions()
                .setConnectionString(connectionString(Objects.requireNonNull(settings.redis())))
                .setNetClientOptions(net)
                .setMaxWaitingHandlers(1 << 16);
    }

    // The client decodes a login as a form would be, and so takes a plus for a space.
    private static String connectionString(URI uri) {
        Login login = Login.in(uri);
        String encoded = login == null
                ? ""
                : URLEncoder.encode(login.user(), UTF_8) + ":" + URLEncoder.encode(login.password(), UTF_8) + "@";
        return uri.getScheme() + "://" + encoded + uri.getRawAuthority().replaceFirst(".*@", "") + uri.getRawPath();
    }

    public void start() {
        context.runOnContext(unused -> {
            connect();
            vertx.setPeriodic(PING_EVERY_MS, timer -> checkHealth());
        });
    }

    public boolean isUp() {
        return up;
    }

    void send(Request request, Consumer<@Nullable Response> reply) {
        if (!up) {
            reply.accept(null);
            return;
        }
        boolean first;
        synchronized (this) {
            first = outbox.isEmpty();
            outbox.add(new Pending(request, reply));
        }
        if (first) {
            context.runOnContext(unused -> write(takeOutbox()));
        }
    }

    private synchronized List<Pending> takeOutbox() {
        List<Pending> taken = outbox;
        outbox = new ArrayList<>();
        return taken;
    }

    // All that gathered since the last write goes out as one.
    private void write(List<Pending> commands) {
        io.vertx.redis.client.RedisConnection used = connection;
        if (used == null) {
            answer(commands, null);
            return;
        }
        long timer = vertx.setTimer(timeout.toMillis(), unused -> {
            markDown("no reply within " + timeout.toMillis() + " ms");
            answer(commands, null);
        });
        used.batch(commands.stream().map(Pending::request).toList()).onComplete(result -> {
            if (used.equals(connection) && result.succeeded()) {
                markUp();
            } else if (used.equals(connection)) {
                markDown(result.cause().toString());
                connection = null;
            }
            if (vertx.cancelTimer(timer)) {
                answer(commands, result.result());
            }
        });
    }

    private static void answer(List<Pending> commands, @Nullable List<Response> replies) {
        for (int i = 0; i < commands.size(); i++) {
            commands.get(i).reply.accept(replies == null ? null : replies.get(i));
        }
        // A hung Redis keeps its callbacks, which must not keep the messages.
        commands.clear();
    }

    private void checkHealth() {
        if (!up && (++pingsWhileDown >= RECONNECT_AFTER_PINGS || (connection == null && pingsWhileDown > 0))) {
            connect();
        } else if (connection != null) {
            ping();
        }
    }

    private void connect() {
        if (client != null) {
            client.close();
        }
        Redis fresh = Redis.createClient(vertx, options);
        client = fresh;
        connection = null;
        // A connect gets as long as a hung connection does, unless it fails first.
        pingsWhileDown = -RECONNECT_AFTER_PINGS;
        fresh.connect().onComplete(result -> {
            if (!fresh.equals(client)) {
                return;
            }
            pingsWhileDown = 0;
            if (result.succeeded()) {
                connection = result.result().exceptionHandler(failure -> markDown(failure.toString()));
                ping();
            } else {
                markDown(result.cause().toString());
            }
        });
    }

    // A replica, or a Redis that is full, answers PING and refuses every write. This write stores nothing.
    private void ping() {
        write(new ArrayList<>(List.of(
                new Pending(Request.cmd(Command.SET).arg(PROBE_KEY).arg("").arg("XX"), unused -> {}),
                new Pending(Request.cmd(Command.MGET).arg(PROBE_KEY), unused -> {}))));
    }

    private void markUp() {
        if (!up) {
            LOG.info("Sharing confirmed ids through Redis");
        }
        up = true;
        warned = false;
        pingsWhileDown = 0;
    }

    private void markDown(String cause) {
        if (!warned) {
            LOG.warnf("Going on without Redis, so a retry on another replica may be published twice: %s", cause);
        }
        up = false;
        warned = true;
    }
}

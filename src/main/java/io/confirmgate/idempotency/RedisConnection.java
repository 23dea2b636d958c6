package io.confirmgate.idempotency;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One pipelined connection to Redis that never fails its caller: steps get their answers within the timeout, or null. After a miss, they get null at once until Redis answers again. The connection belongs to one event loop.
 */
public final class RedisConnection implements IdStore {
    private static final Logger LOG = Logger.getLogger(RedisConnection.class);
    private static final int LEAST_START_MS = 2000;
    private static final int PING_EVERY_MS = 500;
    private static final int RECONNECT_AFTER_PINGS = 6;

    // Redis is timed on a bounded amount of work, so that a burst of batches does not pass for an outage.
    private static final int STEPS_IN_A_WRITE = 500;
    private static final int WRITES_AT_ONCE = 2;

    private static final String PROBE_KEY = SharedIds.PREFIX + "probe";

    private static final List<Step> PROBE =
            List.of(Step.of(PROBE_KEY, PROBE_KEY, "probe", Step.NONE, Step.NONE, Step.NONE));

    private record Pending(List<Step> steps, Consumer<@Nullable List<String>> answers) {}

    private final Vertx vertx;
    private final Context context;
    private final IdempotencySettings first;
    private volatile IdempotencySettings latest;
    private final Duration timeout;

    private final ArrayDeque<Pending> outbox = new ArrayDeque<>();
    private int writesOpen;
    private volatile boolean up;

    /** Until Redis has first answered or failed, steps wait. Publishing without it would be a guess that it is down. */
    private volatile boolean starting = true;

    private boolean warned;
    private @Nullable Redis client;
    private io.vertx.redis.client.@Nullable RedisConnection connection;
    private int pingsWhileDown;

    public RedisConnection(Vertx vertx, IdempotencySettings settings) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.timeout = settings.redisTimeout();
        this.first = settings;
        this.latest = settings;
    }

    /** The address, login and certificates for the next connection. */
    public void update(IdempotencySettings settings) {
        if (settings.redisMode() == first.redisMode() && !settings.redis().isEmpty()) {
            latest = settings;
        }
    }

    public void start() {
        context.runOnContext(unused -> {
            connect();
            vertx.setPeriodic(PING_EVERY_MS, timer -> checkHealth());
            vertx.setTimer(patienceMs(), timer -> {
                if (starting) {
                    markDown("no connection within " + patienceMs() + " ms");
                }
            });
        });
    }

    public boolean isUp() {
        return up;
    }

    @Override
    public void run(List<Step> steps, Consumer<@Nullable List<String>> answers) {
        if (!starting && !up) {
            answers.accept(null);
            return;
        }
        boolean wasEmpty;
        synchronized (this) {
            wasEmpty = outbox.isEmpty();
            outbox.add(new Pending(steps, answers));
        }
        if (wasEmpty) {
            context.runOnContext(unused -> sendOutbox());
        }
    }

    @Override
    public void later(Duration delay, Runnable task) {
        context.runOnContext(unused -> vertx.setTimer(delay.toMillis(), timer -> task.run()));
    }

    private void sendOutbox() {
        while (!starting && (writesOpen < WRITES_AT_ONCE || !up)) {
            List<Pending> commands = takeFromOutbox();
            if (commands.isEmpty()) {
                return;
            }
            if (up) {
                write(commands);
            } else {
                answer(commands, null);
            }
        }
    }

    private synchronized List<Pending> takeFromOutbox() {
        List<Pending> taken = new ArrayList<>();
        for (int steps = 0; steps < STEPS_IN_A_WRITE && !outbox.isEmpty(); ) {
            steps += outbox.element().steps.size();
            taken.add(outbox.remove());
        }
        return taken;
    }

    private void finishWrite(List<Pending> commands, @Nullable List<String> answers) {
        writesOpen--;
        answer(commands, answers);
        sendOutbox();
    }

    private void write(List<Pending> commands) {
        io.vertx.redis.client.RedisConnection used = connection;
        if (used == null) {
            answer(commands, null);
            return;
        }
        writesOpen++;
        long timer = vertx.setTimer(patienceMs(), unused -> {
            markDown("no reply within " + timeout.toMillis() + " ms");
            if (first.redisMode() == IdempotencySettings.RedisMode.CLUSTER && used.equals(connection)) {
                // Pings reach only one node, and another's slots may have moved.
                connection = null;
            }
            finishWrite(commands, null);
        });
        List<Step> steps = new ArrayList<>();
        commands.forEach(command -> steps.addAll(command.steps));
        IdScript.run(used, first, steps).onComplete(result -> {
            if (used.equals(connection) && result.succeeded()) {
                markUp();
            } else if (used.equals(connection)) {
                markDown(result.cause().toString());
                connection = null;
            }
            if (vertx.cancelTimer(timer)) {
                finishWrite(commands, result.result());
            }
        });
    }

    private static void answer(List<Pending> commands, @Nullable List<String> answers) {
        int start = 0;
        for (Pending command : commands) {
            int end = start + command.steps.size();
            try {
                command.answers.accept(answers == null ? null : answers.subList(start, end));
            } catch (RuntimeException e) {
                // The other requests in this write must still get theirs.
                LOG.error("An answer from Redis could not be passed on", e);
            }
            start = end;
        }
        // A hung Redis keeps its callbacks, which must not keep the messages.
        commands.clear();
    }

    private void checkHealth() {
        if (starting) {
            return;
        }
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
        Redis fresh = Redis.createClient(vertx, RedisAddress.optionsOf(latest, PING_EVERY_MS * RECONNECT_AFTER_PINGS));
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

    private void ping() {
        write(new ArrayList<>(List.of(new Pending(PROBE, unused -> {}))));
    }

    private void markUp() {
        if (!up) {
            // First, so that the log's outage covers every request that went without.
            up = true;
            LOG.info("Sharing ids through Redis");
        }
        warned = false;
        pingsWhileDown = 0;
        endStart();
    }

    private void markDown(String cause) {
        if (!warned) {
            LOG.warnf("Going on without Redis, so a retry on another replica may be published twice: %s", cause);
        }
        up = false;
        warned = true;
        endStart();
    }

    // A new JVM is slow to make its first connection.
    private long patienceMs() {
        return Math.max(timeout.toMillis(), starting ? LEAST_START_MS : 0);
    }

    private void endStart() {
        if (starting) {
            starting = false;
            sendOutbox();
        }
    }
}

package io.confirmgate.http.connection;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.vertx.core.http.HttpServerOptions;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.jboss.logging.Logger;

/**
 * Keeps one port's connections within their limits. It closes the connection that costs most to keep, not the one that
 * came last, so that a flood does not shut out a quiet caller.
 */
final class Port {
    private static final Logger LOG = Logger.getLogger(Port.class);
    private static final Duration REPEAT_WARNING_AFTER = Duration.ofSeconds(5);

    private final ConnectionSettings settings;
    private final HttpServerOptions http1;
    private final AtomicLong heldBytes = new AtomicLong();

    /** What closed connections still hold. An event loop lets go of it only after it has read every ready socket. */
    private final AtomicLong closingBytes = new AtomicLong();

    @GuardedBy("this")
    private final Set<CallerConnection> connections = new HashSet<>();

    @GuardedBy("this")
    private long dropped;

    @GuardedBy("this")
    private long quietUntil = System.nanoTime();

    Port(ConnectionSettings settings, HttpServerOptions http1) {
        this.settings = settings;
        this.http1 = http1;
    }

    HttpServerOptions http1() {
        return http1;
    }

    /** Past the limit, the connection that has been silent longest goes, unless it waits for an outcome. Where most connections are strangers', it is one of theirs. */
    synchronized void opened(CallerConnection connection) {
        connections.add(connection);
        if (connections.size() > settings.maxCount()) {
            long now = System.nanoTime();
            boolean mostlyStrangers = 2
                            * connections.stream()
                                    .filter(CallerConnection::isIdentified)
                                    .count()
                    < connections.size();
            drop(
                    candidate ->
                            mostlyStrangers && candidate.isIdentified() ? Long.MIN_VALUE : candidate.silentNanos(now),
                    "max-count");
        }
    }

    synchronized void closed(CallerConnection connection) {
        connections.remove(connection);
        long bytes = connection.stopCounting();
        heldBytes.addAndGet(-bytes);
        closingBytes.addAndGet(bytes);
    }

    void freed(long bytes) {
        closingBytes.addAndGet(-bytes);
    }

    /** Whether nothing more should be built until closed connections have let go of their memory. */
    boolean isBehind() {
        return closingBytes.get() > settings.maxBytes() / 4;
    }

    /** Past the limit, the connection that holds most goes. */
    void hold(long bytes) {
        if (heldBytes.addAndGet(bytes) > settings.maxBytes() && bytes > 0) {
            shed();
        }
    }

    synchronized int connections() {
        return connections.size();
    }

    long heldBytes() {
        return heldBytes.get();
    }

    synchronized long dropped() {
        return dropped;
    }

    private synchronized void shed() {
        while (heldBytes.get() > settings.maxBytes() && !connections.isEmpty()) {
            drop(CallerConnection::heldBytes, "max-bytes");
        }
    }

    @GuardedBy("this")
    private void drop(ToLongFunction<CallerConnection> cost, String limit) {
        CallerConnection connection = Collections.max(connections, Comparator.comparingLong(cost));
        closed(connection);
        dropped++;
        if (System.nanoTime() - quietUntil >= 0) {
            quietUntil = System.nanoTime() + REPEAT_WARNING_AFTER.toNanos();
            LOG.warnf(
                    "Closing the connection from %s to keep within confirmgate.connections.%s (%d closed so far)",
                    connection.remoteAddress(), limit, dropped);
        }
        connection.cut();
    }
}

package io.confirmgate.topology;

import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Reason;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.topology.Definitions.Item;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds the broker to the topology file: after each new connection, when the file changes, and at every interval. */
public final class Auditor implements AutoCloseable {

    private static final long POLL_MS = 20;
    private static final int TRIES_BEFORE_OPENING = 3;
    private static final Duration RETRY_AFTER = Duration.ofSeconds(1);
    // The next check waits for this many times what one took. Declaring writes to the broker's metadata, so it rests
    // longer.
    private static final int CYCLE_OF_READING = 4;
    private static final int CYCLE_OF_DECLARING = 15;

    private static final Outcome UNCHECKED = Outcome.notSent(
            Reason.TOPOLOGY_INCOMPLETE, "The topology has not been checked yet on this broker connection.");

    private final RabbitPublisher broker;
    private final Consumer<List<AlternateQueue>> depths;
    private final TopologyLog log;
    private final AtomicLong repairs = new AtomicLong();
    private final Thread thread = new Thread(this::checkUntilClosed, "topology-auditor");

    private volatile TopologyCheck wanted;
    private volatile @Nullable TopologyCheck lastRun;
    private volatile @Nullable MissingRoutes routes;
    private volatile TopologyReport report = TopologyReport.EMPTY;
    private volatile long checkedConnection;
    private volatile boolean checkedOnce;
    private volatile @Nullable Instant lastSuccess;
    private volatile boolean managementUp;
    private long due;

    public Auditor(
            String name,
            DefinitionsFile file,
            TopologySettings settings,
            BrokerSettings login,
            RabbitPublisher broker,
            Consumer<List<AlternateQueue>> depths) {
        this.broker = broker;
        this.depths = depths;
        this.wanted = new TopologyCheck(file.listed(), settings, login, repairs::incrementAndGet);
        this.log = new TopologyLog(name);
        log.opened(file);
        // A file that a reload brings does not shut a connection that is in use.
        checkedConnection = broker.connections();
        checkedOnce = checkedConnection > 0;
    }

    /** Changes to another file, or other settings, and checks at once. Messages flow meanwhile. */
    public void follow(DefinitionsFile file, TopologySettings settings, BrokerSettings login) {
        if (!file.listed().equals(wanted.listed)) {
            log.opened(file);
        }
        wanted = new TopologyCheck(file.listed(), settings, login, repairs::incrementAndGet);
    }

    /** Whether a check has been tried with the latest file. */
    public boolean isUpToDate() {
        return wanted.equals(lastRun);
    }

    public void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** Why a message must be held back, if it must. A broker may have come back empty, so a new connection is checked first. */
    @Nullable
    Outcome obstacleTo(Message message) {
        if (checkedConnection == 0 || checkedConnection != broker.connections()) {
            return wanted.covers(message.destination()) ? UNCHECKED : null;
        }
        MissingRoutes known = routes;
        Item gap = known == null ? null : known.inTheWayOf(message);
        return gap == null
                ? null
                : Outcome.notSent(Reason.TOPOLOGY_INCOMPLETE, "The " + gap + " is missing on the broker.");
    }

    /** Whether the first check has ended, or has been given up. */
    public boolean hasChecked() {
        return checkedOnce;
    }

    public TopologyReport report() {
        return report;
    }

    public @Nullable Instant lastSuccess() {
        return lastSuccess;
    }

    public boolean usesManagement() {
        return wanted.usesManagement();
    }

    public boolean isManagementUp() {
        return managementUp;
    }

    public long repairs() {
        return repairs.get();
    }

    @Override
    public void close() {
        thread.interrupt();
        wanted.close();
    }

    private void checkUntilClosed() {
        long triedConnection = 0;
        try {
            for (int tries = 0; true; Thread.sleep(POLL_MS)) {
                long connection = broker.connections();
                TopologyCheck check = wanted;
                TopologyCheck last = lastRun;
                if (broker.isConnected()
                        && (connection != triedConnection || !check.equals(last) || System.nanoTime() - due >= 0)) {
                    if (last != null && !last.equals(check)) {
                        last.close();
                        MissingRoutes known = routes;
                        routes = known == null ? null : known.within(check.listed);
                    }
                    tries = connection == triedConnection ? tries + 1 : 1;
                    triedConnection = connection;
                    // One item that never answers must not keep its exchanges shut.
                    if (run(check, connection) || tries >= TRIES_BEFORE_OPENING) {
                        checkedConnection = connection;
                        checkedOnce = true;
                    }
                    lastRun = check;
                }
            }
        } catch (InterruptedException stopping) {
            Optional.ofNullable(lastRun).ifPresent(TopologyCheck::close);
        }
    }

    // A check that fails leaves the last one's findings in force.
    private boolean run(TopologyCheck check, long connection) throws InterruptedException {
        long start = System.nanoTime();
        try {
            TopologyCheck.Result result = check.run((found, settled) -> {
                // What a changed file adds is about to be created, and was never lost.
                routes = settled || check.equals(lastRun) ? found : routes;
                checkedConnection = settled ? connection : checkedConnection;
            });
            managementUp = check.usesManagement() && result.managementFailure() == null;
            due = start
                    + Math.max(
                            check.interval.toNanos(),
                            result.workNanos() * (result.redeclared() ? CYCLE_OF_DECLARING : CYCLE_OF_READING));
            if (result.diff() != null) {
                report = TopologyReport.of(result.diff());
                lastSuccess = Instant.now();
            }
            log.checked(report, result.managementFailure());
            checkedOnce = true;
            if (result.diff() != null) {
                depths.accept(check.readDepths(report.alternateQueues(), result.redeclared()));
            }
            return true;
        } catch (IOException | RuntimeException e) {
            due = System.nanoTime() + RETRY_AFTER.toNanos();
            log.checked(report, "the check failed: " + e);
            return false;
        }
    }
}

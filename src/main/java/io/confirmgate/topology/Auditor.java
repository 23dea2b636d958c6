package io.confirmgate.topology;

import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.rabbitmq.Declarer;
import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.topology.TopologySettings.Mode;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Holds the broker to the topology file: after each new connection, and then at every interval. */
public final class Auditor implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Auditor.class);
    private static final long POLL_MS = 20;
    private static final int TRIES_BEFORE_OPENING = 3;
    private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

    private final Definitions listed;
    private final TopologySettings settings;
    private final @Nullable ManagementApi management;
    private final RabbitPublisher broker;
    private final Declarer declarer;
    private final Repairer repairer;
    private final Consumer<Finding> findings;
    private final Set<String> sources = new HashSet<>();
    private final Thread thread = new Thread(this::checkUntilClosed, "topology-auditor");

    private volatile Finding finding = new Finding();
    private volatile long checkedConnection;
    private volatile @Nullable Instant lastSuccess;
    private volatile boolean managementUp;
    private Set<String> reported = Set.of();
    private long due;
    private long triedConnection;
    private long tries;

    public Auditor(
            Definitions listed,
            TopologySettings settings,
            BrokerSettings login,
            RabbitPublisher broker,
            Consumer<Finding> findings) {
        this.listed = listed;
        URI uri = settings.management();
        this.management = uri == null ? null : new ManagementApi(uri, login);
        this.findings = findings;
        this.settings = settings;
        this.broker = broker;
        this.declarer = new Declarer(login);
        this.repairer = new Repairer(declarer);
        listed.bindings().forEach(binding -> sources.add(binding.source()));
        sources.addAll(listed.alternates().keySet());
        sources.addAll(listed.alternates().values());
        sources.remove("");
    }

    public void start() {
        if (listed.isEmpty()) {
            LOG.warn("Topology: the file lists nothing for the gateway's vhost, so nothing is checked");
        }
        thread.setDaemon(true);
        thread.start();
    }

    /** Whether a check has been tried since the broker connection was made. The broker may have come back empty. */
    public boolean isCurrent() {
        return checkedConnection > 0 && checkedConnection == broker.connections();
    }

    public Finding finding() {
        return finding;
    }

    public @Nullable Instant lastSuccess() {
        return lastSuccess;
    }

    public boolean usesManagement() {
        return management != null;
    }

    public boolean isManagementUp() {
        return managementUp;
    }

    public long repairs() {
        return repairer.repairs();
    }

    @Override
    public void close() {
        thread.interrupt();
        declarer.close();
    }

    private void checkUntilClosed() {
        try {
            while (true) {
                if (broker.isConnected() && (broker.connections() != triedConnection || System.nanoTime() - due >= 0)) {
                    long connection = broker.connections();
                    tries = connection == triedConnection ? tries + 1 : 1;
                    triedConnection = connection;
                    dueIn(settings.checkInterval());
                    // One item that never answers must not keep all publishing shut.
                    if (check() || tries >= TRIES_BEFORE_OPENING) {
                        checkedConnection = connection;
                    }
                }
                Thread.sleep(POLL_MS);
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    // A check that fails leaves the last finding in force.
    private boolean check() throws InterruptedException {
        Set<String> problems = new HashSet<>();
        boolean finished = true;
        Survey survey = new Survey(listed);
        try {
            boolean read = readInto(survey, problems);
            if (read) {
                // Hold back the affected messages already while the repair runs.
                finding = new Finding(survey);
            }
            if (settings.mode() == Mode.DECLARE && !(read && survey.missing.isEmpty())) {
                if (read) {
                    repairer.repair(survey);
                } else {
                    repairer.redeclare(survey);
                }
                finding = new Finding(survey);
            }
            if (read || settings.mode() == Mode.DECLARE) {
                lastSuccess = Instant.now();
            }
            findings.accept(finding);
        } catch (IOException | RuntimeException e) {
            problems.add("the check failed: " + e);
            dueIn(RETRY_AFTER);
            finished = false;
        }
        problems.addAll(finding.problems());
        report(problems);
        return finished;
    }

    private boolean readInto(Survey survey, Set<String> problems) throws InterruptedException {

        if (management == null) {
            return false;
        }
        try {
            survey.compareWith(management.read(sources));
            managementUp = true;
        } catch (IOException e) {
            problems.add("the management API cannot be read: " + e.getMessage());
            managementUp = false;
        }
        return managementUp;
    }

    private void dueIn(Duration time) {
        due = System.nanoTime() + time.toNanos();
    }

    private void report(Set<String> problems) {
        problems.stream()
                .filter(problem -> !reported.contains(problem))
                .forEach(problem -> LOG.warnf("Topology: %s", problem));
        if (problems.isEmpty() && !reported.isEmpty()) {
            LOG.info("Topology: the broker agrees with the file again");
        }
        reported = problems;
    }
}

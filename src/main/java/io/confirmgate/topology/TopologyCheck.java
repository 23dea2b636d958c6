package io.confirmgate.topology;

import io.confirmgate.message.Destination;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.rabbitmq.Declarer;
import io.confirmgate.topology.Definitions.Item;
import io.confirmgate.topology.TopologySettings.Mode;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Compares the broker with one topology file, and repairs it if the mode says so. It runs on one thread. */
final class TopologyCheck implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(TopologyCheck.class);

    /** Hears which messages to hold back, as soon as that is known. {@code settled}: no repair is still to come. */
    interface Listener {
        void found(MissingRoutes routes, boolean settled);
    }

    /** {@code report} is null if nothing could be learned, and {@code managementFailure} if the API was read or is not used. */
    record Result(@Nullable TopologyReport report, @Nullable String managementFailure, boolean redeclared) {}

    final Definitions listed;
    final Duration interval;
    private final Set<Destination.Group> destinations = new HashSet<>();
    private final Mode mode;
    private final @Nullable ManagementApi management;
    private final Declarer declarer;
    private final Runnable countRepair;
    private Set<Item> invalid = Set.of();

    TopologyCheck(Definitions listed, TopologySettings settings, BrokerSettings broker, Runnable countRepair) {
        URI uri = settings.management();
        this.listed = listed;
        this.interval = settings.checkInterval();
        this.mode = settings.mode();
        this.management = uri == null ? null : new ManagementApi(uri, broker);
        this.declarer = new Declarer(() -> broker);
        this.countRepair = countRepair;
        listed.exchangeNames().forEach(name -> destinations.add(new Destination.Group(false, name)));
        listed.queueNames().forEach(name -> destinations.add(new Destination.Group(true, name)));
    }

    boolean covers(Destination destination) {
        return destinations.contains(destination.group());
    }

    boolean usesManagement() {
        return management != null;
    }

    Result run(Listener listener) throws IOException, InterruptedException {
        TopologyDiff diff = new TopologyDiff(listed);
        String managementFailure = readInto(diff);
        boolean read = management != null && managementFailure == null;
        if (!read && mode == Mode.VERIFY) {
            return new Result(null, managementFailure, false);
        }
        Repairer repairer = new Repairer(declarer, diff, countRepair);
        if (!read) {
            repairer.redeclare();
        } else if (mode == Mode.DECLARE && !diff.missing.isEmpty()) {
            diff.invalid.addAll(invalid);
            listener.found(new MissingRoutes(diff), false);
            diff.invalid.clear();
            repairer.repair();
        }
        invalid = diff.invalid;
        listener.found(new MissingRoutes(diff), true);
        if (!read) {
            repairer.findConflicts();
            repairer.findUnlistedAlternates();
        }
        return new Result(
                TopologyReport.of(diff, queue -> depthOf(queue, read ? management : null)), managementFailure, !read);
    }

    @Override
    public void close() {
        declarer.close();
    }

    private @Nullable String readInto(TopologyDiff diff) throws InterruptedException {
        try {
            if (management != null) {
                diff.compareWith(management.read(listed));
            }
            return null;
        } catch (IOException e) {
            return "the management API cannot be read: " + e.getMessage();
        }
    }

    // One stuck queue must not fail the check.
    private @Nullable Long depthOf(String queue, @Nullable ManagementApi api) {
        try {
            return api == null ? declarer.depthOf(queue) : api.depthOf(queue);
        } catch (IOException e) {
            LOG.debug("A queue's depth could not be read", e);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        return null;
    }
}

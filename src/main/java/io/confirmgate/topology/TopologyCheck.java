package io.confirmgate.topology;

import io.confirmgate.message.Destination;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.rabbitmq.Declarer;
import io.confirmgate.topology.Definitions.Item;
import io.confirmgate.topology.TopologySettings.Mode;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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

    /**
     * @param diff null if nothing could be learned
     * @param managementFailure null if the API was read, or is not used
     * @param workNanos how long the broker was kept busy
     */
    record Result(
            @Nullable TopologyDiff diff, @Nullable String managementFailure, boolean redeclared, long workNanos) {}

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
        long start = System.nanoTime();
        TopologyDiff diff = new TopologyDiff(listed);
        String managementFailure = readInto(diff);
        boolean read = management != null && managementFailure == null;
        if (!read && mode == Mode.VERIFY) {
            return new Result(null, managementFailure, false, 0);
        }
        Repairer repairer = new Repairer(declarer, diff, countRepair);
        if (!read) {
            // Waiting for an API that did not answer was no work.
            start = System.nanoTime();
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
        return new Result(diff, managementFailure, !read, System.nanoTime() - start);
    }

    /** The depths of the queues behind alternate exchanges. A stuck one is waited for once, and ends the reading. */
    List<AlternateQueue> readDepths(Map<String, Set<String>> queuesByExchange, boolean redeclared)
            throws InterruptedException {
        List<AlternateQueue> read = new ArrayList<>();
        Map<String, Long> depths = new HashMap<>();
        try {
            for (Map.Entry<String, Set<String>> behind : queuesByExchange.entrySet()) {
                for (String queue : behind.getValue()) {
                    Long depth = depths.get(queue);
                    depth = depth != null
                            ? depth
                            : redeclared || management == null ? declarer.depthOf(queue) : management.depthOf(queue);
                    depths.put(queue, depth);
                    read.add(new AlternateQueue(behind.getKey(), queue, depth));
                }
            }
        } catch (IOException e) {
            LOG.debug("A queue's depth could not be read", e);
        }
        return read;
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
}

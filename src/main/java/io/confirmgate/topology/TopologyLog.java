package io.confirmgate.topology;

import io.confirmgate.topology.Definitions.Item;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Logs each problem with the topology once, when it appears. */
final class TopologyLog {
    private static final Logger LOG = Logger.getLogger(Auditor.class);
    private static final int MOST_NAMED = 20;

    private Set<String> logged = Set.of();

    void opened(DefinitionsFile file) {
        if (file.listed().items().findAny().isEmpty()) {
            LOG.warn("Topology: the file lists nothing for the gateway's vhost, so nothing is checked");
        }
        if (!file.skipped().isEmpty()) {
            LOG.warnf(
                    "Topology: skipping %d temporary item(s), which belong to clients' connections: %s",
                    file.skipped().size(),
                    file.skipped().stream()
                            .limit(MOST_NAMED)
                            .map(Item::toString)
                            .collect(Collectors.joining("; ")));
        }
    }

    void checked(TopologyReport report, @Nullable String failure) {
        Set<String> problems = new LinkedHashSet<>(report.problems());
        if (failure != null) {
            problems.add(failure);
        }
        problems.stream()
                .filter(problem -> !logged.contains(problem))
                .forEach(problem -> LOG.warnf("Topology: %s", problem));
        if (problems.isEmpty() && !logged.isEmpty()) {
            LOG.info("Topology: the broker agrees with the file again");
        }
        logged = problems;
    }
}

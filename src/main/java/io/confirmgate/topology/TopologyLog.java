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

    private final String topic;
    private Set<String> logged = Set.of();

    TopologyLog(String broker) {
        topic = broker.equals("default") ? "Topology:" : "Topology: on " + broker + ",";
    }

    void opened(DefinitionsFile file) {
        if (file.listed().items().findAny().isEmpty()) {
            LOG.warnf("%s the file lists nothing for the vhost, so nothing is checked", topic);
        }
        if (!file.skipped().isEmpty()) {
            LOG.warnf(
                    "%s skipping %d temporary item(s), which belong to clients' connections: %s",
                    topic,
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
                .forEach(problem -> LOG.warnf("%s %s", topic, problem));
        if (problems.isEmpty() && !logged.isEmpty()) {
            LOG.infof("%s the broker agrees with the file again", topic);
        }
        logged = problems;
    }
}

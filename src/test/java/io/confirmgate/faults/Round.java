package io.confirmgate.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.confirmgate.faults.Audit.Breach;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The record of one fault under load. */
final class Round {
    final Scenario scenario;
    final Queue<Letter> letters = new ConcurrentLinkedQueue<>();
    /** Breaches that belong to no one letter. */
    final List<Breach> incidents = new ArrayList<>();

    /** A batch is one. */
    long requests;

    private final Timeline timeline;

    Round(Scenario scenario, Timeline timeline) {
        this.timeline = timeline;
        this.scenario = scenario;
    }

    /** Worked out on each call, since a later drain may still turn up a copy. */
    List<Breach> breaches() {
        var breaches = new ArrayList<>(incidents);
        letters.forEach(letter -> breaches.addAll(Audit.of(letter, scenario.silence(), timeline)));
        return breaches;
    }

    /** For each broken promise, how often it was broken and the first few cases. Empty if all were kept. */
    List<String> findings() {
        return breaches().stream()
                .collect(groupingBy(Breach::promise, TreeMap::new, mapping(Breach::evidence, toList())))
                .entrySet()
                .stream()
                .map(broken -> "%n%s: %s, %d times%n  %s"
                        .formatted(
                                scenario.name(),
                                broken.getKey(),
                                broken.getValue().size(),
                                broken.getValue().stream().limit(3).collect(joining("\n  "))))
                .toList();
    }
}

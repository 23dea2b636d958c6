package io.confirmgate.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The long form of the fault suite. Its name keeps it out of scripts/test; scripts/soak runs it. */
class Soak {
    private static final int LAPS = Integer.getInteger("soak.laps", 4);
    private static final long CONFIRMATIONS = Long.getLong("soak.confirmations", 24_000);

    private final List<Round> rounds = new ArrayList<>();

    @Test
    void noAnswerIsWrongUnderAnyFault() {
        try {
            try (var node = new NodeFaults(UnaryOperator.identity())) {
                play(node.stage, Scenario.chosen(node.scenarios()));
            }
            try (var cluster = new ClusterFaults()) {
                play(cluster.stage, Scenario.chosen(cluster.scenarios()));
            }
        } finally {
            System.out.println(ResultTable.of(rounds));
        }
        assertThat(rounds).isNotEmpty().flatMap(Round::findings).isEmpty();
    }

    private void play(Stage stage, List<Scenario> scenarios) {
        for (int lap = 1; lap <= LAPS; lap++) {
            for (Scenario scenario : scenarios) {
                long start = System.nanoTime();
                Round round = stage.play(scenario, CONFIRMATIONS);
                rounds.add(round);
                System.out.printf(
                        "lap %d, %s: %d messages in %d s, %d breaches%n",
                        lap,
                        scenario.name(),
                        round.letters.size(),
                        (System.nanoTime() - start) / 1_000_000_000,
                        round.breaches().size());
                round.findings().forEach(System.out::println);
            }
        }
    }
}

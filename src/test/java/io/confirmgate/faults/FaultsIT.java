package io.confirmgate.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.confirmgate.faults.Audit.Breach;
import io.confirmgate.faults.Audit.Promise;
import io.confirmgate.testing.Slow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;

/** The short form of the soak: each fault of a single node once, and the proof that the audit can fail. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Slow
class FaultsIT {
    private static final int CONFIRMATIONS = 2000;

    private final Lies lies = new Lies();
    private final NodeFaults node = new NodeFaults(lies::filter);
    private final List<Round> honestRounds = new ArrayList<>();

    @AfterAll
    void noLaterDrainTurnedUpARefusedMessage() {
        node.close();
        assertThat(honestRounds).flatMap(Round::findings).isEmpty();
    }

    @TestFactory
    Stream<DynamicTest> noAnswerIsWrongUnderAFault() {
        return Scenario.chosen(node.scenarios()).stream()
                .map(scenario -> dynamicTest(scenario.name(), () -> {
                    Round round = node.stage.play(scenario, CONFIRMATIONS);
                    assertThat(round.findings()).isEmpty();
                    honestRounds.add(round);
                }));
    }

    @Test
    void theAuditCatchesAGatewayThatHearsNoReturns() {
        assertAuditFindsLostMessages(() -> {
            lies.dropReturns = true;
            node.stage.endure(lies.untilTold(() -> lies.dropReturns = false), 202);
        });
    }

    @Test
    void theAuditCatchesAGatewayThatTakesEveryPublishForConfirmed() {
        lies.ackEverything = true;
        try {
            assertAuditFindsLostMessages(() -> node.stage.endure(lies.untilTold(node.fullQueue()), 202));
        } finally {
            lies.ackEverything = false;
        }
    }

    private void assertAuditFindsLostMessages(Runnable lie) {
        Round round = node.stage.play(new Scenario("a lie", lie), CONFIRMATIONS);

        assertThat(round.breaches()).map(Breach::promise).containsOnly(Promise.CONFIRMED_IS_STORED);
    }
}

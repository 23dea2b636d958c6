package io.confirmgate.topology;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Reason;
import io.confirmgate.message.Publisher;
import java.util.ArrayList;
import java.util.List;

/** Keeps back the messages that would be confirmed without reaching every queue that the file lists for them. */
public final class TopologyGate implements Publisher {
    private static final Outcome UNCHECKED = Outcome.notSent(
            Reason.TOPOLOGY_INCOMPLETE, "The topology has not been checked yet on this broker connection.");

    private final Publisher inner;
    private final Auditor auditor;

    public TopologyGate(Publisher inner, Auditor auditor) {
        this.inner = inner;
        this.auditor = auditor;
    }

    @Override
    public void publish(List<Attempt> attempts) {
        if (!auditor.isCurrent()) {
            attempts.forEach(attempt -> attempt.settle(UNCHECKED));
            return;
        }
        Finding finding = auditor.finding();
        List<Attempt> clear = new ArrayList<>(attempts.size());
        for (Attempt attempt : attempts) {
            Definitions.Item gap = finding.inTheWayOf(attempt.message().destination());
            if (gap == null) {
                clear.add(attempt);
            } else {
                attempt.settle(
                        Outcome.notSent(Reason.TOPOLOGY_INCOMPLETE, "The " + gap + " is missing on the broker."));
            }
        }
        inner.publish(clear);
    }
}

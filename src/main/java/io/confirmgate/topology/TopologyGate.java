package io.confirmgate.topology;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Publisher;
import java.util.ArrayList;
import java.util.List;

/** Keeps back the messages that would be confirmed without reaching every queue that the file lists for them. */
public final class TopologyGate implements Publisher {
    private final Publisher inner;
    private final Auditor auditor;

    public TopologyGate(Publisher inner, Auditor auditor) {
        this.inner = inner;
        this.auditor = auditor;
    }

    @Override
    public void publish(List<Attempt> attempts) {
        List<Attempt> clear = new ArrayList<>(attempts.size());
        for (Attempt attempt : attempts) {
            Outcome obstacle = auditor.obstacleTo(attempt.message());
            if (obstacle == null) {
                clear.add(attempt);
            } else {
                attempt.settle(obstacle);
            }
        }
        inner.publish(clear);
    }
}

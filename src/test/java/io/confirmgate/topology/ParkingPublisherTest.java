package io.confirmgate.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.admission.Admission;
import io.confirmgate.admission.ManualLoop;
import io.confirmgate.admission.Submissions;
import io.confirmgate.admission.Workers;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Recording;
import io.confirmgate.testing.TestSettings;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParkingPublisherTest {
    @ParameterizedTest(name = "written: {0}")
    @ValueSource(booleans = {true, false})
    void aCopyThatMissesTheDeadlineLeavesA422AndHoldsRoomOnlyIfItWasWritten(boolean written) {
        Recording broker = new Recording();
        ManualLoop loop = new ManualLoop();
        Admission admission = new Admission(
                TestSettings.queue(10, 100),
                new ParkingPublisher(broker, "park", parked -> {}),
                new Workers(Runnable::run),
                late -> {});
        List<Outcome> reply = new ArrayList<>();
        Submissions.submit(
                admission,
                loop,
                Submissions.CLIENT,
                List.of(new MessageBuilder().exchange("orders").build(new byte[1])),
                reply::addAll);
        broker.attempts.get(0).settle(Outcome.unroutable(new Outcome.Returned(312, "NO_ROUTE", null)));
        if (written) {
            broker.attempts.get(1).claim();
        }

        loop.passOldestDeadline();

        assertThat(reply)
                .extracting(outcome -> outcome.returned().parking().parked())
                .containsExactly(false);
        assertThat(reply.get(0).detail()).contains(written ? "before the deadline" : "could not be sent");
        assertThat(admission.capacity().pendingMessages()).isEqualTo(written ? 1 : 0);
        broker.attempts.get(1).settle(Outcome.CONFIRMED);
        assertThat(admission.capacity().pendingMessages()).isZero();
    }
}

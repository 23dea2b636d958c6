package io.confirmgate.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Recording;
import io.confirmgate.testing.TestSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairSharesTest {
    private static final int LIMIT = 1000;

    private final Recording broker = new Recording();
    private final ManualLoop loop = new ManualLoop();
    private final Admission admission =
            new Admission(TestSettings.queue(LIMIT, 1 << 30), broker, new Workers(Runnable::run), late -> {});

    @Test
    void aClientAloneMayUseItAllAndTheNextStillGetsItsShareWhileTheFirstGetsNoMore() {
        assertThat(fill("greedy", "a")).isEqualTo(LIMIT);

        assertThat(fill("quiet", "a")).isBetween(LIMIT / 3, LIMIT / 2);
        assertThat(fill("greedy", "a")).isZero();
        assertThat(post("third", "a", "orders", 10)).isTrue();
    }

    @Test
    void aClientThatHasFilledAnExchangeLeavesAnotherItsOwnShareOfThatExchange() {
        while (post("greedy", "a", "orders", 1)) {}

        assertThat(IntStream.range(0, LIMIT / 3).allMatch(i -> post("quiet", "a", "orders", 1)))
                .isTrue();
    }

    @Test
    void aBrokerThatIsFullLeavesRoomForAnotherHoweverManyClientsItHas() {
        admission.capacity().divideAmongBrokers(2);
        for (int client = 0; client < 20; client++) {
            fill("client" + client, "stuck");
        }

        assertThat(post("other", "healthy", "orders", LIMIT / 4)).isTrue();
    }

    @Test
    void inAnyHistoryTheReserveBoundsTheTotalASmallClientGetsInAndAllRoomComesBack() {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            admission.capacity().divideAmongBrokers(1 + seed % 2);
            for (int step = 0; step < 200; step++) {
                int client = random.nextInt(3);
                post(
                        "greedy" + client,
                        seed % 2 == 0 ? "a" : "broker" + client % 2,
                        "e" + random.nextInt(30),
                        1 + random.nextInt(100));
                for (int i = random.nextInt(20); i > 0 && !broker.attempts.isEmpty(); i--) {
                    broker.attempts.remove(0).settle(Outcome.CONFIRMED);
                }

                assertThat(admission.capacity().pendingMessages())
                        .as("seed %d", seed)
                        .isLessThanOrEqualTo(LIMIT * 3 / 2);
                assertThat(post("quiet", seed % 2 == 0 ? "a" : "broker0", "e0", 1))
                        .as("seed %d", seed)
                        .isTrue();
                broker.attempts.remove(broker.attempts.size() - 1).settle(Outcome.CONFIRMED);
            }
            broker.attempts.forEach(attempt -> attempt.settle(Outcome.CONFIRMED));
            broker.attempts.clear();
            assertThat(admission.capacity().pendingMessages()).isZero();
        }
    }

    @Test
    void clientsTakeTurnsAtTheWorkers() {
        List<Runnable> threads = new ArrayList<>();
        Workers workers = new Workers(threads::add);
        List<String> done = new ArrayList<>();
        for (String client : List.of("greedy", "greedy", "greedy", "quiet")) {
            workers.of(Submissions.sender(client, "a")).execute(() -> done.add(client));
        }

        threads.forEach(Runnable::run);

        assertThat(done).containsExactly("greedy", "quiet", "greedy", "greedy");
    }

    private int fill(String client, String brokerName) {
        int admitted = 0;
        while (post(client, brokerName, UUID.randomUUID().toString(), 1)) {
            admitted++;
        }
        return admitted;
    }

    private boolean post(String client, String brokerName, String exchange, int messages) {
        List<Outcome> reply = new ArrayList<>();
        Message message = new MessageBuilder().exchange(exchange).build(new byte[1]);
        Submissions.submit(
                admission,
                loop,
                Submissions.sender(client, brokerName),
                Collections.nCopies(messages, message),
                reply::addAll);
        return reply.isEmpty();
    }
}

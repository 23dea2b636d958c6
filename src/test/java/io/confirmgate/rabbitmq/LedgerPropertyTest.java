package io.confirmgate.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.admission.Admission;
import io.confirmgate.admission.ManualLoop;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Recording;
import io.confirmgate.testing.TestSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Drives the queue, the pool and the ledgers against a model broker, in seeded random interleavings. */
class LedgerPropertyTest {
    @Test
    void eachMessageGetsOneTrueVerdictAndAllCapacityComesBack() {
        Set<Kind> seen = EnumSet.noneOf(Kind.class);
        for (int seed = 0; seed < 300; seed++) {
            World world = new World(seed, true);
            world.run();
            world.replies.values().forEach(reply -> seen.add(reply.kind()));
        }
        assertThat(seen)
                .contains(
                        Kind.CONFIRMED,
                        Kind.UNROUTABLE,
                        Kind.NACKED,
                        Kind.UNKNOWN,
                        Kind.NOT_SENT,
                        Kind.EXCHANGE_NOT_FOUND,
                        Kind.FORBIDDEN,
                        Kind.TOO_LARGE);
    }

    @Test
    void withNoFaultButAMissingExchangeNothingIsUnknownOrLeftWaiting() {
        for (int seed = 0; seed < 100; seed++) {
            World world = new World(seed, false);
            world.run();
            assertThat(world.replies.values())
                    .as("seed %d", seed)
                    .noneMatch(reply -> reply.kind() == Kind.UNKNOWN || reply.kind() == Kind.NOT_SENT);
        }
    }

    private static final class World {
        final IdentityHashMap<Message, Outcome> replies = new IdentityHashMap<>();

        private final int seed;
        private final boolean faults;
        private final Random random;
        private final ChannelPool pool;
        private final Admission admission;
        private final Recording admitted = new Recording();
        private final ManualLoop loop = new ManualLoop();
        private final List<ModelChannel> channels = new ArrayList<>();
        private final List<Message> posted = new ArrayList<>();
        private final IdentityHashMap<Message, Kind> fates = new IdentityHashMap<>();
        private final IdentityHashMap<Message, ChannelPool.Write> writes = new IdentityHashMap<>();
        private final Set<Message> decided = Collections.newSetFromMap(new IdentityHashMap<>());
        private long clock;

        World(int seed, boolean faults) {
            this.seed = seed;
            this.faults = faults;
            this.random = new Random(seed);
            this.pool = new ChannelPool(1 + random.nextInt(12));
            this.admission = new Admission(
                    TestSettings.queue(faults ? 60 : 100_000, 1 << 30), admitted, Runnable::run, late -> {});
        }

        void run() {
            for (int step = 0; step < 1500; step++) {
                int dice = random.nextInt(100);
                if (dice < 4) {
                    post();
                } else if (faults && dice == 4) {
                    loop.passOldestDeadline();
                } else if (faults && dice == 5 && !channels.isEmpty()) {
                    deliver(pool.abandon(anyChannel().pooled, Outcome.unknown("")));
                } else if (dice == 6) {
                    pool.forgetEmptyLanes();
                } else {
                    work();
                }
            }
            for (int step = 0; step < 200_000 && admission.capacity().pendingMessages() > 0; step++) {
                work();
            }
            audit();
        }

        private void post() {
            List<Message> request = new ArrayList<>();
            for (int items = 1 + random.nextInt(4); items > 0; items--) {
                request.add(new MessageBuilder()
                        .exchange(List.of("a", "a", "a", "b", "", "missing").get(random.nextInt(6)))
                        .routingKey("key" + random.nextInt(2))
                        .id("id" + random.nextInt(4))
                        .build(new byte[random.nextInt(20) == 0 ? random.nextInt(20_000) : 1]));
            }
            posted.addAll(request);
            admission.arrive(loop).submit("client", request, 0, outcomes -> {
                for (int i = 0; i < request.size(); i++) {
                    assertThat(replies.put(request.get(i), outcomes.get(i)))
                            .as("a second answer, seed %d", seed)
                            .isNull();
                }
            });
            pool.enqueue(List.copyOf(admitted.attempts), ++clock);
            admitted.attempts.clear();
        }

        private void work() {
            int dice = random.nextInt(8);
            if (dice == 0 || channels.isEmpty()) {
                if (pool.needsSpare()) {
                    channels.add(new ModelChannel(fates));
                    pool.add(channels.get(channels.size() - 1).pooled);
                }
            } else if (dice < 3) {
                write();
            } else if (dice < 5) {
                anyChannel().routeOne(random, faults);
            } else if (dice == 5) {
                anyChannel().confirmSome(random);
            } else {
                deliver(anyChannel().deliverOne(pool));
            }
        }

        private void write() {
            ChannelPool.Write write = pool.next(++clock);
            if (write != null) {
                assertThat(writes.put(write.attempt().message(), write))
                        .as("a second write, seed %d", seed)
                        .isNull();
                assertThat(write.channel().lane.group)
                        .isEqualTo(write.attempt().message().destination().group());
                channels.stream()
                        .filter(channel -> channel.pooled == write.channel())
                        .findAny()
                        .orElseThrow()
                        .write(write);
            }
        }

        // Mostly a channel with messages in flight; now and then one that was given up and still sends replies.
        private ModelChannel anyChannel() {
            List<ModelChannel> busy = channels.stream()
                    .filter(channel -> !channel.pooled.ledger.isEmpty())
                    .toList();
            List<ModelChannel> from = busy.isEmpty() || random.nextInt(4) == 0 ? channels : busy;
            return from.get(random.nextInt(from.size()));
        }

        private void deliver(List<Verdict> verdicts) {
            for (Verdict verdict : verdicts) {
                assertThat(decided.add(verdict.attempt().message()))
                        .as("a second verdict, seed %d", seed)
                        .isTrue();
                verdict.attempt().settle(verdict.outcome());
            }
        }

        private void audit() {
            assertThat(admission.capacity().pendingMessages())
                    .as("seed %d", seed)
                    .isZero();
            assertThat(admission.capacity().pendingBytes()).as("seed %d", seed).isZero();
            assertThat(replies).hasSize(posted.size());
            replies.forEach((message, reply) -> {
                switch (reply.kind()) {
                    case UNKNOWN ->
                        assertThat(writes.containsKey(message))
                                .as("seed %d", seed)
                                .isTrue();
                    case NOT_SENT ->
                        assertThat(writes.containsKey(message))
                                .as("seed %d", seed)
                                .isFalse();
                    case EXCHANGE_NOT_FOUND ->
                        assertThat(message.destination().exchange())
                                .as("seed %d", seed)
                                .isEqualTo("missing");
                    default -> assertThat(reply.kind()).as("seed %d", seed).isEqualTo(fates.get(message));
                }
            });
        }
    }
}

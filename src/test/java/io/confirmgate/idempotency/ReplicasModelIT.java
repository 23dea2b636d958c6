package io.confirmgate.idempotency;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.admission.Limits;
import io.confirmgate.admission.Reservation;
import io.confirmgate.admission.Submissions;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.testing.TestSettings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Three replicas and a real Redis, with every order of events that a seed gives. */
class ReplicasModelIT {
    private static final int SEEDS = Integer.getInteger("model.seeds", 150);
    private static final Limits LIMITS = TestSettings.queue(1000, 1 << 20);
    private static final List<Outcome> VERDICTS = List.of(
            Outcome.CONFIRMED,
            Outcome.NACKED,
            Outcome.unknown(""),
            Outcome.unroutable(new Outcome.Returned(312, "NO_ROUTE", null)));

    private static ModelRedis redis;

    enum Trouble {
        NONE,
        KILLED_REPLICA,
        PAUSED_REPLICA,
        FAILOVER_THAT_DROPS_WRITES,
        NO_ANSWER_FROM_REDIS,
        RELEASE_0_1_0_BESIDE
    }

    /** What really became of one id. */
    private static final class Truth {
        final Set<Byte> confirmed = new HashSet<>();
        final Set<Byte> everWritten = new HashSet<>();
        int inFlight;
        boolean mayBeStored;

        /** Some caller has heard so. */
        boolean knownToBeInDoubt;

        /** Met the trouble, and so may be published twice. */
        boolean excused;
    }

    private final List<ModelReplica> replicas = new ArrayList<>();
    private final Map<String, Truth> truths = new TreeMap<>();
    private final List<String> breaches = new ArrayList<>();
    private Map<String, String> lastReplicated;
    private Random random;

    @BeforeAll
    static void start() {
        redis = new ModelRedis();
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @ParameterizedTest
    @EnumSource
    void noAnswerIsFalseNoIdStaysBlockedAndOnlyTroubleMakesACopy(Trouble trouble) {
        for (int seed = 0; seed < SEEDS; seed++) {
            reset(seed);
            for (int step = 0; step < 250; step++) {
                ModelReplica replica = replicas.get(random.nextInt(replicas.size()));
                if (random.nextInt(40) == 0) {
                    cause(trouble, replica);
                } else if (!replica.paused) {
                    advance(replica, "id" + (step / 50 + random.nextInt(2)));
                }
            }
            finishEverything();
            truths.forEach(this::requireNotBlocked);
            assertThat(breaches).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void aMessageCostsTwoCallsAndADuplicateOne() {
        reset(0);
        replicas.get(0).post(message("id", 0), reply -> {});
        settleCalls();
        writeNext(replicas.get(0));
        giveVerdict(replicas.get(0), Outcome.CONFIRMED);
        settleCalls();
        replicas.get(1).post(message("id", 0), reply -> {});
        settleCalls();

        assertThat(replicas).map(replica -> replica.calls).containsExactly(2, 1, 0);
    }

    @Test
    void aRepeatGetsTheVerdictThatItWaitedForOnAnotherReplicaAndIsNotPublished() {
        for (Outcome verdict : VERDICTS.subList(0, 3)) {
            reset(0);
            List<Kind> told = new ArrayList<>();
            replicas.forEach(replica -> replica.post(message("id", 0), reply -> told.add(reply.kind())));
            settleCalls();
            writeNext(replicas.get(0));
            giveVerdict(replicas.get(0), verdict);
            settleCalls();
            replicas.forEach(ModelReplica::fireTimers);
            settleCalls();

            assertThat(told).hasSize(3).containsOnly(verdict.kind());
            assertThat(replicas).allMatch(replica -> replica.unwritten.attempts.isEmpty());
        }
    }

    @Test
    void anIdThatOneReplicaFreedIsFreeOnTheOneThatLostItsChannel() {
        reset(0);

        assertThat(List.of(
                        exchange(0, 0, Outcome.unknown("")),
                        exchange(1, 0, Outcome.NACKED),
                        exchange(0, 1, Outcome.CONFIRMED)))
                .containsExactly(Kind.UNKNOWN, Kind.NACKED, Kind.CONFIRMED);
    }

    @Test
    void aVerdictThatRedisMissedIsToldAgain() {
        reset(0);
        ModelReplica first = replicas.get(0);
        first.post(message("id", 0), reply -> {});
        settleCalls();
        writeNext(first);
        giveVerdict(first, VERDICTS.get(3));
        first.reachRedis(steps -> null);
        first.hearRedis();
        first.fireTimers();
        settleCalls();

        assertThat(exchange(1, 1, Outcome.CONFIRMED)).isEqualTo(Kind.CONFIRMED);
    }

    /** One request from start to end, to which the broker gives this verdict if it is asked. */
    private Kind exchange(int replica, int content, Outcome verdict) {
        List<Outcome> told = new ArrayList<>();
        replicas.get(replica).post(message("id", content), told::add);
        settleCalls();
        writeNext(replicas.get(replica));
        giveVerdict(replicas.get(replica), verdict);
        settleCalls();
        return told.get(0).kind();
    }

    private void reset(int seed) {
        random = new Random(seed);
        lastReplicated = Map.of();
        redis.restore(lastReplicated);
        truths.clear();
        replicas.clear();
        Stream.generate(() -> new ModelReplica(LIMITS)).limit(3).forEach(replicas::add);
    }

    private void advance(ModelReplica replica, String id) {
        switch (random.nextInt(14)) {
            case 0, 1 -> {
                Message message = message(id, random.nextInt(8) / 7);
                replica.post(message, judgeOf(message));
            }
            case 2 -> {
                Message message = message(id, 0);
                replica.review(message, Reservation.FULL, judgeOf(message));
            }
            case 3, 4, 5 -> replica.reachRedis(redis::run);
            case 6, 7, 8 -> replica.hearRedis();
            case 9, 10 -> writeNext(replica);
            case 11 -> giveVerdict(replica, VERDICTS.get(random.nextInt(VERDICTS.size())));
            case 12 -> replica.fireTimers();
            default -> replica.loop.passOldestDeadline();
        }
    }

    private void cause(Trouble trouble, ModelReplica replica) {
        switch (trouble) {
            case KILLED_REPLICA -> {
                replica.written.forEach(attempt -> record(attempt.message(), Outcome.unknown("")));
                // Its verdicts die with it unless Redis has them.
                replica.idsInUnsentCalls(truths.keySet(), id -> Hashes.of(Submissions.CLIENT, message(id, 0)))
                        .forEach(id -> truths.get(id).excused = true);
                replicas.set(replicas.indexOf(replica), new ModelReplica(LIMITS));
                if (random.nextBoolean()) {
                    lapseTheLeasesOfTheDead();
                }
            }
            case PAUSED_REPLICA -> {
                replica.paused = !replica.paused;
                if (replica.paused) {
                    redis.lapse(replica.tokens::contains);
                    excuseAllSoFar();
                }
            }
            case FAILOVER_THAT_DROPS_WRITES -> {
                if (random.nextBoolean()) {
                    redis.restore(lastReplicated);
                    excuseAllSoFar();
                }
                lastReplicated = redis.snapshot();
            }
            case NO_ANSWER_FROM_REDIS ->
                replica.reachRedis(steps -> {
                    if (random.nextBoolean()) {
                        redis.run(steps);
                    }
                    excuseAllSoFar();
                    return null;
                });
            case RELEASE_0_1_0_BESIDE -> publishAsRelease010(message("id" + random.nextInt(6), 0));
            case NONE -> {}
        }
    }

    /** It sees no claim, and no key of version 2. */
    private void publishAsRelease010(Message message) {
        Hashes hashes = Hashes.of(Submissions.CLIENT, message);
        Truth truth = truthOf(message);
        truth.excused |= !truth.everWritten.isEmpty() || replicas.stream().anyMatch(replica -> replica.pending() > 0);
        truth.everWritten.add(message.body()[0]);
        truth.inFlight++;
        record(message, Outcome.CONFIRMED);
        redis.set(
                SharedIds.VERSION_1_PREFIX + hashes.key().hex(),
                hashes.content().hex());
    }

    private Consumer<Outcome> judgeOf(Message message) {
        Truth truth = truthOf(message);
        boolean doubted = truth.knownToBeInDoubt;
        return reply -> {
            if (reply.is(Kind.CONFIRMED) && !truth.confirmed.contains(message.body()[0])) {
                breaches.add("202 for " + message.id() + ", which was not confirmed");
            }
            if (reply.isTurnedAway() && doubted && !truth.excused) {
                breaches.add("503 for " + message.id() + ", which is in doubt");
            }
            truth.knownToBeInDoubt |= reply.is(Kind.CONFIRMED) || (reply.leavesDoubt() && truth.mayBeStored);
        };
    }

    private void writeNext(ModelReplica replica) {
        Attempt attempt = replica.unwritten.attempts.isEmpty() ? null : replica.unwritten.attempts.remove(0);
        if (attempt != null && attempt.claim()) {
            Truth truth = truthOf(attempt.message());
            if (!truth.excused && (truth.inFlight > 0 || !truth.confirmed.isEmpty())) {
                breaches.add("an extra copy of " + attempt.message().id());
            }
            truth.inFlight++;
            truth.everWritten.add(attempt.message().body()[0]);
            replica.written.add(attempt);
        }
    }

    private void giveVerdict(ModelReplica replica, Outcome verdict) {
        if (!replica.written.isEmpty()) {
            Attempt attempt = replica.written.remove(random.nextInt(replica.written.size()));
            record(attempt.message(), verdict);
            attempt.settle(verdict);
        }
    }

    private void record(Message message, Outcome verdict) {
        Truth truth = truthOf(message);
        truth.inFlight--;
        truth.mayBeStored |= verdict.leavesDoubt() || verdict.is(Kind.CONFIRMED);
        if (verdict.is(Kind.CONFIRMED)) {
            truth.confirmed.add(message.body()[0]);
        }
    }

    /** With no deadline passing, every request must come to its end once the leases that nobody renews have lapsed. */
    private void finishEverything() {
        for (int round = 0;
                round < 200 && replicas.stream().anyMatch(replica -> replica.pending() > 0 || replica.talksToRedis());
                round++) {
            settleCalls();
            for (ModelReplica replica : replicas) {
                while (!replica.unwritten.attempts.isEmpty() || !replica.written.isEmpty()) {
                    writeNext(replica);
                    giveVerdict(replica, Outcome.CONFIRMED);
                }
            }
            settleCalls();
            redis.lapse(token -> replicas.stream().allMatch(replica -> replica.unwritten.attempts.isEmpty()));
            replicas.forEach(ModelReplica::fireTimers);
        }
        settleCalls();
        redis.lapse(token -> true);
        if (replicas.stream().anyMatch(replica -> replica.pending() > 0)) {
            breaches.add("a request never ended");
        }
    }

    private void requireNotBlocked(String id, Truth truth) {
        Message message = message(id, 0);
        List<Outcome> told = new ArrayList<>();
        replicas.get(0).post(message, judgeOf(message).andThen(told::add));
        finishEverything();
        boolean takenByAnother = truth.mayBeStored && truth.everWritten.contains((byte) 1);
        if (told.size() != 1
                || !(told.get(0).is(Kind.CONFIRMED) || (told.get(0).is(Kind.CONFLICT) && takenByAnother))) {
            breaches.add(id + " is blocked: " + told);
        }
    }

    private void settleCalls() {
        for (ModelReplica replica : replicas) {
            while (replica.talksToRedis()) {
                replica.reachRedis(redis::run);
                replica.hearRedis();
            }
        }
    }

    private void lapseTheLeasesOfTheDead() {
        redis.lapse(token -> replicas.stream().noneMatch(replica -> replica.tokens.contains(token)));
    }

    private void excuseAllSoFar() {
        truths.values().forEach(truth -> truth.excused = true);
    }

    private Truth truthOf(Message message) {
        return truths.computeIfAbsent(message.id(), id -> new Truth());
    }

    private static Message message(String id, int content) {
        return new MessageBuilder().queue("q").id(id).build(new byte[] {(byte) content});
    }
}

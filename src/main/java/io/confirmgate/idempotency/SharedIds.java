package io.confirmgate.idempotency;

import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The ids of all replicas, as Redis keys that expire with the window. An attempt claims its id before it is published, and
 * the claim is a lease that its replica renews until the verdict. ids.lua has the rules.
 */
public final class SharedIds {
    static final String PREFIX = "confirmgate:v2:";

    /** Version 1 names no broker. It is read and never written. */
    static final String VERSION_1_PREFIX = "confirmgate:v1:";

    /** Shorter than the default deadline, so that a retry can take over from a dead replica in one request. */
    static final Duration LEASE = Duration.ofSeconds(3);

    /** A claim is renewed on every fourth tick of its life, so most never are. */
    private static final Duration TICK = Duration.ofMillis(250);

    private static final int TICKS_TO_RENEWAL = 4;

    private static final int MOST_UNTOLD = 2000;
    private static final int MOST_TRIES = 40;

    /** A verdict that Redis did not answer for. */
    private record Untold(Step step, int tries) {}

    /** One attempt's bid for an id. */
    final class Claim {
        private final Supplier<Digest> broker;
        private final Hashes hashes;
        private final String token = replica + Long.toHexString(claims.incrementAndGet());
        private int ticks;

        private Claim(Supplier<Digest> broker, Hashes hashes) {
            this.broker = broker;
            this.hashes = hashes;
        }

        /** {@code awaited} is the token of the attempt whose verdict would do for this one. */
        Step request(String awaited) {
            return step("claim", awaited);
        }

        /** Renews it from now on, which also puts back a claim that Redis has lost or never got. */
        void keep() {
            held.add(this);
        }

        /** Runs {@code done} once the other replicas can know the outcome, or Redis has failed to answer. */
        synchronized void end(Outcome outcome, Runnable done) {
            held.remove(this);
            String action = switch (outcome.kind()) {
                case CONFIRMED -> "confirmed";
                case UNKNOWN -> "lost";
                case NACKED -> "nacked";
                case NOT_SENT -> "unsent";
                default -> "refused";
            };
            tell(step(action, Step.NONE), done);
        }

        /** For one that turned out not to be needed. The id is left as it was found. */
        void withdraw() {
            tell(step("unsent", Step.NONE), () -> {});
        }

        // A renewal that is overtaken by its verdict starts the claim again. The lock keeps this behind that verdict.
        private synchronized void withdrawIfEnded() {
            if (!held.contains(this)) {
                withdraw();
            }
        }

        private Step step(String action, String awaited) {
            return stepOf(broker.get(), hashes.key(), action, hashes.content().hex(), token, awaited);
        }
    }

    private final IdStore store;
    private final String replica = Long.toHexString(new SecureRandom().nextLong()) + ".";
    private final AtomicLong claims = new AtomicLong();
    private final BlockingQueue<Untold> untold = new ArrayBlockingQueue<>(MOST_UNTOLD);
    private final Set<Claim> held = ConcurrentHashMap.newKeySet();

    SharedIds(IdStore store) {
        this.store = store;
        store.later(TICK, this::tick);
    }

    public static SharedIds in(RedisConnection redis) {
        return new SharedIds(redis);
    }

    static String redisKey(Digest broker, Digest key) {
        return PREFIX + Digest.begin().add(broker).add(key).finish().hex();
    }

    /** {@code broker} tells the message's broker from any other that uses the same Redis. */
    Claim claimOn(Supplier<Digest> broker, Hashes hashes) {
        return new Claim(broker, hashes);
    }

    /** One round trip for all of them. */
    void ask(List<Step> steps, Consumer<List<Found>> found) {
        store.run(
                steps,
                answers -> found.accept(
                        answers == null
                                ? Collections.nCopies(steps.size(), Found.NO_ANSWER)
                                : answers.stream().map(Found::parse).toList()));
    }

    /** Changes nothing. */
    void look(Digest broker, List<Digest> keys, Consumer<List<Found>> found) {
        ask(
                keys.stream()
                        .map(key -> stepOf(broker, key, "look", Step.NONE, Step.NONE, Step.NONE))
                        .toList(),
                found);
    }

    void doubt(Digest broker, Digest key, Runnable done) {
        tell(stepOf(broker, key, "doubted", Step.NONE, Step.NONE, Step.NONE), done);
    }

    void later(Duration delay, Runnable task) {
        store.later(delay, task);
    }

    private void tell(Step step, Runnable done) {
        store.run(List.of(step), answers -> {
            if (answers == null) {
                var unused = untold.offer(new Untold(step, 0));
            }
            done.run();
        });
    }

    private void tick() {
        store.later(TICK, this::tick);
        tellAgain();
        renew();
    }

    // After a short outage, a claim that has ended would otherwise hold its id to the end of its lease.
    private void tellAgain() {
        List<Untold> again = new ArrayList<>();
        untold.drainTo(again);
        if (!again.isEmpty()) {
            store.run(
                    again.stream().map(Untold::step).toList(),
                    answers -> again.stream()
                            .filter(step -> answers == null && step.tries < MOST_TRIES)
                            .forEach(step -> untold.offer(new Untold(step.step, step.tries + 1))));
        }
    }

    private void renew() {
        List<Claim> due = held.stream()
                .filter(claim -> ++claim.ticks % TICKS_TO_RENEWAL == 0)
                .toList();
        if (!due.isEmpty()) {
            store.run(
                    due.stream().map(claim -> claim.request(Step.NONE)).toList(),
                    unused -> due.forEach(Claim::withdrawIfEnded));
        }
    }

    private static Step stepOf(Digest broker, Digest key, String action, String content, String token, String awaited) {
        return Step.of(redisKey(broker, key), VERSION_1_PREFIX + key.hex(), action, content, token, awaited);
    }
}

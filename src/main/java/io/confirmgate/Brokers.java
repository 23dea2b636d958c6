package io.confirmgate;

import io.confirmgate.access.AccessRules;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Publisher;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.rabbitmq.RabbitPublisher;
import io.confirmgate.telemetry.BrokerHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The brokers in use. It hands each request's messages to the one that its client belongs to. */
final class Brokers implements Publisher {
    private static final Duration LONGEST_WAIT_FOR_A_CHANGE = Duration.ofSeconds(5);

    private final BrokerStack.Shared shared;
    private final Map<String, BrokerStack> stacks = new ConcurrentHashMap<>();
    /** Removed from the settings, and open until the requests that began before that are over. */
    private final Map<String, Object> retiring = new ConcurrentHashMap<>();

    /** What each name last stood for, even if it has been removed since. */
    private final Map<String, BrokerSettings> lastKnown = new HashMap<>();

    Brokers(BrokerStack.Shared shared) {
        this.shared = shared;
    }

    @Override
    public void publish(List<Attempt> attempts) {
        BrokerStack stack = stacks.get(attempts.get(0).sender().broker());
        if (stack == null) {
            attempts.forEach(attempt -> attempt.settle(RabbitPublisher.NOT_CONNECTED));
        } else {
            stack.publish(attempts);
        }
    }

    /** Why a broker can take nothing now, if that is so. */
    @Nullable
    Outcome obstacleOf(String broker) {
        BrokerStack stack = stacks.get(broker);
        return stack == null ? RabbitPublisher.NOT_CONNECTED : stack.obstacle();
    }

    /** What a broker's keys in Redis are scoped by. One that has been removed has no keys. */
    Digest identityOf(String broker) {
        BrokerStack stack = stacks.get(broker);
        return stack == null ? new Digest(0, 0) : stack.identity();
    }

    /** Starts the new ones and updates the rest. Returns those that were not already out of service. */
    synchronized List<BrokerStack> open(Map<String, BrokerPlan> plans) {
        List<BrokerStack> inService = new ArrayList<>();
        plans.forEach((name, plan) -> {
            retiring.remove(name);
            BrokerStack stack = stacks.get(name);
            BrokerSettings before = lastKnown.put(name, plan.connection());
            boolean same = before == null || before.isSameBrokerAs(plan.connection());
            if (stack != null && same) {
                if (stack.isUpToDate()) {
                    inService.add(stack);
                }
                stack.update(name, plan);
                return;
            }
            if (stack != null) {
                stack.close();
            }
            if (!same) {
                shared.table().forgetBroker(name);
            }
            stack = new BrokerStack(name, plan, shared);
            stacks.put(name, stack);
            inService.add(stack);
        });
        return inService;
    }

    /** Gives a new connection, or a new queue, a moment to be there before the clients that need it are let in. */
    static void awaitUpToDate(List<BrokerStack> changed) {
        long end = System.nanoTime() + LONGEST_WAIT_FOR_A_CHANGE.toNanos();
        while (!changed.stream().allMatch(BrokerStack::isUpToDate)
                && System.nanoTime() - end < 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    synchronized void retireAllBut(Set<String> wanted) {
        for (String name : stacks.keySet()) {
            Object turn = new Object();
            if (!wanted.contains(name) && retiring.putIfAbsent(name, turn) == null) {
                CompletableFuture.delayedExecutor(shared.limits().giveUpAfter().toMillis(), TimeUnit.MILLISECONDS)
                        .execute(() -> retire(name, turn));
            }
        }
    }

    /** By what their names in the readiness data start with. */
    Map<String, BrokerHealth> health() {
        Map<String, BrokerHealth> health = new TreeMap<>();
        stacks.forEach((name, stack) -> {
            if (!retiring.containsKey(name)) {
                health.put(name.equals(AccessRules.DEFAULT_BROKER) ? "" : name + ".", stack.health());
            }
        });
        return health;
    }

    /** All at once, since one that is blocked takes a second. */
    synchronized void close() throws InterruptedException {
        List<Thread> closers = stacks.values().stream()
                .map(stack -> new Thread(stack::close, "broker-closer"))
                .toList();
        closers.forEach(Thread::start);
        for (Thread closer : closers) {
            closer.join();
        }
    }

    private synchronized void retire(String name, Object turn) {
        if (retiring.remove(name, turn)) {
            Objects.requireNonNull(stacks.remove(name)).close();
        }
    }
}

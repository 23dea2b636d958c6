package io.confirmgate.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.admission.Admission;
import io.confirmgate.admission.ManualLoop;
import io.confirmgate.admission.Submissions;
import io.confirmgate.admission.Workers;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.confirmgate.message.Recording;
import io.confirmgate.testing.TestSettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** One seeded history of callers, a writer, a clock and a broker around a real scheduler and a real queue. */
final class World {
    private static final long TICK = Duration.ofMillis(70).toNanos();
    private static final Patience PATIENCE = Patience.of(Duration.ofSeconds(5), Duration.ofSeconds(4));

    /** It always exists, and gets only small single messages that no queue is slow to take. */
    private static final String HEALTHY = "healthy";

    /** It comes and goes, where there are faults. */
    private static final String FICKLE = "fickle";

    private final int seed;
    private final boolean faults;
    private final Random random;
    private final int limit;
    private final Scheduler scheduler;
    private final Admission admission;
    private final Recording admitted = new Recording();
    private final ManualLoop loop = new ManualLoop();
    private final List<ModelChannel> channels = new ArrayList<>();
    private final ArrayDeque<ModelChannel> closing = new ArrayDeque<>();
    private final List<Attempt> healthyAttempts = new ArrayList<>();
    private final Set<Destination.Group> confirmedGroups = new HashSet<>();
    private final Set<PooledChannel> regularChannels = new HashSet<>();
    private final Set<Message> decided = Collections.newSetFromMap(new IdentityHashMap<>());
    private final IdentityHashMap<Message, Message> predecessors = new IdentityHashMap<>();
    private final IdentityHashMap<Message, Long> postedAt = new IdentityHashMap<>();
    private final IdentityHashMap<Message, Effects.Write> writes = new IdentityHashMap<>();
    private final IdentityHashMap<Message, Kind> fates = new IdentityHashMap<>();
    private final IdentityHashMap<Message, Outcome> told = new IdentityHashMap<>();
    private long clock;
    private int opening;
    private boolean writerAwake = true;
    private boolean wrote;
    private boolean fickleExists = true;
    private long fickleMissingAt = -1;
    private boolean healthyIsProven;

    World(int seed, boolean faults) {
        this.seed = seed;
        this.faults = faults;
        this.random = new Random(seed);
        this.limit = 1 + random.nextInt(random.nextBoolean() ? 8 : 40);
        this.scheduler = new Scheduler(limit, PATIENCE, 0);
        this.admission = new Admission(
                TestSettings.queue(faults ? 600 : 100_000, 1 << 30), admitted, new Workers(Runnable::run), late -> {});
    }

    /** Returns what the callers were told. */
    Collection<Outcome> run() {
        for (int step = 0; step < 1500; step++) {
            int dice = random.nextInt(100);
            if (dice < 6) {
                post();
            } else if (dice < 9) {
                tick();
            } else if (dice < 12) {
                assertNothingSendableWaits();
            } else if (dice < 14 && faults) {
                breakSomething();
            } else {
                work();
            }
        }
        for (int round = 0; round < 5000 && admission.capacity().pendingMessages() > 0; round++) {
            catchUp();
            if (!writerAwake) {
                tick();
            }
            while (writerAwake) {
                write();
            }
        }
        audit();
        return told.values();
    }

    private void post() {
        List<Message> request = new ArrayList<>();
        if (random.nextInt(3) == 0) {
            request.add(new MessageBuilder().exchange(HEALTHY).build(new byte[1]));
        } else {
            boolean longBatch = random.nextInt(30) == 0;
            Stream.generate(() -> anyMessage(longBatch))
                    .limit(longBatch ? 230 : 1 + random.nextInt(5))
                    .forEach(request::add);
        }
        Map<Destination.Group, Message> last = new HashMap<>();
        for (Message message : request) {
            postedAt.put(message, clock);
            predecessors.put(message, last.put(message.destination().group(), message));
        }
        Submissions.submit(
                admission,
                loop,
                Submissions.sender("client" + random.nextInt(1 + seed % 3), "default"),
                request,
                outcomes -> {
                    for (int i = 0; i < request.size(); i++) {
                        require(told.put(request.get(i), outcomes.get(i)) == null, "a caller hears once");
                    }
                });
        admitted.attempts.stream()
                .filter(attempt -> isHealthy(attempt.message()))
                .forEach(healthyAttempts::add);
        apply(scheduler.enqueued(List.copyOf(admitted.attempts), ++clock));
        admitted.attempts.clear();
    }

    private Message anyMessage(boolean ofLongBatch) {
        String exchange =
                ofLongBatch ? "a" : oneOf("a", "a", "a", "b", "", FICKLE, "missing", "e" + random.nextInt(20));
        String key = faults && random.nextInt(ofLongBatch ? 300 : 12) == 0
                ? oneOf("stuck", "forbidden")
                : "key" + random.nextInt(2);
        int bytes = ofLongBatch || random.nextInt(20) > 0 ? 1 : 20_000 * (faults ? 1 + random.nextInt(2) : 1);
        return new MessageBuilder()
                .exchange(exchange)
                .routingKey(key)
                .id("id" + random.nextInt(ofLongBatch ? 100_000 : 4))
                .build(new byte[bytes]);
    }

    private void breakSomething() {
        int dice = random.nextInt(4);
        if (dice == 0) {
            fickleExists = !fickleExists;
        } else if (dice == 1 && !channels.isEmpty()) {
            ModelChannel channel = anyChannel();
            if (!channel.closed) {
                channel.closed = true;
                channel.replies.add((to, now) -> to.closed(channel.pooled, "", now));
            }
        } else {
            loop.passOldestDeadline();
            tick();
        }
    }

    private void tick() {
        if (!faults) {
            // A broker that fell behind the clock would look stuck.
            catchUp();
        }
        clock += TICK;
        apply(scheduler.ticked(limit, clock));
    }

    private void work() {
        int dice = random.nextInt(8);
        if (dice == 0 || channels.isEmpty()) {
            finishOpeningAndClosingOne();
        }
        if (dice < 3 || channels.isEmpty()) {
            for (int burst = random.nextInt(40); burst > 0 && writerAwake; burst--) {
                write();
            }
        } else if (dice < 5) {
            anyChannel().routeOne(random, this::exists);
        } else if (dice == 5) {
            anyChannel().confirmSome(random);
        } else {
            hearOne(anyChannel());
        }
    }

    private void catchUp() {
        while (opening > 0 || !closing.isEmpty()) {
            finishOpeningAndClosingOne();
        }
        for (ModelChannel channel : List.copyOf(channels)) {
            channel.catchUp(random, this::exists);
            while (!channel.replies.isEmpty()) {
                hearOne(channel);
            }
        }
    }

    private void finishOpeningAndClosingOne() {
        if (opening > 0) {
            opening--;
            channels.add(new ModelChannel(fates));
            apply(scheduler.opened(channels.get(channels.size() - 1).pooled, ++clock));
        }
        if (!closing.isEmpty()) {
            channels.remove(closing.remove());
            apply(scheduler.closeFinished(++clock));
        }
    }

    // A channel that was given up still sends replies until its close is finished.
    private void hearOne(ModelChannel channel) {
        ModelChannel.Frame frame = channel.replies.poll();
        if (frame != null) {
            boolean healthyProbe = channel.pooled.probing && channel.pooled.ledger.holdsKey("");
            if (channel.closed && channel.replies.isEmpty() && !closing.contains(channel)) {
                channels.remove(channel);
            }
            Effects effects = frame.arrive(scheduler, ++clock);
            healthyIsProven |= healthyProbe
                    && effects.settlements.stream()
                            .anyMatch(settled -> settled.outcome().passedTheExchange());
            apply(effects);
        }
    }

    private void write() {
        Effects effects = scheduler.writerReady(wrote, ++clock);
        // After a flush the writer wakes by itself, once.
        writerAwake = effects.write != null || wrote;
        wrote = effects.write != null;
        apply(effects);
        if (wrote) {
            checkWrite(effects.write);
            modelOf(effects.write.channel()).write(effects.write);
        }
    }

    private void checkWrite(Effects.Write write) {
        Message message = write.attempt().message();
        Destination.Group group = message.destination().group();
        PooledChannel channel = write.channel();
        require(writes.put(message, write) == null, "a message is written once");
        require(channel.ledger.size() <= PooledChannel.WINDOW, "the window holds");
        require(
                inFlightOn(channel)
                        .allMatch(other -> other.destination().group().equals(group)),
                "destinations share no channel");
        for (Message earlier = predecessors.get(message); earlier != null; earlier = predecessors.get(earlier)) {
            Effects.Write before = writes.get(earlier);
            require(
                    decided.contains(earlier)
                            || told.containsKey(earlier)
                            || (before != null && before.channel() == channel),
                    "a request's order holds");
        }
        boolean suspect = !confirmedGroups.contains(group)
                || (channel.ledger.size() == 1
                        && channels.stream()
                                .anyMatch(other -> other.pooled.owner == channel.owner && other.pooled.isStuck()));
        require(
                !suspect || !regularChannels.contains(channel),
                "no unproven or stuck destination takes a regular channel");
        if (channel.share == Share.REGULAR) {
            regularChannels.add(channel);
        }
        long onTrial = channels.stream()
                .filter(other -> other.pooled.owner != null && !regularChannels.contains(other.pooled))
                .count();
        require(onTrial <= Math.max(1, limit / 4), "the trial share is bounded");
    }

    private Stream<Message> inFlightOn(PooledChannel channel) {
        return channel.ledger.size() > 5
                ? Stream.empty()
                : writes.entrySet().stream()
                        .filter(entry -> entry.getValue().channel() == channel && !decided.contains(entry.getKey()))
                        .map(Map.Entry::getKey);
    }

    /** Once the writer sleeps, looking at everything again must find nothing: no event may have failed to wake it. */
    private void assertNothingSendableWaits() {
        while (writerAwake) {
            write();
        }
        if (healthyIsProven && limit > 1 && healthyAttempts.stream().anyMatch(Attempt::isWaiting)) {
            require(
                    channels.stream().map(channel -> channel.pooled).noneMatch(this::couldTakeAHealthyMessage),
                    "a healthy message waits for no channel that is free");
        }
        Effects second = scheduler.ticked(limit, ++clock);
        apply(second);
        write();
        require(!wrote || !second.settlements.isEmpty(), "no message waits while a channel could take it");
    }

    private boolean couldTakeAHealthyMessage(PooledChannel channel) {
        boolean given = closing.stream().anyMatch(other -> other.pooled == channel);
        boolean anyStuck = channels.stream().anyMatch(other -> other.pooled.stuckKeys.contains(""));
        return !given
                && !anyStuck
                && regularChannels.contains(channel)
                && (channel.ledger.isEmpty()
                        || (channel.ledger.holdsKey("")
                                && !channel.draining
                                && channel.ledger.size() < PooledChannel.WINDOW));
    }

    private void apply(Effects effects) {
        writerAwake |= effects.wakeWriter;
        opening += effects.channelsToOpen;
        effects.channelsToClose.keySet().forEach(channel -> closing.add(modelOf(channel)));
        require(channels.size() + opening <= limit, "the broker's limit holds");
        for (Settlement settlement : effects.settlements) {
            Message message = settlement.attempt().message();
            Outcome outcome = settlement.outcome();
            require(decided.add(message), "a message is settled once");
            require(
                    !outcome.is(Kind.EXCHANGE_NOT_FOUND)
                            || message.destination().exchange().equals("missing")
                            || (message.destination().exchange().equals(FICKLE)
                                    && fickleMissingAt > postedAt.get(message)),
                    "a 404 is true");
            if (outcome.passedTheExchange()) {
                confirmedGroups.add(message.destination().group());
            }
            healthyIsProven &= !(isHealthy(message) && outcome.is(Kind.UNKNOWN));
            settlement.attempt().settle(outcome);
        }
    }

    private void audit() {
        require(
                admission.capacity().pendingMessages() == 0
                        && admission.capacity().pendingBytes() == 0,
                "all room comes back");
        require(told.size() == postedAt.size(), "every caller hears");
        told.forEach((message, outcome) -> require(
                switch (outcome.kind()) {
                    case UNKNOWN -> writes.containsKey(message);
                    case NOT_SENT -> !writes.containsKey(message);
                    case EXCHANGE_NOT_FOUND -> fates.getOrDefault(message, outcome.kind()) == outcome.kind();
                    case FORBIDDEN -> message.destination().routingKey().equals("forbidden");
                    default -> outcome.kind() == fates.get(message);
                },
                outcome.kind() + " is true"));
    }

    private boolean exists(String exchange) {
        if (exchange.equals(FICKLE) && !fickleExists) {
            fickleMissingAt = ++clock;
            return false;
        }
        return !exchange.equals("missing");
    }

    private ModelChannel anyChannel() {
        List<ModelChannel> busy = channels.stream()
                .filter(channel -> !channel.pooled.ledger.isEmpty())
                .toList();
        List<ModelChannel> from = busy.isEmpty() || random.nextInt(4) == 0 ? channels : busy;
        return from.get(random.nextInt(from.size()));
    }

    private ModelChannel modelOf(PooledChannel pooled) {
        return channels.stream()
                .filter(channel -> channel.pooled == pooled)
                .findAny()
                .orElseThrow();
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static boolean isHealthy(Message message) {
        return message.destination().exchange().equals(HEALTHY);
    }

    private void require(boolean holds, String rule) {
        assertThat(holds).as("seed %d: %s", seed, rule).isTrue();
    }
}

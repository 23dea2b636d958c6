package io.confirmgate.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.confirmgate.faults.Client.Kind;
import io.confirmgate.faults.Letter.Detail;
import io.confirmgate.faults.Letter.Request;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Steady load on two gateways. Every caller belongs to one client, and sends one parcel at a time. */
final class Callers implements AutoCloseable {
    /** Without it, instant 503s would make up most of the requests. */
    private static final Duration BACK_OFF = Duration.ofMillis(100);

    private enum Habit {
        /** Mixes in messages that must be refused. */
        SENDS_ONCE,
        /** Until the 202, each time to a gateway picked at random. */
        RETRIES,
        /** Sends to both gateways at once, and retries at each until one of them gives a 202. */
        RACES
    }

    private static final List<Habit> HABITS = List.of(Habit.SENDS_ONCE, Habit.RETRIES, Habit.SENDS_ONCE, Habit.RACES);

    private record Path(int gateway, Client client, Route route) {
        @Override
        public String toString() {
            return client.name + " to " + route.queue() + " through gateway " + gateway;
        }
    }

    private final List<Gateway> gateways;
    private final Consumer<Letter> register;
    private final List<Thread> threads = new ArrayList<>();
    private final ExecutorService rivals = Executors.newCachedThreadPool(Tools::daemon);
    private final AtomicLong confirmations = new AtomicLong();
    private final AtomicLong requests = new AtomicLong();
    private final Map<Integer, String> answersSeen = new ConcurrentHashMap<>();
    private final Set<Path> pathsConfirmed = ConcurrentHashMap.newKeySet();
    private final Map<Path, String> lastAnswers = new ConcurrentHashMap<>();
    private volatile Duration thinkTime = Duration.ZERO;
    private volatile boolean finishing;
    private volatile boolean abandoned;
    private volatile Throwable crash;

    Callers(List<Gateway> gateways, Teams teams, Consumer<Letter> register) {
        this.gateways = gateways;
        this.register = register;
        teams.twins.forEach(team -> hire(team, 48));
        teams.providers.forEach(provider -> hire(provider, 24 / teams.providers.size()));
        hire(teams.bystander, 8);
        threads.forEach(Thread::start);
    }

    private void hire(Client client, int count) {
        for (int i = 0; i < count; i++) {
            Thread thread = Tools.daemon(new Caller(client, HABITS.get(i % HABITS.size())));
            thread.setUncaughtExceptionHandler((unused, failure) -> crash = failure);
            threads.add(thread);
        }
    }

    /** Callers at full speed leave a process that is starting too little of a small machine. */
    void easeOffDuring(Runnable slowStep) {
        thinkTime = BACK_OFF.multipliedBy(4);
        try {
            slowStep.run();
        } finally {
            thinkTime = Duration.ZERO;
        }
    }

    long requests() {
        return requests.get();
    }

    /** How many messages the first broker has confirmed. */
    long confirmations() {
        return confirmations.get();
    }

    /** Starts the observations below afresh. */
    void watch() {
        answersSeen.clear();
        watchPaths();
    }

    void watchPaths() {
        pathsConfirmed.clear();
    }

    /** The statuses given to parcels that a healthy system confirms, each with one such answer. */
    Map<Integer, String> answersSeen() {
        return Map.copyOf(answersSeen);
    }

    /** Each gateway and route that has given these clients no 202, with its latest answer. */
    List<String> stalledPaths(List<Client> clients) {
        return clients.stream()
                .flatMap(client -> client.routes.stream()
                        .flatMap(
                                route -> IntStream.range(0, gateways.size()).mapToObj(i -> new Path(i, client, route))))
                .filter(Predicate.not(pathsConfirmed::contains))
                .map(path -> path + ": " + lastAnswers.get(path))
                .toList();
    }

    /** Starts no more messages, and gives retries some time to reach their 202. */
    @Override
    public void close() {
        finishing = true;
        long giveUpAt = System.nanoTime() + Duration.ofMinutes(1).toNanos();
        while (threads.stream().anyMatch(Thread::isAlive)) {
            abandoned = System.nanoTime() - giveUpAt > 0;
            Tools.pause(Duration.ofMillis(10));
        }
        rivals.shutdown();
        if (crash != null) {
            throw new IllegalStateException("A caller failed", crash);
        }
    }

    private static Detail detailOf(int status, JsonNode verdict) {
        if (status != 504) {
            return verdict.path("duplicate").asBoolean() ? Detail.DUPLICATE : Detail.NONE;
        }
        String detail = verdict.path("detail").asText();
        if (detail.contains("ended before a confirm") || detail.contains("The broker closed the channel")) {
            return Detail.CHANNEL_LOST;
        }
        return detail.contains("did not confirm before the deadline") ? Detail.UNCONFIRMED : Detail.NONE;
    }

    private final class Caller implements Runnable {
        private final Client client;
        private final Habit habit;
        private final Map<Integer, RawConnection> connections = new ConcurrentHashMap<>();
        private final AtomicInteger deliveries = new AtomicInteger();
        private final AtomicBoolean confirmed = new AtomicBoolean();

        Caller(Client client, Habit habit) {
            this.client = client;
            this.habit = habit;
        }

        @Override
        public void run() {
            for (; !finishing; rest()) {
                var parcel = new Parcel(client, habit != Habit.SENDS_ONCE);
                parcel.letters.forEach(register);
                deliveries.set(0);
                confirmed.set(false);
                if (habit == Habit.RACES) {
                    var rival = CompletableFuture.runAsync(() -> deliver(parcel, () -> 1), rivals);
                    deliver(parcel, () -> 0);
                    rival.join();
                } else {
                    deliver(parcel, () -> ThreadLocalRandom.current().nextInt(gateways.size()));
                }
            }
            List.copyOf(connections.keySet()).forEach(this::hangUp);
        }

        /** Unpaced, the second broker's callers would take the whole machine whenever the others wait. */
        private void rest() {
            Tools.pause(client.kind == Kind.BYSTANDER ? thinkTime.plus(BACK_OFF) : thinkTime);
        }

        private void deliver(Parcel parcel, IntSupplier gateway) {
            do {
                if (send(parcel, gateway.getAsInt()) == 202 || parcel.doomed) {
                    return;
                }
                Tools.pause(BACK_OFF);
            } while (habit != Habit.SENDS_ONCE && !confirmed.get() && !abandoned);
        }

        private int send(Parcel parcel, int gateway) {
            long start = System.currentTimeMillis();
            int status;
            String answer;
            JsonNode json = MissingNode.getInstance();
            requests.incrementAndGet();
            int delivery = deliveries.getAndIncrement();
            try {
                if (!connections.containsKey(gateway)) {
                    connections.put(gateway, new RawConnection(gateways.get(gateway)));
                }
                HttpReply reply = parcel.post(connections.get(gateway), delivery);
                status = reply.status();
                answer = reply.body();
                json = reply.json();
                if (reply.header("Connection").equalsIgnoreCase("close")) {
                    hangUp(gateway);
                }
            } catch (IOException | RuntimeException noUsableAnswer) {
                answer = noUsableAnswer.toString();
                status = Letter.NO_ANSWER;
                hangUp(gateway);
            }
            record(
                    parcel,
                    new Request(gateway, status, detailOf(status, json), start, System.currentTimeMillis()),
                    json);
            if (!parcel.doomed) {
                observe(parcel, new Path(gateway, client, parcel.route), status, answer);
            }
            return status;
        }

        /** A batch that was refused whole has no results, and its status goes for every item. */
        private synchronized void record(Parcel parcel, Request whole, JsonNode answer) {
            JsonNode results = answer.path("results");
            for (int i = 0; i < parcel.letters.size(); i++) {
                Letter letter = parcel.letters.get(i);
                Request own = whole;
                if (results.isArray()) {
                    JsonNode result = results.path(i);
                    if (!result.path("messageId").asText().equals(letter.id)) {
                        throw new IllegalStateException("Result " + i + " is not for " + letter.id + ": " + answer);
                    }
                    int status = result.path("status").asInt();
                    own = new Request(whole.gateway(), status, detailOf(status, result), whole.start(), whole.end());
                }
                // Shared where alike, since millions are kept.
                letter.requests.add(own.equals(whole) ? whole : own);
            }
        }

        private void observe(Parcel parcel, Path path, int status, String answer) {
            String brief = answer.substring(0, Math.min(answer.length(), 400));
            answersSeen.putIfAbsent(status, brief);
            lastAnswers.put(path, brief);
            if (status == 202) {
                pathsConfirmed.add(path);
                if (!confirmed.getAndSet(true) && client.kind != Kind.BYSTANDER) {
                    confirmations.addAndGet(parcel.letters.size());
                }
            }
        }

        private void hangUp(int gateway) {
            RawConnection connection = connections.remove(gateway);
            if (connection != null) {
                connection.close();
            }
        }
    }
}

package io.confirmgate.faults;

import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Steady load. Every caller sends one message at a time to a gateway picked at random. Half of them send each message
 * once, and mix in messages that must be refused; the others retry until they get a 202.
 */
final class Callers implements AutoCloseable {
    private static final int COUNT = 128;
    private static final String PADDING = ".".repeat(190);
    /** Without it, instant 503s would make up most of the requests. */
    private static final Duration BACK_OFF = Duration.ofMillis(100);

    private record Path(Gateway gateway, Route route) {
        @Override
        public String toString() {
            return route.queue() + " through port " + gateway.port();
        }
    }

    private final List<Gateway> gateways;
    private final List<Route> routes;
    private final Function<Boolean, Letter> newLetter;
    private final List<Thread> threads;
    private final AtomicLong confirmations = new AtomicLong();
    private final Set<Integer> statusesSeen = ConcurrentHashMap.newKeySet();
    private final Set<Path> pathsConfirmed = ConcurrentHashMap.newKeySet();
    private final Map<Path, String> lastAnswers = new ConcurrentHashMap<>();
    private volatile Duration thinkTime = Duration.ZERO;
    private volatile boolean finishing;
    private volatile boolean abandoned;

    Callers(List<Gateway> gateways, List<Route> routes, Function<Boolean, Letter> newLetter) {
        this.gateways = gateways;
        this.routes = routes;
        this.newLetter = newLetter;
        threads = IntStream.range(0, COUNT)
                .mapToObj(i -> Tools.daemon(new Caller(i % 2 == 0)))
                .toList();
        threads.forEach(Thread::start);
    }

    /** Callers at full speed leave a process that is starting too little of a small machine. */
    void easeOffDuring(Runnable slowStep) {
        thinkTime = BACK_OFF.multipliedBy(2);
        try {
            slowStep.run();
        } finally {
            thinkTime = Duration.ZERO;
        }
    }

    long confirmations() {
        return confirmations.get();
    }

    /** Starts the two observations below afresh. */
    void watch() {
        statusesSeen.clear();
        pathsConfirmed.clear();
    }

    /** The statuses given to messages that a healthy system confirms. */
    Set<Integer> statusesSeen() {
        return Set.copyOf(statusesSeen);
    }

    /** Each gateway and route that has given no 202, with its latest answer. */
    List<String> stalledPaths() {
        return gateways.stream()
                .flatMap(gateway -> routes.stream().map(route -> new Path(gateway, route)))
                .filter(path -> !pathsConfirmed.contains(path))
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
    }

    private static <T> T anyOf(List<T> choices) {
        return choices.get(ThreadLocalRandom.current().nextInt(choices.size()));
    }

    private final class Caller implements Runnable {
        private final boolean retries;
        private final Map<Gateway, RawConnection> connections = new HashMap<>();

        private String lastAnswer = "";

        Caller(boolean retries) {
            this.retries = retries;
        }

        @Override
        public void run() {
            for (; !finishing; Tools.pause(thinkTime)) {
                Letter letter = newLetter.apply(retries);
                Route route = anyOf(routes);
                int dice = ThreadLocalRandom.current().nextInt(1000);
                if (retries || dice >= 120) {
                    // More routing keys than a channel caches permissions for.
                    deliver(letter, route, route.path("routingKey=bound." + dice));
                } else {
                    send(letter, anyOf(gateways), doomedTarget(route, dice));
                }
            }
            gateways.forEach(this::hangUp);
        }

        private static String doomedTarget(Route route, int dice) {
            if (dice < 5) {
                return Gateway.exchangePath("no-such-exchange");
            }
            return route.path(dice < 20 ? "routingKey=bound.0&priority=256" : "routingKey=unbound");
        }

        private void deliver(Letter letter, Route route, String target) {
            do {
                Gateway gateway = anyOf(gateways);
                int status = send(letter, gateway, target);
                statusesSeen.add(status);
                lastAnswers.put(new Path(gateway, route), lastAnswer);
                if (status == 202) {
                    confirmations.incrementAndGet();
                    pathsConfirmed.add(new Path(gateway, route));
                    return;
                }
                Tools.pause(BACK_OFF);
            } while (retries && !abandoned);
        }

        private int send(Letter letter, Gateway gateway, String target) {
            long start = System.nanoTime();
            int status = Letter.NO_ANSWER;
            boolean duplicate = false;
            try {
                if (!connections.containsKey(gateway)) {
                    connections.put(gateway, new RawConnection(gateway));
                }
                HttpReply reply =
                        connections.get(gateway).post(target, bodyOf(letter.id), "Idempotency-Key: " + letter.id);
                status = reply.status();
                lastAnswer = reply.body();
                duplicate = reply.json().path("duplicate").asBoolean();
                if (reply.header("Connection").equalsIgnoreCase("close")) {
                    hangUp(gateway);
                }
            } catch (IOException | RuntimeException noUsableAnswer) {
                lastAnswer = noUsableAnswer.toString();
                status = Letter.NO_ANSWER;
                hangUp(gateway);
            }
            letter.requests.add(new Letter.Request(status, duplicate, (System.nanoTime() - start) / 1_000_000));
            return status;
        }

        private void hangUp(Gateway gateway) {
            RawConnection connection = connections.remove(gateway);
            if (connection != null) {
                connection.close();
            }
        }
    }

    static String bodyOf(String id) {
        return id + PADDING;
    }
}

package io.confirmgate.faults;

import io.confirmgate.faults.Letter.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** When each gateway was killed, paused or without Redis, in epoch milliseconds. */
final class Timeline {
    private record Span(int gateway, long from, long to) {}

    private final List<Span> signals = new ArrayList<>();
    private final List<Span> pauses = new ArrayList<>();
    private final List<Span> endedOutages = new ArrayList<>();
    private final Map<Integer, Span> openOutages = new HashMap<>();

    /** SIGKILL or SIGSTOP reached the gateway between these times. */
    void halted(int gateway, long from, long to) {
        signals.add(new Span(gateway, from, to));
    }

    void paused(int gateway, long from, long to) {
        pauses.add(new Span(gateway, from, to));
    }

    void redisLost(int gateway, long at) {
        openOutages.putIfAbsent(gateway, new Span(gateway, at, Long.MAX_VALUE));
    }

    void redisFound(int gateway, long at) {
        Span open = openOutages.remove(gateway);
        if (open != null) {
            endedOutages.add(new Span(gateway, open.from, at));
        }
    }

    /** Whether the request's gateway was halted while it may have held the id, as it does even after a 504. */
    boolean lostItsReplica(Letter letter, Request request) {
        long heldUntil = request.status() == 504 ? letter.closedAt() : request.end();
        return signals.stream().anyMatch(signal -> overlaps(signal, request, heldUntil));
    }

    /** Whether a gateway that took the id in lacked Redis at some time from then until the id's last answer. */
    boolean metRedisDown(Letter letter) {
        long closedAt = letter.closedAt();
        return Stream.concat(endedOutages.stream(), openOutages.values().stream())
                .anyMatch(outage -> letter.requests.stream()
                        .anyMatch(request ->
                                request.status() != Letter.NO_ANSWER && overlaps(outage, request, closedAt)));
    }

    long millisPaused(Request request) {
        return pauses.stream()
                .filter(pause -> overlaps(pause, request, request.end()))
                .mapToLong(pause -> Math.min(pause.to, request.end()) - Math.max(pause.from, request.start()))
                .sum();
    }

    private static boolean overlaps(Span span, Request request, long until) {
        return span.gateway == request.gateway() && request.start() <= span.to && span.from <= until;
    }
}

package io.confirmgate.faults;

import io.confirmgate.faults.Letter.Detail;
import io.confirmgate.faults.Letter.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Compares what callers were told with what the queues held. */
final class Audit {
    static final Duration DEADLINE = Duration.ofSeconds(1);
    /** Callers time their own requests, on cores that they share with everything under test. */
    static final Duration GRACE = Duration.ofSeconds(2);

    private static final Set<Integer> VERDICTS = Set.of(202, 400, 403, 404, 422, 502, 503, 504);
    private static final Set<String> OUTCOMES_IN_DOUBT = Set.of("unknown", "nacked");

    enum Promise {
        CONFIRMED_IS_STORED,
        REFUSED_IS_NOT_STORED,
        NOTHING_DOUBLED_OR_MISSING,
        EXTRA_COPY_HAS_A_CAUSE,
        ONE_DEDUP_ID_EACH,
        DOUBT_IS_SHARED,
        ANSWERED_BY_THE_DEADLINE,
        RECOVERS_UNAIDED,
        OTHER_BROKER_GOES_ON,
        RELOAD_FAILS_NOTHING
    }

    /** What it may mean, under a given fault, that a request got no answer. */
    enum Silence {
        IS_A_BREACH,
        /** A gateway that stops in order closes its port, but answers all that it took in. */
        MEANS_NOT_SENT,
        MEANS_UNKNOWN
    }

    record Breach(Promise promise, String evidence) {}

    private Audit() {}

    static List<Breach> of(Letter letter, Silence silence, Timeline timeline) {
        long mayHaveStored = letter.requests.stream()
                .filter(request -> mayHaveStored(request, silence))
                .count();
        var broken = new ArrayList<Promise>();
        if (letter.confirmed() && letter.copies() == 0) {
            broken.add(Promise.CONFIRMED_IS_STORED);
        }
        if (letter.copies() > mayHaveStored) {
            broken.add(mayHaveStored == 0 ? Promise.REFUSED_IS_NOT_STORED : Promise.NOTHING_DOUBLED_OR_MISSING);
        } else if (hasNeedlessCopy(letter, timeline)) {
            broken.add(Promise.EXTRA_COPY_HAS_A_CAUSE);
        }
        if (letter.retried && !letter.confirmed()) {
            broken.add(Promise.NOTHING_DOUBLED_OR_MISSING);
        }
        if (!hasItsOwnDedupId(letter)) {
            broken.add(Promise.ONE_DEDUP_ID_EACH);
        }
        if (wasCalledNotSentInDoubt(letter, timeline)) {
            broken.add(Promise.DOUBT_IS_SHARED);
        }
        if (!letter.requests.stream().allMatch(request -> answeredInTime(request, silence, timeline))) {
            broken.add(Promise.ANSWERED_BY_THE_DEADLINE);
        }
        return broken.stream()
                .map(promise -> new Breach(promise, letter.toString()))
                .toList();
    }

    private static boolean mayHaveStored(Request request, Silence silence) {
        return switch (request.status()) {
            case 202 -> request.detail() != Detail.DUPLICATE;
            case 502, 504 -> true;
            case Letter.NO_ANSWER -> silence != Silence.MEANS_NOT_SENT;
            default -> false;
        };
    }

    /** Each attempt whose fate nobody can know excuses one more copy. Without Redis, any attempt may make one. */
    private static boolean hasNeedlessCopy(Letter letter, Timeline timeline) {
        if (letter.copies() <= 1) {
            return false;
        }
        long excuses =
                letter.lateVerdicts.stream().filter(OUTCOMES_IN_DOUBT::contains).count()
                        + letter.requests.stream()
                                .filter(request -> endedInDoubt(request) || timeline.lostItsReplica(letter, request))
                                .count();
        return letter.copies() - 1 > excuses && !timeline.metRedisDown(letter);
    }

    private static boolean endedInDoubt(Request request) {
        return request.status() == 502 || request.detail() == Detail.CHANNEL_LOST;
    }

    private static boolean hasItsOwnDedupId(Letter letter) {
        return letter.mistakenFor == null
                && letter.dedupIds.stream().allMatch(id -> !id.isEmpty() && id.equals(letter.dedupIds.get(0)));
    }

    private static boolean wasCalledNotSentInDoubt(Letter letter, Timeline timeline) {
        return letter.requests.stream().anyMatch(retry -> retry.status() == 503 && inDoubtAt(letter, retry, timeline))
                && !timeline.metRedisDown(letter);
    }

    /** Only answers that the caller had before it sent the retry count, and a 202 ends the doubt. */
    private static boolean inDoubtAt(Letter letter, Request retry, Timeline timeline) {
        List<Request> earlier = letter.requests.stream()
                .filter(request -> request.end() < retry.start())
                .toList();
        return earlier.stream().noneMatch(request -> request.status() == 202)
                && earlier.stream().anyMatch(request -> endedInDoubt(request) || stayedOpen(letter, request, timeline));
    }

    /** A missed deadline leaves no doubt if the broker then refused the message, and may take its claim along if its replica goes. */
    private static boolean stayedOpen(Letter letter, Request request, Timeline timeline) {
        return request.detail() == Detail.UNCONFIRMED
                && OUTCOMES_IN_DOUBT.containsAll(letter.lateVerdicts)
                && !timeline.lostItsReplica(letter, request);
    }

    private static boolean answeredInTime(Request request, Silence silence, Timeline timeline) {
        boolean answered = request.status() == Letter.NO_ANSWER
                ? silence != Silence.IS_A_BREACH
                : VERDICTS.contains(request.status());
        long limit = DEADLINE.plus(GRACE).toMillis();
        return answered && (request.millis() <= limit || request.millis() - timeline.millisPaused(request) <= limit);
    }
}

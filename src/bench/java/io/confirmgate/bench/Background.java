package io.confirmgate.bench;

import java.util.List;

/** What other callers do to the same gateway while a case is timed. None of it reaches the case's queue. */
enum Background {
    /** Ten times the messages that the gateway's queue holds, on the case's own exchange. */
    STUCK_QUEUE(100),
    MISSING_EXCHANGES(60),
    LONG_BATCHES(6),
    LARGEST_BATCHES(16);

    final int callers;

    Background(int callers) {
        this.callers = callers;
    }

    Request request() {
        return anonymous().with("Authorization: Bearer " + Request.OTHER_KEY);
    }

    private Request anonymous() {
        return switch (this) {
            case STUCK_QUEUE -> Request.batch(Queues.STUCK, 1000, Case.body(Case.SMALL_BODY));
            case MISSING_EXCHANGES -> new Request("/v1/exchanges/missing._N_/messages", List.of(), "x", callers);
            case LONG_BATCHES -> Request.batch(Queues.BESIDE, 1000, Case.body(Case.SMALL_BODY));
            case LARGEST_BATCHES -> Request.batch(Queues.BESIDE, 1000, Case.body(10_400));
        };
    }
}

package io.confirmgate.admission;

import io.confirmgate.message.OutcomeEvent;
import io.confirmgate.message.Publisher;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** The bounded queue in front of the publishers. Every request passes through it on a {@link Reservation}. */
public final class Admission {
    private static final long DRAIN_POLL_MS = 10;

    final Limits limits;
    final Capacity capacity;
    final Publisher publisher;
    final Workers workers;
    final Consumer<OutcomeEvent> lateOutcomes;
    final LongAdder openRequests = new LongAdder();
    private volatile boolean stopping;
    private volatile boolean draining;

    /**
     * @param workers take a large batch through the publishers, which hash its bodies
     * @param lateOutcomes hears each outcome that comes after its caller had a reply
     */
    public Admission(Limits limits, Publisher publisher, Workers workers, Consumer<OutcomeEvent> lateOutcomes) {
        this.limits = limits;
        this.capacity = new Capacity(limits.maxMessages(), limits.maxBytes());
        this.publisher = publisher;
        this.workers = workers;
        this.lateOutcomes = lateOutcomes;
    }

    /** Starts a request's deadline. The reservation calls back on {@code loop}. */
    public Reservation arrive(ScheduledExecutorService loop) {
        openRequests.increment();
        return new Reservation(this, loop);
    }

    public Workers workers() {
        return workers;
    }

    public Limits limits() {
        return limits;
    }

    public Capacity capacity() {
        return capacity;
    }

    /** Serving goes on, but callers should move elsewhere. */
    public void announceStop() {
        stopping = true;
    }

    public boolean isStopping() {
        return stopping;
    }

    /** Turns new messages away, and waits up to one deadline for every open request and every missing outcome. */
    public void drain() throws InterruptedException {
        draining = true;
        long end = System.nanoTime() + limits.timeout().toNanos();
        do {
            Thread.sleep(DRAIN_POLL_MS);
        } while ((openRequests.sum() > 0 || capacity.pendingMessages() > 0) && System.nanoTime() - end < 0);
    }

    boolean isDraining() {
        return draining;
    }
}

package io.confirmgate.idempotency;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Sender;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** The ids of all clients, within one bound. When it is full, the client that has most loses its oldest. */
public final class RetryTable {
    enum Decision {
        PUBLISH,
        WAIT,
        DUPLICATE,
        CONFLICT
    }

    private final int maxIds;
    private final Duration window;
    private final Map<Sender, ClientIds> clients = new HashMap<>();
    /** No fewer than are remembered. Counting them takes a look at every client, so it waits until this passes the bound. */
    private long atMost;

    private long evictions;

    public RetryTable(Duration window, int maxIds) {
        this.maxIds = maxIds;
        this.window = window;
    }

    /** Changes nothing. */
    synchronized Decision decide(Sender sender, Hashes hashes) {
        return idsOf(sender).decide(hashes);
    }

    /**
     * Decides, and takes note of an attempt that is to publish or to wait. Unless it {@code mayPublish} as far as other replicas go, a decision to publish is not noted.
     */
    synchronized Decision enter(Hashes hashes, Attempt attempt, boolean mayPublish) {
        return idsOf(attempt.sender()).enter(hashes, attempt, mayPublish);
    }

    /** Records the outcome of an attempt that was told to publish, and returns the repeats that waited for it. */
    synchronized List<Attempt> recordOutcome(Sender sender, Hashes hashes, Outcome outcome) {
        List<Attempt> repeats = idsOf(sender).recordOutcome(hashes, outcome);
        keepWithinBound();
        return repeats;
    }

    /** Starts or prolongs a doubt, and leaves alone what may be published under the key. */
    synchronized void doubt(Sender sender, Digest key) {
        idsOf(sender).doubt(key);
        keepWithinBound();
    }

    /** Leaves a doubt standing, but lets a changed message have the key. */
    synchronized void freeForAnyContent(Sender sender, Digest key) {
        idsOf(sender).freeForAnyContent(key);
    }

    synchronized void stopWaiting(Digest key, Attempt repeat) {
        idsOf(repeat.sender()).stopWaiting(key, repeat);
    }

    /** Whether a queue may hold, or may yet get, a message with this key. */
    synchronized boolean mayBeStored(Sender sender, Digest key) {
        ClientIds ids = clients.get(sender);
        return ids != null && ids.mayBeStored(key);
    }

    /** For a name that has come to stand for another broker, which has none of the messages. */
    public synchronized void forgetBroker(String name) {
        clients.keySet().removeIf(sender -> sender.broker().equals(name));
    }

    public synchronized long size() {
        return count()
                + clients.values().stream().mapToLong(ClientIds::inFlight).sum();
    }

    /** How many ids were forgotten before their window had passed. */
    public synchronized long evictions() {
        return evictions;
    }

    private ClientIds idsOf(Sender sender) {
        return clients.computeIfAbsent(sender, unused -> new ClientIds(window));
    }

    private void keepWithinBound() {
        if (++atMost <= maxIds) {
            return;
        }
        // A little is left free, so that the next count is some way off: the more clients, the further.
        int keep = maxIds - Math.min(maxIds / 100, maxIds / 1000 + 2 * (clients.size() - 1));
        atMost = count();
        PriorityQueue<ClientIds> largest = new PriorityQueue<>(
                Comparator.comparingLong(ClientIds::remembered).reversed());
        largest.addAll(clients.values());
        for (; atMost > keep; atMost--, evictions++) {
            ClientIds ids = largest.remove();
            ids.evictOne();
            largest.add(ids);
        }
    }

    private long count() {
        clients.values().removeIf(ClientIds::expire);
        return clients.values().stream().mapToLong(ClientIds::remembered).sum();
    }
}

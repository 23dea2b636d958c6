package io.confirmgate.admission;

/** Works out how much room one client may still take. The rules are the same for messages and for bytes. */
final class Shares {
    /**
     * A party may hold up to this many times what it leaves free. Alone it gets three quarters, and however many are
     * stuck, some room is left for the next.
     */
    private static final int SHARE_OF_FREE = 3;

    private Shares() {}

    /**
     * What is held now, and by how many. The counts include the client that asks and its broker.
     *
     * @param brokers 0 for a gateway that has only one
     */
    record Load(long limit, long total, long ofBroker, long ofClient, int brokers, int clientsOnBroker) {}

    /**
     * What is free, or else the rest of the client's equal share. Written messages cannot be taken back from a client
     * that filled the queue while it was alone, so that share comes from a reserve of half the limit.
     */
    static long freeFor(Load load) {
        long free = load.limit - load.total;
        long withReserve = free + load.limit / 2;
        long brokersShare = load.limit;
        long owed = roomFor(load.ofClient, withReserve);
        if (load.brokers > 0) {
            // A broker that holds nothing may take whatever is free, so that any batch that can fit does.
            free = load.ofBroker == 0 ? free : roomFor(load.ofBroker, free);
            owed = Math.min(owed, roomFor(load.ofBroker, withReserve));
            brokersShare = load.limit / Math.max(2, load.brokers);
        }
        return Math.max(0, Math.max(free, Math.min(owed, brokersShare / load.clientsOnBroker - load.ofClient)));
    }

    /** How much of what is free a party that holds this much may take. */
    static long roomFor(long held, long free) {
        return Math.floorDiv(SHARE_OF_FREE * free - held, SHARE_OF_FREE + 1);
    }
}

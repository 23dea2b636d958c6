package io.confirmgate.faults;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Every message that was ever sent, by its client and id, and by the dedup ids of its copies. */
final class Letters {
    private final Map<String, Map<String, Letter>> byClient = new ConcurrentHashMap<>();
    private final Map<String, Letter> byDedupId = new HashMap<>();

    void add(Letter letter) {
        byClient.computeIfAbsent(letter.client, client -> new ConcurrentHashMap<>())
                .put(letter.id, letter);
    }

    /** Null if nobody sent it. */
    Letter find(String client, String id) {
        return byClient.getOrDefault(client, Map.of()).get(id);
    }

    synchronized void countCopy(Letter letter, String dedupId) {
        letter.dedupIds.add(dedupId);
        Letter first = byDedupId.putIfAbsent(dedupId, letter);
        if (first != null && !first.equals(letter)) {
            letter.mistakenFor = first;
        }
    }
}

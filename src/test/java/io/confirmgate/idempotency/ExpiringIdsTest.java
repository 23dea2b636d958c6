package io.confirmgate.idempotency;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Digest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ExpiringIdsTest {
    private static final long WINDOW = 1000;

    private record Kept(ExpiringIds.Entry entry, long until) {}

    private long now;

    @Test
    void inAnyHistoryItAgreesWithAnOrderedMap() {
        for (int seed = 0; seed < 200; seed++) {
            play(seed);
        }
    }

    private void play(int seed) {
        Random random = new Random(seed);
        // The clock may wrap round.
        now = Long.MAX_VALUE - random.nextInt(5000);
        ExpiringIds ids = new ExpiringIds(Duration.ofNanos(WINDOW), () -> now);
        Map<Digest, Kept> model = new LinkedHashMap<>();
        int keys = 1 + random.nextInt(400);

        for (int step = 0; step < 2000; step++) {
            // Keys with the same low half share a chain.
            Digest key = new Digest(random.nextInt(3), random.nextInt(keys));
            Kept kept = model.get(key);
            assertThat(ids.get(key))
                    .as("seed %d, step %d", seed, step)
                    .isEqualTo(kept == null || now - kept.until >= 0 ? null : kept.entry);

            int action = random.nextInt(100);
            if (action < 70) {
                Digest content = random.nextBoolean() ? null : new Digest(step, seed);
                ids.put(key, content);
                model.remove(key);
                model.put(key, new Kept(new ExpiringIds.Entry(content), now + WINDOW));
            } else if (action < 85) {
                ids.remove(key);
                model.remove(key);
            } else if (action < 95 && !model.isEmpty()) {
                ids.removeOldest();
                model.remove(model.keySet().iterator().next());
            }
            ids.removeExpired();
            model.values().removeIf(old -> now - old.until >= 0);
            assertThat(ids.size()).as("seed %d, step %d", seed, step).isEqualTo(model.size());
            now += random.nextInt(300) == 0 ? random.nextLong(2 * WINDOW) : random.nextInt(4);
        }
    }
}

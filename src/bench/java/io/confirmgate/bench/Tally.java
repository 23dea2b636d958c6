package io.confirmgate.bench;

import java.util.Arrays;

/** What the callers of one run saw: successes, error statuses, and requests that got no answer at all. */
record Tally(long accepted, long refused, long unanswered, long elapsedMicros, long p50Micros, long p99Micros) {

    /** Collects latencies for the load that does not come from wrk, and reports them the way wrk does. */
    static final class Recorder {
        private long[] latencies = new long[1 << 16];
        private int size;
        private long accepted;
        private long refused;

        synchronized void record(boolean success, long micros) {
            accepted += success ? 1 : 0;
            refused += success ? 0 : 1;
            add(micros);
        }

        synchronized Tally tally(int callers, long elapsedMicros) {
            int answers = size;
            if (answers == 0) {
                throw new IllegalStateException("No request was answered.");
            }
            // wrk adds the requests that a stalled caller would have made (coordinated omission). Without the same
            // correction here, its percentiles could not be compared with these.
            long interval = Math.max(1, elapsedMicros * callers / answers);
            for (int i = 0; i < answers; i++) {
                for (long missed = latencies[i] - interval; missed > interval; missed -= interval) {
                    add(missed);
                }
            }
            Arrays.sort(latencies, 0, size);
            return new Tally(accepted, refused, 0, elapsedMicros, latencies[size / 2], latencies[(int) (size * 0.99)]);
        }

        private void add(long micros) {
            if (size == latencies.length) {
                latencies = Arrays.copyOf(latencies, size * 2);
            }
            latencies[size++] = micros;
        }
    }
}

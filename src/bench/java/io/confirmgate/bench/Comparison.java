package io.confirmgate.bench;

import static java.lang.Double.NaN;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** One case held against another from the same run. A target of NaN means that the figure is only reported. */
record Comparison(String label, Case subject, Case baseline, Figure figure, double target) {
    static final List<Comparison> ALL = List.of(
            rate("Single messages / management plugin", Case.PLAIN, Case.PLUGIN, 21),
            rate("Single messages / textbook design", Case.PLAIN, Case.TEXTBOOK, 4.2),
            new Comparison("CPU per message / textbook design", Case.PLAIN, Case.TEXTBOOK, Figure.CPU, 1.0 / 6),
            rate("Batches of 100 / direct AMQP", Case.BATCH, Case.DIRECT_800, 0.9),
            new Comparison("One caller's p50 - direct AMQP", Case.ONE, Case.DIRECT_ONE, Figure.ADDED_LATENCY, 0.2),
            rate("API key and Idempotency-Key / plain", Case.KEYED, Case.PLAIN, 0.9),
            rate("CloudEvents / plain", Case.CLOUDEVENTS, Case.PLAIN, 0.85),
            rate("Compatible call / plain", Case.COMPAT, Case.PLAIN, 0.85),
            rate("64 KiB / direct AMQP", Case.BODY_64K, Case.DIRECT_64K, 0.7),
            rate("1 MiB / direct AMQP", Case.BODY_1M, Case.DIRECT_1M, 0.7),
            rate("Ten times more callers than the queue holds / peak", Case.OVERLOAD, Case.PEAK, 0.7),
            new Comparison("Resident memory with 256 callers", Case.PLAIN, Case.PLAIN, Figure.MEMORY, 200),
            new Comparison(
                    "Small messages' p99 beside 10 MiB batches",
                    Case.BESIDE_LARGEST,
                    Case.BESIDE_LARGEST,
                    Figure.P99,
                    50),
            new Comparison("A quiet client's p99 beside a flood", Case.BESIDE_FLOOD, Case.BESIDE_FLOOD, Figure.P99, 50),
            rate("1,000 clients / one", Case.MANY_CLIENTS, Case.KEYED, NaN),
            rate("Rate limit / none", Case.RATE_LIMITED, Case.KEYED, NaN),
            rate("Audit log / none", Case.AUDITED, Case.KEYED, NaN),
            rate("Far broker: single messages / direct AMQP", Case.FAR, Case.DIRECT_FAR, 0.9),
            rate("Far broker: batches of 100 / direct AMQP", Case.FAR_BATCH, Case.DIRECT_FAR, 0.9),
            rate("Far broker: batches of 1,000 / single messages", Case.FAR_LONG_BATCH, Case.FAR, 1),
            new Comparison(
                    "Far broker: p50 beside missing exchanges / alone",
                    Case.FAR_BESIDE_MISSING,
                    Case.FAR_ONE,
                    Figure.LATENCY,
                    2),
            new Comparison(
                    "Far broker: p50 beside batches / alone", Case.FAR_BESIDE_BATCHES, Case.FAR_ONE, Figure.LATENCY, 2),
            rate("Single messages / direct AMQP", Case.PLAIN, Case.DIRECT, NaN),
            rate("Quorum queue / direct AMQP", Case.QUORUM, Case.DIRECT_QUORUM, NaN),
            rate("HTTP/2 / plain", Case.HTTP2, Case.PLAIN, NaN),
            rate("Redis / ids in memory only", Case.REDIS, Case.KEYED, NaN),
            rate("Topology file / plain", Case.TOPOLOGY, Case.PLAIN, NaN),
            rate("100 exchanges / plain", Case.SPREAD, Case.PLAIN, NaN),
            rate("Transactions / confirms", Case.TRANSACTIONS, Case.DIRECT, NaN));

    enum Figure {
        RATE("%.2fx"),
        CPU("%.3fx"),
        ADDED_LATENCY("%+.2f ms"),
        LATENCY("%.2fx"),
        P99("%.0f ms"),
        MEMORY("%.0f MB");

        private final String pattern;

        Figure(String pattern) {
            this.pattern = pattern;
        }

        double of(Sample subject, Sample baseline) {
            return switch (this) {
                case RATE -> subject.rate() / baseline.rate();
                case CPU -> subject.cpuMicros() / baseline.cpuMicros();
                case ADDED_LATENCY -> subject.p50Millis() - baseline.p50Millis();
                case LATENCY -> subject.p50Millis() / baseline.p50Millis();
                case P99 -> subject.p99Millis();
                case MEMORY -> subject.residentMegabytes();
            };
        }

        String format(double value) {
            return String.format(Locale.ROOT, pattern, value);
        }
    }

    private static Comparison rate(String label, Case subject, Case baseline, double target) {
        return new Comparison(label, subject, baseline, Figure.RATE, target);
    }

    /**
     * Label, median, range, target and whether it is met. Each round is compared with itself, since the machine's speed
     * drifts.
     */
    List<String> cells(List<Sample> ofSubject, List<Sample> ofBaseline) {
        double[] rounds = IntStream.range(0, ofSubject.size())
                .mapToDouble(round -> figure.of(ofSubject.get(round), ofBaseline.get(round)))
                .sorted()
                .toArray();
        double value = Sample.median(rounds);
        String range = figure.format(rounds[0]) + " to " + figure.format(rounds[rounds.length - 1]);
        if (Double.isNaN(target)) {
            return List.of(label, figure.format(value), range, "", "");
        }
        boolean moreIsBetter = figure == Figure.RATE;
        boolean met = moreIsBetter ? value >= target : value <= target;
        String goal = (moreIsBetter ? "at least " : "at most ") + figure.format(target);
        return List.of(label, figure.format(value), range, goal, met ? "yes" : "no");
    }
}

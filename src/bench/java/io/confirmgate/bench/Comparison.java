package io.confirmgate.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** One case held against another from the same run. */
record Comparison(String label, Case subject, Case baseline, Figure figure) {
    static final List<Comparison> ALL = List.of(
            rate("Single messages / management plugin", Case.PLAIN, Case.PLUGIN),
            rate("Single messages / textbook design", Case.PLAIN, Case.TEXTBOOK),
            rate("Single messages / direct AMQP", Case.PLAIN, Case.DIRECT),
            rate("Single messages / the other commit", Case.PLAIN, Case.AGAINST),
            new Comparison("CPU per message / the other commit", Case.PLAIN, Case.AGAINST, Figure.CPU),
            rate("A new JVM's first seconds / warm", Case.COLD, Case.PLAIN),
            alone("A new JVM's time to readiness", Case.COLD, Figure.START),
            alone("Resident memory with 256 callers", Case.PLAIN, Figure.MEMORY),
            alone("Of that, memory that is not a mapped file", Case.PLAIN, Figure.OWN_MEMORY),
            new Comparison("One caller's p50 - direct AMQP", Case.ONE, Case.DIRECT_ONE, Figure.ADDED_LATENCY),
            rate("Batches of 100 / direct AMQP", Case.BATCH, Case.DIRECT_800),
            rate("Plain events in batches of 100 / direct AMQP", Case.EVENTS, Case.DIRECT_800),
            rate("Quorum queue / direct AMQP", Case.QUORUM, Case.DIRECT_QUORUM),
            rate("64 KiB / direct AMQP", Case.BODY_64K, Case.DIRECT_64K),
            rate("1 MiB / direct AMQP", Case.BODY_1M, Case.DIRECT_1M),
            rate("API key and Idempotency-Key / plain", Case.KEYED, Case.PLAIN),
            rate("CloudEvents / plain", Case.CLOUDEVENTS, Case.PLAIN),
            rate("Both keys and Redis / plain", Case.REDIS, Case.PLAIN),
            rate("API key and rate limit / plain", Case.RATE_LIMITED, Case.PLAIN),
            rate("API key and audit log / plain", Case.AUDITED, Case.PLAIN),
            rate("Schema / plain", Case.SCHEMA, Case.PLAIN),
            rate("Webhook / plain", Case.WEBHOOK, Case.PLAIN),
            rate("Compatible call / plain", Case.COMPAT, Case.PLAIN),
            rate("HTTP/2 / plain", Case.HTTP2, Case.PLAIN),
            rate("Topology file / plain", Case.TOPOLOGY, Case.PLAIN),
            rate("100 exchanges / plain", Case.SPREAD, Case.PLAIN),
            rate("One of 1,000 clients / the only one", Case.ONE_OF_MANY, Case.KEYED),
            rate("1,000 clients in turn / the only one", Case.MANY_CLIENTS, Case.KEYED),
            rate("Ten times more callers than the queue holds / peak", Case.OVERLOAD, Case.PEAK),
            alone("Small messages' p99 beside 10 MiB batches", Case.BESIDE_LARGEST, Figure.P99),
            alone("A quiet client's p99 beside a flood", Case.BESIDE_FLOOD, Figure.P99),
            rate("Far broker: single messages / direct AMQP", Case.FAR, Case.DIRECT_FAR),
            rate("Far broker: batches of 100 / direct AMQP", Case.FAR_BATCH, Case.DIRECT_FAR),
            rate("Far broker: batches of 1,000 / single messages", Case.FAR_LONG_BATCH, Case.FAR),
            new Comparison(
                    "Far broker: p50 beside missing exchanges / alone",
                    Case.FAR_BESIDE_MISSING,
                    Case.FAR_ONE,
                    Figure.LATENCY),
            new Comparison(
                    "Far broker: p50 beside batches / alone", Case.FAR_BESIDE_BATCHES, Case.FAR_ONE, Figure.LATENCY),
            rate("Transactions / confirms", Case.TRANSACTIONS, Case.DIRECT));

    enum Figure {
        RATE("%.2fx"),
        CPU("%.2fx"),
        ADDED_LATENCY("%+.2f ms"),
        LATENCY("%.2fx"),
        P99("%.0f ms"),
        START("%.2f s"),
        MEMORY("%.0f MB"),
        OWN_MEMORY("%.0f MB");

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
                case START -> subject.startSeconds();
                case MEMORY -> subject.residentMegabytes();
                case OWN_MEMORY -> subject.anonymousMegabytes();
            };
        }

        String format(double value) {
            return String.format(Locale.ROOT, pattern, value);
        }
    }

    private static Comparison rate(String label, Case subject, Case baseline) {
        return new Comparison(label, subject, baseline, Figure.RATE);
    }

    private static Comparison alone(String label, Case subject, Figure figure) {
        return new Comparison(label, subject, subject, figure);
    }

    /** Label, median and range. Each round is compared with itself, since the machine's speed drifts. */
    List<String> cells(List<Sample> ofSubject, List<Sample> ofBaseline) {
        double[] rounds = IntStream.range(0, ofSubject.size())
                .mapToDouble(round -> figure.of(ofSubject.get(round), ofBaseline.get(round)))
                .sorted()
                .toArray();
        return List.of(
                label,
                figure.format(Sample.median(rounds)),
                figure.format(rounds[0]) + " to " + figure.format(rounds[rounds.length - 1]));
    }
}

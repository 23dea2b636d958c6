package io.confirmgate.bench;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The medians of all rounds, as Markdown tables and as a bar chart. */
record Report(Map<Case, List<Sample>> rounds) {
    private static final List<Case> CHARTED = List.of(
            Case.PLUGIN, Case.TEXTBOOK, Case.TRANSACTIONS, Case.PLAIN, Case.DIRECT, Case.BATCH, Case.DIRECT_800);

    String markdown() {
        var text = new StringBuilder("""
                | Case | Callers | Messages/s | Slowest to fastest round | p50 ms | p99 ms | CPU µs/message | Broker µs/message |
                | --- | --: | --: | --: | --: | --: | --: | --: |
                """);
        rounds.keySet().forEach(c -> text.append(row(c)));
        text.append("\n| Comparison | Median | Range of the rounds |\n| --- | --: | --: |\n");
        for (Comparison comparison : Comparison.ALL) {
            if (rounds.containsKey(comparison.subject()) && rounds.containsKey(comparison.baseline())) {
                List<String> cells =
                        comparison.cells(rounds.get(comparison.subject()), rounds.get(comparison.baseline()));
                text.append("| ").append(String.join(" | ", cells)).append(" |\n");
            }
        }
        return text.toString();
    }

    private String row(Case c) {
        Sample median = median(c);
        DoubleSummaryStatistics rates =
                rounds.get(c).stream().mapToDouble(Sample::rate).summaryStatistics();
        return String.format(
                Locale.ROOT,
                "| %s | %,d | %,.0f | %,.0f to %,.0f | %.2f | %.2f | %s | %s |\n",
                c.label,
                c.callers,
                median.rate(),
                rates.getMin(),
                rates.getMax(),
                median.p50Millis(),
                median.p99Millis(),
                c.server == Server.PLUGIN || !c.backgrounds().isEmpty()
                        ? ""
                        : String.format(Locale.ROOT, "%,.1f", median.cpuMicros()),
                !c.backgrounds().isEmpty() ? "" : String.format(Locale.ROOT, "%,.1f", median.brokerCpuMicros()));
    }

    String svg() {
        List<Case> cases = CHARTED.stream().filter(rounds::containsKey).toList();
        double fastest = cases.stream().mapToDouble(c -> median(c).rate()).max().orElse(1);
        var svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" font-size="14">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="16" y="28" font-weight="bold">Confirmed messages a second (%d bytes, persistent, durable classic queue)</text>
                """.formatted(56 + 30 * cases.size(), Case.SMALL_BODY));
        for (int i = 0; i < cases.size(); i++) {
            Case c = cases.get(i);
            double rate = median(c).rate();
            double width = 410 * rate / fastest;
            svg.append(String.format(
                    Locale.ROOT,
                    """
                    <g transform="translate(270 %d)"><text x="-10" y="16" text-anchor="end">%s</text>\
                    <rect width="%.0f" height="22" fill="%s"/><text x="%.0f" y="16">%,.0f</text></g>
                    """,
                    46 + 30 * i,
                    c.label,
                    width,
                    c.server.isGateway() ? "#e8590c" : "#adb5bd",
                    width + 6,
                    rate));
        }
        return svg.append("</svg>\n").toString();
    }

    private Sample median(Case c) {
        return Sample.median(rounds.get(c));
    }
}

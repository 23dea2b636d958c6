package io.confirmgate.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.confirmgate.faults.Letter.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;

/** A soak's rounds as a Markdown table, one row for each kind of fault. A batch has a status for each of its messages. */
final class ResultTable {
    private static final List<String> COLUMNS = List.of(
            "Runs",
            "Messages",
            "Requests",
            "202",
            "4xx",
            "502",
            "503",
            "504",
            "No answer",
            "Extra copies",
            "Slowest, ms",
            "Breaches");

    private ResultTable() {}

    static String of(List<Round> rounds) {
        var table = new StringBuilder("\n| Fault | " + String.join(" | ", COLUMNS) + " |\n");
        table.append("| --- |").append(" --: |".repeat(COLUMNS.size())).append('\n');
        rounds.stream()
                .collect(groupingBy(round -> round.scenario.name(), LinkedHashMap::new, toList()))
                .forEach((name, alike) -> table.append(row(name, alike)));
        return table.append(row("**all**", rounds)).toString();
    }

    private static String row(String name, List<Round> rounds) {
        List<Letter> letters =
                rounds.stream().flatMap(round -> round.letters.stream()).toList();
        List<Request> requests =
                letters.stream().flatMap(letter -> letter.requests.stream()).toList();
        var row = new StringBuilder("| " + name + " |");
        LongStream.of(
                        rounds.size(),
                        letters.size(),
                        rounds.stream().mapToLong(round -> round.requests).sum(),
                        count(requests, status -> status == 202),
                        count(requests, status -> status / 100 == 4),
                        count(requests, status -> status == 502),
                        count(requests, status -> status == 503),
                        count(requests, status -> status == 504),
                        count(requests, status -> status == Letter.NO_ANSWER),
                        letters.stream()
                                .mapToLong(letter -> Math.max(0, letter.copies() - 1))
                                .sum(),
                        requests.stream().mapToLong(Request::millis).max().orElse(0),
                        rounds.stream()
                                .mapToLong(round -> round.breaches().size())
                                .sum())
                .forEach(number -> row.append(String.format(Locale.ROOT, " %,d |", number)));
        return row + "\n";
    }

    private static long count(List<Request> requests, IntPredicate status) {
        return requests.stream()
                .filter(request -> status.test(request.status()))
                .count();
    }
}

package io.confirmgate.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The figures of one run. CPU is per confirmed message; for direct AMQP it is the publisher's. */
record Sample(
        double rate,
        double p50Millis,
        double p99Millis,
        double cpuMicros,
        double brokerCpuMicros,
        double residentMegabytes,
        double anonymousMegabytes,
        double startSeconds) {

    static Sample median(List<Sample> rounds) {
        return new Sample(
                median(rounds, Sample::rate),
                median(rounds, Sample::p50Millis),
                median(rounds, Sample::p99Millis),
                median(rounds, Sample::cpuMicros),
                median(rounds, Sample::brokerCpuMicros),
                median(rounds, Sample::residentMegabytes),
                median(rounds, Sample::anonymousMegabytes),
                median(rounds, Sample::startSeconds));
    }

    private static double median(List<Sample> rounds, ToDoubleFunction<Sample> figure) {
        return median(rounds.stream().mapToDouble(figure).sorted().toArray());
    }

    static double median(double[] sorted) {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}

package io.confirmgate.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs wrk for HTTP/1.1 and h2load for HTTP/2. Both stop by themselves. */
record HttpLoad(Path scratch) {
    private static final int HTTP2_CONNECTIONS = 4;

    Tally run(Case c, String baseUrl, int seconds) throws IOException, InterruptedException {
        Request request = Request.of(c);
        Path body = Files.writeString(scratch.resolve("body"), request.body());
        return c.traffic == Traffic.HTTP2
                ? h2load(baseUrl, request, body, c.callers, seconds)
                : wrk(baseUrl, request, body, c.callers, seconds);
    }

    /** Starts other callers, who stop by themselves. */
    CompletableFuture<Tally> start(Background background, String baseUrl, int seconds) throws IOException {
        Request request = background.request();
        Path body = Files.writeString(scratch.resolve(background.name()), request.body());
        return CompletableFuture.supplyAsync(
                () -> Tools.unchecked(() -> wrk(baseUrl, request, body, background.callers, seconds)),
                task -> Tools.daemon(task).start());
    }

    private static Tally wrk(String baseUrl, Request request, Path body, int callers, int seconds)
            throws IOException, InterruptedException {
        String output = execute(
                List.of(Tools.find("wrk"), "-t1", "-c" + callers, "-d" + seconds, "--timeout=10"),
                request,
                List.of(
                        "--script=src/bench/resources/post.lua",
                        baseUrl + request.path(),
                        body.toString(),
                        String.valueOf(request.markerValues())));
        String line = output.substring(output.indexOf("result ")).trim();
        long[] n = Arrays.stream(line.split(" "))
                .skip(1)
                .mapToLong(Long::parseLong)
                .toArray();
        return new Tally(n[0], n[1], n[2], n[3], n[4], n[5]);
    }

    private Tally h2load(String baseUrl, Request request, Path body, int callers, int seconds)
            throws IOException, InterruptedException {
        // h2load prints no percentiles; its log has a line of start time, status and microseconds for each answer.
        Path log = scratch.resolve("h2load.tsv");
        Files.deleteIfExists(log);
        execute(
                List.of(
                        Tools.find("h2load", "nghttp2-client"),
                        "-c" + HTTP2_CONNECTIONS,
                        "-m" + callers / HTTP2_CONNECTIONS,
                        "-D" + seconds),
                request,
                List.of("--data=" + body, "--log-file=" + log, baseUrl + request.path()));
        var recorder = new Tally.Recorder();
        for (String line : Files.readAllLines(log)) {
            String[] fields = line.split("\t", -1);
            recorder.record(fields[1].equals("202"), Long.parseLong(fields[2]));
        }
        return recorder.tally(callers, seconds * 1_000_000L);
    }

    private static String execute(List<String> start, Request request, List<String> end)
            throws IOException, InterruptedException {
        var command = new ArrayList<>(start);
        request.headers().forEach(header -> command.addAll(List.of("-H", header)));
        command.addAll(end);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(command + " failed:\n" + output);
        }
        return output;
    }
}

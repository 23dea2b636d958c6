package io.confirmgate.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What Linux's /proc says about one process. */
record Proc(long pid) {
    private static final long MICROS_PER_TICK = 10_000;

    long cpuMicros() throws IOException {
        return cpuMicros(Files.readString(directory().resolve("stat")));
    }

    /** The part of {@link #cpuMicros()} that a JVM spent compiling. */
    long compilerMicros() throws IOException {
        List<Path> threads;
        try (Stream<Path> listing = Files.list(directory().resolve("task"))) {
            threads = listing.toList();
        }
        long micros = 0;
        for (Path thread : threads) {
            try {
                String stat = Files.readString(thread.resolve("stat"));
                micros += stat.contains("CompilerThre") ? cpuMicros(stat) : 0;
            } catch (IOException ended) {
                // The thread ended after it was listed.
            }
        }
        return micros;
    }

    /** {@code kind} is VmRSS or RssAnon. */
    double megabytes(String kind) throws IOException {
        return Long.parseLong(field(directory().resolve("status"), kind).replace(" kB", "")) * 1024 / 1e6;
    }

    static String processor() throws IOException {
        return field(Path.of("/proc/cpuinfo"), "model name");
    }

    private Path directory() {
        return Path.of("/proc", String.valueOf(pid));
    }

    private static long cpuMicros(String stat) {
        String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        long userTicks = Long.parseLong(afterName[11]);
        long systemTicks = Long.parseLong(afterName[12]);
        return (userTicks + systemTicks) * MICROS_PER_TICK;
    }

    private static String field(Path file, String name) throws IOException {
        return Files.readAllLines(file).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).trim())
                .findFirst()
                .orElse("unknown " + name);
    }
}

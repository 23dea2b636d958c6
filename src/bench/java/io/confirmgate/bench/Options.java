package io.confirmgate.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The command line of scripts/bench. */
final class Options {
    static final String USAGE = """
            Usage: scripts/bench [OPTION]... [CASE]...
              --rounds=N       interleaved rounds (5)
              --seconds=N      length of each run (3)
              --warmup=N       most seconds to warm a case up; it ends once the JIT compiler is quiet (60)
              --jdk=DIR        the JDK for the gateway and the textbook design (the one that runs this)
              --jvm=FLAG       a JVM flag or -Dsetting for the gateway, after those in src/main/docker/jvm.options; repeatable
              --against REV    also build this commit, and time its single messages in the same rounds
              --delay=MS       the round trip to the far broker (20)
              --out=DIR        where results.md and throughput.svg go (target/bench)
              --no-build       use the jars of the last run
            Cases (all by default):
            """ + "  " + String.join(" ", Case.ids());

    final List<Case> cases = new ArrayList<>();
    final List<String> jvmFlags = new ArrayList<>();
    int rounds = 5;
    int seconds = 3;
    int warmupSeconds = 60;
    int delayMillis = 20;
    Path jdk = Path.of(System.getProperty("java.home"));
    Path out = Path.of("target/bench");

    /** The other commit's tree, which the script has built. */
    Path against;

    Options(String... arguments) {
        for (String argument : arguments) {
            String value = argument.substring(argument.indexOf('=') + 1);
            switch (argument.split("=", 2)[0]) {
                case "--rounds" -> rounds = Integer.parseInt(value);
                case "--seconds" -> seconds = Integer.parseInt(value);
                case "--warmup" -> warmupSeconds = Integer.parseInt(value);
                case "--delay" -> delayMillis = Integer.parseInt(value);
                case "--jdk" -> jdk = Path.of(value);
                case "--jvm" -> jvmFlags.add(value);
                case "--out" -> out = Path.of(value);
                case "--against" -> against = Path.of(value);
                case "--help" -> throw new IllegalArgumentException("Times the gateway and its contenders.");
                default -> cases.add(Case.withId(argument));
            }
        }
        if (rounds < 1 || seconds < 1) {
            throw new IllegalArgumentException("--rounds and --seconds must be at least 1.");
        }
        if (cases.isEmpty()) {
            cases.addAll(List.of(Case.values()));
            cases.remove(Case.AGAINST);
        }
        if (against == null && cases.contains(Case.AGAINST)) {
            throw new IllegalArgumentException("The case 'against' needs --against REV.");
        }
        if (against != null && !cases.contains(Case.AGAINST)) {
            cases.add(cases.indexOf(Case.PLAIN) + 1, Case.AGAINST);
        }
    }
}

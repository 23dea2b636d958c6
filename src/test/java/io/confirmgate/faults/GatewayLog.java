package io.confirmgate.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Tools;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows one gateway's log, across restarts, for what callers cannot see: late verdicts, and the loss of Redis. */
final class GatewayLog {
    private static final Pattern LATE_VERDICT =
            Pattern.compile("\\S+ \\S+ (\\S+) .*?client=\"([^\"]+)\".* messageId=\"([^\"]+)\".* late=true");

    private final int index;
    private final Gateway gateway;
    private final Letters letters;
    private final Timeline timeline;
    private Path file;
    private long position;

    GatewayLog(int index, Gateway gateway, Letters letters, Timeline timeline) {
        this.index = index;
        this.gateway = gateway;
        this.letters = letters;
        this.timeline = timeline;
    }

    static Gateway configure(Gateway gateway) {
        return gateway.set("confirmgate.audit.enabled", true)
                .set("quarkus.log.console.format", "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %p %s%e%n")
                // Millions of these lines would fill the disk, and excuse nothing.
                .set("quarkus.log.filter.\"io.confirmgate.audit\".if-starts-with", "confirmed");
    }

    /** Reads the whole lines that are new. Call it at least once for each process. */
    void catchUp() {
        if (file != null) {
            readOn();
        }
        if (!gateway.logFile().equals(file)) {
            file = gateway.logFile();
            position = 0;
            readOn();
        }
    }

    private void readOn() {
        byte[] bytes = Tools.unchecked(() -> {
            try (InputStream in = Files.newInputStream(file)) {
                in.skipNBytes(position);
                return in.readAllBytes();
            }
        });
        int length = bytes.length;
        while (length > 0 && bytes[length - 1] != '\n') {
            length--;
        }
        position += length;
        new String(bytes, 0, length, UTF_8).lines().forEach(this::read);
    }

    private void read(String line) {
        if (line.endsWith(" late=true")) {
            Matcher late = LATE_VERDICT.matcher(line);
            Letter letter = late.matches() ? letters.find(late.group(2), late.group(3)) : null;
            if (letter == null) {
                throw new IllegalStateException("A late verdict for no known message: " + line);
            }
            if (!late.group(1).equals("confirmed")) {
                letter.lateVerdicts.add(late.group(1));
            }
        } else if (line.contains("Going on without Redis")) {
            timeline.redisLost(index, timeOf(line));
        } else if (line.contains(" Sharing ") && line.contains("through Redis")) {
            timeline.redisFound(index, timeOf(line));
        }
    }

    private static long timeOf(String line) {
        return OffsetDateTime.parse(line.substring(0, line.indexOf(' ')))
                .toInstant()
                .toEpochMilli();
    }
}

package io.confirmgate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.message.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that one reading of the settings rests on, each as it was just before it was read. */
public final class FileSnapshot {
    private record Content(Digest digest, @Nullable String properties) {}

    private final Map<Path, Content> files = new TreeMap<>();

    /** Call before reading it. A folder stands for the names in it. */
    public Digest add(Path file) {
        return files.computeIfAbsent(file, FileSnapshot::contentOf).digest;
    }

    /** Returns the files in it, which are still to be added. */
    List<Path> addFolder(Path folder) {
        add(folder);
        try (Stream<Path> inside = Files.list(folder)) {
            return inside.sorted().toList();
        } catch (IOException unreadable) {
            return List.of();
        }
    }

    /** The same files as they are now. They are read by their paths, which follows a symlink that has been swapped. */
    public FileSnapshot retake() {
        FileSnapshot now = new FileSnapshot();
        files.keySet().forEach(now::add);
        return now;
    }

    public boolean isSameAs(FileSnapshot other) {
        return files.equals(other.files);
    }

    public boolean covers(FileSnapshot other) {
        return files.keySet().containsAll(other.files.keySet());
    }

    /** Finds properties files that are valid as they stand, but look as if their writer had stopped partway. */
    public void findUnfinished(FileSnapshot lastGood, Problems problems) {
        List<String> found = new ArrayList<>();
        files.forEach((file, content) -> {
            Content earlier = lastGood.files.get(file);
            String was = earlier == null ? null : earlier.properties;
            String is = content.properties;
            if (was == null || is == null || was.isBlank()) {
                return;
            }

            if (is.isBlank()) {
                found.add(file + " has become empty. To remove all that it held, leave a comment in it");
            } else if (isCutShort(was, is)) {
                found.add(file + " stops in the middle of a line. If that line is whole, end it with a line break");
            }
        });
        if (!found.isEmpty()) {
            problems.add(SettingsFiles.LOCATIONS, String.join("; ", found));
        }
    }

    // Some editors end no file with a line break, so that alone proves nothing. Something must be missing too.
    private static boolean isCutShort(String was, String is) {
        String lastLine = is.substring(Math.max(is.lastIndexOf('\n'), is.lastIndexOf('\r')) + 1);
        if (lastLine.isBlank() || !was.endsWith("\n") || was.lines().anyMatch(lastLine::equals)) {
            return false;
        }
        List<String> settings = was.lines().filter(line -> line.contains("=")).toList();
        return was.lines().anyMatch(line -> line.startsWith(lastLine))
                || (!settings.isEmpty()
                        && !is.contains(settings.get(settings.size() - 1)
                                .split("=", 2)[0]
                                .strip()));
    }

    private static Content contentOf(Path file) {
        byte[] bytes;
        try (Stream<Path> names = Files.isDirectory(file) ? Files.list(file) : null) {
            bytes = names == null
                    ? Files.readAllBytes(file)
                    : names.sorted().toList().toString().getBytes(UTF_8);
        } catch (IOException unreadable) {
            return new Content(new Digest(0, 0), null);
        }
        return new Content(
                Digest.begin().add(bytes).finish(),
                file.toString().endsWith(".properties") ? new String(bytes, UTF_8).replace("\uFEFF", "") : null);
    }
}

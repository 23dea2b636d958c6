package io.confirmgate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds what Quarkus passes over in silence: a file that is not there, and a line that a later one replaces. */
final class SettingsFiles {
    static final String LOCATIONS = "quarkus.config.locations";
    private static final Path READ_IF_PRESENT = Path.of("config", "application.properties");

    private SettingsFiles() {}

    static void check(Sources sources, Problems problems) {
        String locations = sources.expanded(LOCATIONS);
        List<Path> paths = new ArrayList<>();
        for (String location : locations == null ? new String[0] : locations.split(",")) {
            paths.add(Path.of(location.strip().replaceFirst("^file:", "")));
        }
        if (Files.exists(READ_IF_PRESENT)) {
            paths.add(READ_IF_PRESENT);
        }
        List<Path> unreadable = new ArrayList<>();
        for (Path path : paths) {
            try {
                for (Path file : Files.isDirectory(path) ? propertiesFilesIn(path, sources.files()) : List.of(path)) {
                    sources.files().add(file);
                    if (Files.isRegularFile(file) && !file.toString().endsWith(".properties")) {
                        problems.add(LOCATIONS, file + " would be ignored, since its name does not end in .properties");
                        continue;
                    }
                    findRepeats(file, problems);
                }
            } catch (IOException e) {
                unreadable.add(path);
            }
        }
        if (!unreadable.isEmpty()) {
            problems.add(
                    LOCATIONS,
                    unreadable.stream().map(Path::toString).collect(Collectors.joining(", ", "cannot read ", "")));
        }
    }

    private static List<Path> propertiesFilesIn(Path folder, FileSnapshot snapshot) {
        return snapshot.addFolder(folder).stream()
                .filter(file -> file.toString().endsWith(".properties"))
                .toList();
    }

    private static void findRepeats(Path file, Problems problems) throws IOException {
        Set<Object> seen = new HashSet<>();
        new java.util.Properties() {
            @Override
            public synchronized @Nullable Object put(Object name, Object value) {
                if (!seen.add(name)) {
                    problems.add(
                            name.toString(),
                            "it is given twice in " + file + ", and only the last line would count. Keep one line;"
                                    + " to have several keys or grants, list them on it with commas between");
                }
                return null;
            }
        }.load(new StringReader(new String(Files.readAllBytes(file), UTF_8).replace("\uFEFF", "")));
    }
}

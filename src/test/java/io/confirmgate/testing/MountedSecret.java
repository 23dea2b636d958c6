package io.confirmgate.testing;

import static io.confirmgate.testing.Tools.unchecked;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.TreeMap;

/** A folder that changes as a kubelet changes a mounted Secret: every file at once, by swapping one symlink. */
public final class MountedSecret {
    private final Path folder = Tools.scratch("secret");
    private final Map<String, String> files = new TreeMap<>();

    /** Where a pod sees the file. */
    public Path path(String name) {
        return folder.resolve(name);
    }

    public String get(String name) {
        return files.get(name);
    }

    /** Takes a name, its content, and so on. */
    public MountedSecret put(String... namesAndContents) {
        for (int i = 0; i < namesAndContents.length; i += 2) {
            files.put(namesAndContents[i], namesAndContents[i + 1]);
        }
        return unchecked(() -> {
            Path version = Files.createTempDirectory(folder, "..version");
            for (Map.Entry<String, String> file : files.entrySet()) {
                Files.writeString(version.resolve(file.getKey()), file.getValue());
            }
            Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), version.getFileName());
            Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
            for (String name : files.keySet()) {
                if (!Files.isSymbolicLink(path(name))) {
                    Files.createSymbolicLink(path(name), Path.of("..data", name));
                }
            }
            return this;
        });
    }
}

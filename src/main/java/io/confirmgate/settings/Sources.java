package io.confirmgate.settings;

import io.smallrye.config.Expressions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** The text of the settings, from wherever Quarkus found them. */
public record Sources(Config config, Problems problems) {
    /** Added to a secret's name, it names a file that holds the secret. */
    static final String FILE_SUFFIX = "-file";

    /** With its {@code ${...}} expanded. Null if it is blank or not given. */
    public @Nullable String expanded(String name) {
        String written = verbatim(name);
        if (written == null || written.isBlank()) {
            return null;
        }
        String value = config.getConfigValue(name).getValue();
        if (value == null) {
            problems.add(name, "it refers to something that is not set");
            return null;
        }
        return value.strip();
    }

    Iterable<String> names() {
        return config.getPropertyNames();
    }

    /** As written: Quarkus would expand {@code $$} and {@code ${...}} in a password. */
    @Nullable
    String verbatim(String name) {
        return Expressions.withoutExpansion(() -> config.getConfigValue(name).getValue());
    }

    @Nullable
    String secret(String name) {
        String inline = verbatim(name);
        String file = expanded(name + FILE_SUFFIX);
        if (file == null) {
            return inline;
        }
        if (inline != null && !inline.isEmpty()) {
            problems.add(name + FILE_SUFFIX, name + " is set too. Give one");
        }
        return problems.read(name + FILE_SUFFIX, () -> secretIn(file));
    }

    private static String secretIn(String file) {
        try {
            // Editors and echo add a byte order mark and line ends that are no part of the secret.
            String secret = Files.readString(Path.of(file)).replaceAll("\\A\uFEFF|[\r\n]+\\z", "");
            if (secret.isEmpty()) {
                throw new IllegalArgumentException(file + " is empty");
            }
            return secret;
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + file + " (" + e + ")", e);
        }
    }
}

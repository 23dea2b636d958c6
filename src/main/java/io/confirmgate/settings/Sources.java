package io.confirmgate.settings;

import io.quarkus.runtime.configuration.QuarkusConfigBuilderCustomizer;
import io.smallrye.config.Expressions;
import io.smallrye.config.PropertiesLocationConfigSourceFactory;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;
import org.jspecify.annotations.Nullable;

/** The text of the settings, what is wrong with it, and the files that it rests on. */
public record Sources(Config config, Problems problems, FileSnapshot files) {
    /** Added to a secret's name, it names a file that holds the secret. */
    static final String FILE_SUFFIX = "-file";

    public Sources(Config config) {
        this(config, new Problems(), new FileSnapshot());
    }

    /** From the places where Quarkus looks. It reads them only once, and not at all for a command. */
    public static Sources readAnew() {
        return new Sources(builder()
                .withDefaultValues(Switches.OFF)
                .addDefaultSources()
                .withSources(new PropertiesLocationConfigSourceFactory())
                .build());
    }

    static SmallRyeConfigBuilder builder() {
        return new SmallRyeConfigBuilder()
                .withCustomizers(new QuarkusConfigBuilderCustomizer())
                .addDefaultInterceptors()
                .withInterceptors(new ByteOrderMark(), new Switches());
    }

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

    public boolean hasSecret(String name) {
        return Stream.of(name, name + FILE_SUFFIX)
                .map(this::verbatim)
                .anyMatch(text -> text != null && !text.isBlank());
    }

    /** Those of Quarkus's own settings that come from a file, as they are written there. */
    public Map<String, String> quarkusSettings() {
        Map<String, String> settings = new HashMap<>();
        for (String name : names()) {
            ConfigValue value = name.startsWith("quarkus.")
                    ? Expressions.withoutExpansion(() -> config.getConfigValue(name))
                    : null;
            if (value != null
                    && value.getValue() != null
                    && String.valueOf(value.getSourceName()).contains("source=file:")) {
                settings.put(name, value.getValue());
            }
        }
        return settings;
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

    private String secretIn(String file) {
        files.add(Path.of(file));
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

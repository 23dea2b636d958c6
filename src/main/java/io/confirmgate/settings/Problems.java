package io.confirmgate.settings;

import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers all that is wrong with the settings, so that one failed start tells all of it. */
public final class Problems {
    /** By variable, since one setting has two spellings. What follows from a setting's first problem is left out. */
    private final Map<String, String> lines = new TreeMap<>();

    public void add(String setting, @Nullable String problem) {
        String variable = Names.asVariable(setting);
        lines.putIfAbsent(variable, "Wrong setting " + setting + " (" + variable + "): " + problem);
    }

    /** The reader's value, or null after noting why there is none. */
    public <T> @Nullable T read(String setting, Supplier<@Nullable T> reader) {
        try {
            return reader.get();
        } catch (IllegalArgumentException e) {
            add(setting, e.getMessage());
            return null;
        }
    }

    /** The items of a list with commas between, without those that are wrong. */
    public <T> List<T> readList(String setting, Optional<String> text, Function<String, T> parser) {
        return text.stream()
                .flatMap(items -> Arrays.stream(items.split(",")))
                .flatMap(item -> Stream.ofNullable(read(setting, () -> parser.apply(item.strip()))))
                .toList();
    }

    public void requireAtLeast(String setting, Duration value, Duration least) {
        if (value.compareTo(least) < 0) {
            add(setting, Converters.outOfRange(least, value.toMillis() + "ms"));
        }
    }

    public boolean isEmpty() {
        return lines.isEmpty();
    }

    public void throwIfAny() {
        if (!lines.isEmpty()) {
            throw new ConfigurationException(String.join(System.lineSeparator(), lines.values()), lines.keySet());
        }
    }
}

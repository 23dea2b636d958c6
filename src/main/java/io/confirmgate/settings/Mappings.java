package io.confirmgate.settings;

import io.smallrye.config.ConfigMappings.ConfigClass;
import io.smallrye.config.ConfigValidationException;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Fills {@code @ConfigMapping} interfaces. Left to Quarkus, a wrong value would be printed, secret or not, and would hide
 * the problems that only the features can find.
 */
public final class Mappings {
    private static final Pattern CONVERSION_FAILURE =
            Pattern.compile("(?s).*?config property (?<name>\\S+) .*whilst being converted (?<cause>.*)");

    private final List<ConfigClass> mappings;
    private final Map<String, String> defaults = new TreeMap<>();
    private final Set<String> secrets = new HashSet<>();

    /** {@code values} has the text of each setting that was given, secrets included. */
    public record Filled(SmallRyeConfig config, Map<String, String> values) {}

    public Mappings(Class<?>... interfaces) {
        mappings = Stream.of(interfaces).map(ConfigClass::configClass).toList();
        for (ConfigClass mapping : mappings) {
            mapping.getProperties().forEach((name, value) -> defaults.put(name, Objects.requireNonNullElse(value, "")));
            secrets.addAll(mapping.getSecrets());
        }
        secrets.forEach(secret -> defaults.put(secret + Sources.FILE_SUFFIX, ""));
    }

    /** Every setting's name, with * for a NAME, and its default, which may be empty. */
    public Map<String, String> defaults() {
        return Collections.unmodifiableMap(defaults);
    }

    /** A wrong setting is noted as a problem and takes its default, so that the others can still be checked. */
    public Filled fill(Sources sources, Map<String, NamedTls> certificates) {
        SettingsFiles.check(sources, sources.problems());
        Map<String, String> values = new HashMap<>();
        Map<String, String> fallbacks = new HashMap<>();
        new Names(sources, defaults.keySet()).given().forEach((given, declared) -> {
            String name = secrets.contains(withoutFileSuffix(declared)) ? withoutFileSuffix(given) : given;
            String setting = name.equals(given) ? declared : withoutFileSuffix(declared);
            String text = secrets.contains(setting) ? sources.secret(name) : sources.expanded(name);
            String fallback = defaults.getOrDefault(setting, "");
            fallbacks.put(name, fallback);
            values.put(name, text == null || text.isEmpty() ? fallback : text);
        });
        try {
            return new Filled(map(values, certificates), values);
        } catch (ConfigValidationException e) {
            for (int i = 0; i < e.getProblemCount(); i++) {
                Matcher failure = CONVERSION_FAILURE.matcher(e.getProblem(i).getMessage());
                if (failure.matches()) {
                    String name = failure.group("name");
                    sources.problems().add(name, failure.group("cause"));
                    values.put(name, fallbacks.getOrDefault(name, ""));
                }
            }
            return new Filled(map(values, certificates), values);
        }
    }

    private SmallRyeConfig map(Map<String, String> values, Map<String, NamedTls> certificates) {
        SmallRyeConfigBuilder builder = new SmallRyeConfigBuilder()
                .withSources(new PropertiesConfigSource(values, "confirmgate"))
                .withValidateUnknown(false)
                .withConverter(Duration.class, 200, new Converters.Time())
                .withConverter(Integer.class, 200, new Converters.Count())
                .withConverter(Boolean.class, 200, text -> Converters.oneOf(text, List.of(true, false)))
                .withConverter(
                        NamedTls.class,
                        200,
                        name -> Optional.ofNullable(certificates.get(name))
                                .orElseThrow(() -> new IllegalArgumentException(
                                        "nothing usable is set under quarkus.tls." + name)));
        mappings.forEach(builder::withMapping);
        return builder.build();
    }

    private static String withoutFileSuffix(String name) {
        return name.replaceFirst(Sources.FILE_SUFFIX + "$", "");
    }
}

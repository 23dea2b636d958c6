package io.confirmgate.settings;

import io.quarkus.tls.TlsConfiguration;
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
import java.util.function.Function;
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
    public SmallRyeConfig fill(Sources sources, Function<String, Optional<TlsConfiguration>> tlsRegistry) {
        SettingsFiles.check(sources, sources.problems());
        Map<String, String> values = new HashMap<>();
        Map<String, String> fallbacks = new HashMap<>();
        Names.given(sources, defaults.keySet(), sources.problems()).forEach((given, declared) -> {
            String name = secrets.contains(withoutFileSuffix(declared)) ? withoutFileSuffix(given) : given;
            String setting = name.equals(given) ? declared : withoutFileSuffix(declared);
            String text = secrets.contains(setting) ? sources.secret(name) : sources.expanded(name);
            String fallback = defaults.getOrDefault(setting, "");
            fallbacks.put(name, fallback);
            values.put(name, text == null || text.isEmpty() ? fallback : text);
        });
        try {
            return map(values, tlsRegistry);
        } catch (ConfigValidationException e) {
            for (int i = 0; i < e.getProblemCount(); i++) {
                Matcher failure = CONVERSION_FAILURE.matcher(e.getProblem(i).getMessage());
                if (failure.matches()) {
                    String name = failure.group("name");
                    sources.problems().add(name, failure.group("cause"));
                    values.put(name, fallbacks.getOrDefault(name, ""));
                }
            }
            return map(values, tlsRegistry);
        }
    }

    private SmallRyeConfig map(Map<String, String> values, Function<String, Optional<TlsConfiguration>> tlsRegistry) {
        SmallRyeConfigBuilder builder = new SmallRyeConfigBuilder()
                .withSources(new PropertiesConfigSource(values, "confirmgate"))
                .withValidateUnknown(false)
                .withConverter(Duration.class, 200, new Converters.Time())
                .withConverter(Integer.class, 200, new Converters.Count())
                .withConverter(Boolean.class, 200, text -> Converters.oneOf(text, List.of(true, false)))
                .withConverter(NamedTls.class, 200, name -> NamedTls.find(name, tlsRegistry));
        mappings.forEach(builder::withMapping);
        return builder.build();
    }

    private static String withoutFileSuffix(String name) {
        return name.replaceFirst(Sources.FILE_SUFFIX + "$", "");
    }
}

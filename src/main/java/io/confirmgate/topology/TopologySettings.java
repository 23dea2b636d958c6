package io.confirmgate.topology;

import io.confirmgate.message.Destination;
import io.confirmgate.message.Refusal;
import io.confirmgate.settings.Converters;
import io.confirmgate.settings.Problems;
import io.confirmgate.settings.Sources;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.Secret;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.spi.Converter;
import org.jspecify.annotations.Nullable;

/** What should exist on the broker, and where returned messages go. */
@ConfigMapping(prefix = "confirmgate")
public interface TopologySettings {
    enum Mode {
        DECLARE,
        VERIFY
    }

    @WithName("topology.file")
    Optional<String> file();

    @WithName("topology.mode")
    @WithDefault("declare")
    @WithConverter(Modes.class)
    Mode mode();

    @WithName("topology.check-interval")
    @WithDefault("10s")
    Duration checkInterval();

    @WithName("topology.management-uri")
    Optional<Secret<String>> managementUri();

    @WithName("unroutable.park-exchange")
    Optional<String> parkExchange();

    default @Nullable URI management() {
        return managementUri()
                .map(Secret::get)
                .map(text -> Converters.serverUri(text, "http"))
                .orElse(null);
    }

    /** Checks these settings, whose names start with {@code prefix}, and returns what the file lists, if there is one. */
    default @Nullable DefinitionsFile read(String prefix, String vhost, Sources sources) {
        Problems problems = sources.problems();
        problems.requireAtLeast(prefix + "topology.check-interval", checkInterval(), Duration.ofMillis(100));
        String needed = "it is needed when " + prefix + "topology.mode is verify";
        if (mode() == Mode.VERIFY && file().isEmpty()) {
            problems.add(prefix + "topology.file", needed);
        }
        if (problems.read(prefix + "topology.management-uri", this::management) == null && mode() == Mode.VERIFY) {
            problems.add(prefix + "topology.management-uri", needed);
        }
        parkExchange().ifPresent(name -> checkParkExchange(prefix + "unroutable.park-exchange", name, problems));
        return file().map(path -> problems.read(prefix + "topology.file", () -> {
                    sources.files().add(Path.of(path));
                    return DefinitionsFile.read(Path.of(path), vhost);
                }))
                .orElse(null);
    }

    private static void checkParkExchange(String setting, String name, Problems problems) {
        try {
            if (new Destination(name, "").isQueue()) {
                problems.add(setting, "the default exchange cannot keep copies. Name one of your own");
            }
        } catch (Refusal tooLong) {
            problems.add(setting, tooLong.getMessage());
        }
    }

    final class Modes implements Converter<Mode> {
        private static final long serialVersionUID = 1;

        @Override
        public Mode convert(String text) {
            return Converters.oneOf(text, List.of(Mode.values()));
        }
    }
}

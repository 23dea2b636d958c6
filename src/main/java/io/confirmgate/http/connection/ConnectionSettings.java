package io.confirmgate.http.connection;

import io.confirmgate.settings.Converters;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;

/** What callers' connections may hold, on each port. */
@ConfigMapping(prefix = "confirmgate.connections")
public interface ConnectionSettings {
    @WithDefault("4096")
    int maxCount();

    @WithDefault("32M")
    @WithConverter(Converters.Size.class)
    long maxBytes();
}

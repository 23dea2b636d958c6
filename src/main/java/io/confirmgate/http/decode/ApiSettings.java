package io.confirmgate.http.decode;

import io.confirmgate.settings.Converters;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;

/** What the endpoints take. */
@ConfigMapping(prefix = "confirmgate")
public interface ApiSettings {
    @WithName("publish.max-message-size")
    @WithDefault("1M")
    @WithConverter(Converters.BodySize.class)
    int maxMessageBytes();

    @WithName("batch.max-messages")
    @WithDefault("1000")
    int maxBatchMessages();

    @WithName("batch.max-size")
    @WithDefault("10M")
    @WithConverter(Converters.BodySize.class)
    int maxBatchBytes();

    @WithName("compat.enabled")
    @WithDefault("false")
    boolean compatEnabled();
}

package io.confirmgate.webhooks;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.Secret;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The providers whose signed deliveries are taken. {@link Webhooks} checks it. */
@ConfigMapping(prefix = "confirmgate")
public interface WebhookSettings {
    Map<String, Named> webhooks();

    interface Named {
        Optional<String> scheme();

        Optional<Secret<String>> secret();

        Optional<String> exchange();

        Optional<String> broker();

        Optional<String> routingKey();

        @WithDefault("5m")
        Duration tolerance();

        Optional<String> signatureHeader();

        Optional<String> signatureEncoding();

        Optional<String> signaturePrefix();

        Optional<String> idHeader();

        Optional<String> typeHeader();

        Optional<String> forwardHeaders();
    }
}

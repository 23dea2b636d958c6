package io.confirmgate.settings;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps tokens and tracing off until they are given somewhere to go. Quarkus has both on by default. */
public final class Switches implements ConfigSourceInterceptor {
    public static final String OIDC_ENABLED = "quarkus.oidc.tenant-enabled";
    public static final String OIDC_SERVER = "quarkus.oidc.auth-server-url";
    public static final String TRACING_DISABLED = "quarkus.otel.sdk.disabled";

    static final Map<String, String> OFF = Map.of(OIDC_ENABLED, "false", TRACING_DISABLED, "true");

    private static final long serialVersionUID = 1;
    /** The ordinal of the packaged application.properties. Anything above it comes from the operator. */
    private static final int PACKAGED = 250;

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
        ConfigValue value = context.proceed(name);

        if (value == null || value.getSourceOrdinal() > PACKAGED) {
            return value;
        }
        if (name.equals(OIDC_ENABLED) && anyGiven(context, OIDC_SERVER, "quarkus.oidc.public-key")) {
            return value.withValue("true");
        }
        if (name.equals(TRACING_DISABLED)
                && anyGiven(
                        context, "quarkus.otel.exporter.otlp.endpoint", "quarkus.otel.exporter.otlp.traces.endpoint")) {
            return value.withValue("false");
        }
        return value;
    }

    private static boolean anyGiven(ConfigSourceInterceptorContext context, String... names) {
        return Stream.of(names)
                .map(context::proceed)
                .anyMatch(value -> value != null
                        && value.getSourceOrdinal() > PACKAGED
                        && value.getValue() != null
                        && !value.getValue().isBlank());
    }
}

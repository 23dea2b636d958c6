package io.confirmgate;

import io.confirmgate.access.AccessRules;
import io.confirmgate.access.AccessSettings;
import io.confirmgate.admission.Limits;
import io.confirmgate.http.connection.ConnectionSettings;
import io.confirmgate.http.decode.ApiSettings;
import io.confirmgate.idempotency.IdempotencySettings;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.settings.Mappings;
import io.confirmgate.settings.Problems;
import io.confirmgate.settings.Sources;
import io.confirmgate.settings.Switches;
import io.confirmgate.topology.DefinitionsFile;
import io.confirmgate.topology.TopologySettings;
import io.quarkus.tls.TlsConfiguration;
import io.smallrye.config.SmallRyeConfig;
import java.util.Optional;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/**
 * All settings, read and checked before anything starts.
 *
 * @param definitions what the topology file lists, if there is one
 */
public record Settings(
        BrokerSettings broker,
        Limits limits,
        ApiSettings api,
        ConnectionSettings connections,
        AccessRules access,
        IdempotencySettings idempotency,
        TopologySettings topology,
        @Nullable DefinitionsFile definitions,
        boolean tracing) {

    static Mappings mappings() {
        return new Mappings(
                BrokerSettings.class,
                Limits.class,
                ApiSettings.class,
                ConnectionSettings.class,
                AccessSettings.class,
                IdempotencySettings.class,
                TopologySettings.class);
    }

    /** Throws one error that names every wrong setting. {@code tlsRegistry} finds a TLS configuration by its name. */
    public static Settings read(Config config, Function<String, Optional<TlsConfiguration>> tlsRegistry) {
        Problems problems = new Problems();
        Sources sources = new Sources(config, problems);
        SmallRyeConfig mapped = mappings().fill(sources, tlsRegistry);
        BrokerSettings broker = mapped.getConfigMapping(BrokerSettings.class);
        TopologySettings topology = mapped.getConfigMapping(TopologySettings.class);
        Settings settings = new Settings(
                broker,
                mapped.getConfigMapping(Limits.class),
                mapped.getConfigMapping(ApiSettings.class),
                mapped.getConfigMapping(ConnectionSettings.class),
                new AccessRules(mapped.getConfigMapping(AccessSettings.class), sources),
                mapped.getConfigMapping(IdempotencySettings.class),
                topology,
                topology.read(broker.check(problems) ? broker.vhost() : "/", problems),
                "false".equals(sources.expanded(Switches.TRACING_DISABLED)));
        settings.limits.check(problems);
        settings.idempotency.check(problems);
        problems.throwIfAny();
        return settings;
    }
}

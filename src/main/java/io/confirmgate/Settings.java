package io.confirmgate;

import io.confirmgate.access.AccessRules;
import io.confirmgate.access.AccessSettings;
import io.confirmgate.access.Client;
import io.confirmgate.admission.Limits;
import io.confirmgate.http.connection.ConnectionSettings;
import io.confirmgate.http.decode.ApiSettings;
import io.confirmgate.idempotency.IdempotencySettings;
import io.confirmgate.rabbitmq.BrokerSettings;
import io.confirmgate.schemas.SchemaSettings;
import io.confirmgate.schemas.Schemas;
import io.confirmgate.settings.Certificates;
import io.confirmgate.settings.Mappings;
import io.confirmgate.settings.NamedTls;
import io.confirmgate.settings.Problems;
import io.confirmgate.settings.Sources;
import io.confirmgate.settings.Switches;
import io.confirmgate.telemetry.AuditLog.AuditSettings;
import io.confirmgate.topology.TopologySettings;
import io.confirmgate.webhooks.Webhook;
import io.confirmgate.webhooks.WebhookSettings;
import io.confirmgate.webhooks.Webhooks;
import io.smallrye.config.SmallRyeConfig;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All settings, read and checked before any of them is used.
 *
 * @param brokers by name, with the default one even if nothing can reach it
 * @param certificates by their names under {@code quarkus.tls}
 * @param fixed the text of the settings that only a start can change
 * @param needRestart those of them that differ from what is running
 */
public record Settings(
        Map<String, BrokerPlan> brokers,
        Limits limits,
        ApiSettings api,
        ConnectionSettings connections,
        AccessRules access,
        Map<String, Webhook> webhooks,
        Schemas schemas,
        IdempotencySettings idempotency,
        AuditSettings audit,
        Reloader.ReloadSettings reload,
        Map<String, NamedTls> certificates,
        boolean tracing,
        Map<String, String> fixed,
        Set<String> needRestart) {

    private static final Pattern RELOADED = Pattern.compile(
            "confirmgate\\.(clients\\..*|webhooks\\..*|schemas\\..*|auth\\.anonymous|audit\\..*|reload\\..*|topology\\..*|unroutable\\..*"
                    + "|brokers?\\.(?!(.*\\.)?max-channels$).*|idempotency\\.(redis-uri.*|tls-configuration-name))");

    static Mappings mappings() {
        return new Mappings(
                BrokerSettings.class,
                BrokerPlan.NamedBrokers.class,
                Limits.class,
                ApiSettings.class,
                ConnectionSettings.class,
                AccessSettings.class,
                WebhookSettings.class,
                SchemaSettings.class,
                IdempotencySettings.class,
                TopologySettings.class,
                AuditSettings.class,
                Reloader.ReloadSettings.class);
    }

    /** Throws one error that names every wrong setting. {@code running} is null unless this is a reload. */
    public static Settings read(Sources sources, @Nullable Settings running) {
        Problems problems = sources.problems();
        Map<String, NamedTls> certificates = Certificates.read(sources);
        Mappings.Filled filled = mappings().fill(sources, certificates);
        SmallRyeConfig mapped = filled.config();
        IdempotencySettings idempotency = mapped.getConfigMapping(IdempotencySettings.class);
        Limits limits = mapped.getConfigMapping(Limits.class);
        limits.check(problems);
        idempotency.check(problems);

        Set<String> needRestart = new TreeSet<>();
        Map<String, BrokerPlan> brokers =
                BrokerPlan.readAll(mapped, sources, running == null ? Map.of() : running.dialled(), needRestart);
        Map<String, String> vhosts = vhostsOf(brokers, problems);
        Map<String, Webhook> webhooks =
                Webhooks.readAll(mapped.getConfigMapping(WebhookSettings.class), vhosts, problems);
        AccessRules access = new AccessRules(
                mapped.getConfigMapping(AccessSettings.class),
                sources,
                vhosts,
                webhooks.keySet(),
                running == null ? null : running.access);
        Schemas schemas = new Schemas(mapped.getConfigMapping(SchemaSettings.class), brokers.keySet(), sources);
        Map<String, String> fixed = new TreeMap<>(sources.quarkusSettings());
        filled.values()
                .forEach((name, value) -> fixed.compute(
                        name, (unused, none) -> RELOADED.matcher(name).matches() ? null : value));
        fixed.put("confirmgate.idempotency.redis-uri", String.valueOf(idempotency.hasRedis()));
        if (running != null) {

            Stream.concat(fixed.keySet().stream(), running.fixed.keySet().stream())
                    .filter(name -> !Objects.equals(fixed.get(name), running.fixed.get(name)))
                    // A broker that comes or goes brings all its settings with it.
                    .filter(name -> !name.startsWith("confirmgate.brokers.")
                            || isOfBoth(name.split("\\.", 4)[2], brokers, running.brokers))
                    .forEach(needRestart::add);
        }
        problems.throwIfAny();
        return new Settings(
                brokers,
                limits,
                mapped.getConfigMapping(ApiSettings.class),
                mapped.getConfigMapping(ConnectionSettings.class),
                access,
                webhooks,
                schemas,
                idempotency,
                mapped.getConfigMapping(AuditSettings.class),
                mapped.getConfigMapping(Reloader.ReloadSettings.class),
                certificates,
                "false".equals(sources.expanded(Switches.TRACING_DISABLED)),
                running == null ? fixed : withNewBrokers(running.fixed, fixed, running),
                needRestart);
    }

    public BrokerPlan defaultBroker() {
        return Objects.requireNonNull(brokers.get(AccessRules.DEFAULT_BROKER));
    }

    /** The clients, and those that the webhooks count as. */
    Stream<Client> senders() {
        return Stream.concat(
                access.clients().stream(), webhooks.values().stream().map(Webhook::client));
    }

    /** The named brokers, and the default one if any caller can reach it. */
    Map<String, BrokerPlan> dialled() {
        Map<String, BrokerPlan> dialled = new TreeMap<>(brokers);
        if (senders().noneMatch(client -> client.sender().broker().equals(AccessRules.DEFAULT_BROKER))) {
            dialled.remove(AccessRules.DEFAULT_BROKER);
        }
        return dialled;
    }

    @Override
    public String toString() {
        return "Settings[hidden]";
    }

    private static Map<String, String> withNewBrokers(
            Map<String, String> inForce, Map<String, String> read, Settings running) {
        Map<String, String> fixed = new TreeMap<>(inForce);
        read.forEach((name, value) -> {
            if (name.startsWith("confirmgate.brokers.") && !running.brokers.containsKey(name.split("\\.", 4)[2])) {
                fixed.put(name, value);
            }
        });
        return fixed;
    }

    private static boolean isOfBoth(String broker, Map<String, BrokerPlan> these, Map<String, BrokerPlan> those) {
        return these.containsKey(broker) && those.containsKey(broker);
    }

    private static Map<String, String> vhostsOf(Map<String, BrokerPlan> brokers, Problems problems) {
        Map<String, String> vhosts = new TreeMap<>();
        brokers.forEach((name, plan) ->
                vhosts.put(name, problems.isEmpty() ? plan.connection().vhost() : ""));
        return vhosts;
    }
}

package io.confirmgate.bench;

import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Redis;
import io.confirmgate.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Starts each server when a case first needs it. All of them end with this JVM. */
final class Servers {
    /** As in k8s/, since the image sizes its heap by the limit. */
    private static final String POD_MEMORY_LIMIT = "-XX:MaxRAM=512m";

    private static final String GRANT = "exchange:" + Queues.EXCHANGE + ":#";

    private static final String SCHEMA = """
            {"type": "object", "required": ["orderId", "amount"], "additionalProperties": false, "properties": {
              "orderId": {"type": "string", "pattern": "^ORD-[0-9]+$"},
              "amount": {"type": "number", "minimum": 0},
              "note": {"type": "string", "maxLength": 1000}}}""";

    private final Broker broker;
    private final DelayProxy farBroker;
    private final Options options;
    private final Map<Server, Gateway> running = new EnumMap<>(Server.class);

    Servers(Broker broker, DelayProxy farBroker, Options options) {
        this.farBroker = farBroker;
        this.broker = broker;
        this.options = options;
    }

    String url(Server server) {
        return server == Server.PLUGIN
                ? broker.managementUri()
                : gateway(server).url();
    }

    /** The process whose CPU time a case is charged. */
    Proc process(Server server) {
        return new Proc(
                switch (server) {
                    case NONE, NONE_FAR -> ProcessHandle.current().pid();
                    case PLUGIN -> broker.pid();
                    default -> gateway(server).pid();
                });
    }

    Gateway gateway(Server server) {
        return running.computeIfAbsent(
                server, key -> Tools.unchecked(() -> configure(key)).start());
    }

    /** Returns the seconds from a new process's launch to its readiness. */
    double startAnew(Server server) throws Exception {
        Gateway gateway = configure(server);
        running.put(server, gateway);
        long start = System.nanoTime();
        gateway.launch();
        while (!isReady(gateway)) {
            if (!gateway.isAlive() || System.nanoTime() - start > 60e9) {
                throw new IllegalStateException(gateway.log());
            }
            Thread.sleep(20);
        }
        return (System.nanoTime() - start) / 1e9;
    }

    private static boolean isReady(Gateway gateway) {
        try {
            return gateway.probe("ready") == 200;
        } catch (CompletionException notListening) {
            return false;
        }
    }

    private Gateway configure(Server server) throws Exception {
        if (server == Server.TEXTBOOK) {
            // The JVM's own defaults: the image's flags may trade speed for memory, which would be unfair to it.
            return Gateway.on(broker).java(options.jdk, List.of(), "target/textbook/quarkus-app/quarkus-run.jar");
        }
        Path tree = server == Server.OTHER_COMMIT ? options.against : Path.of("");
        Path jar = tree.resolve(Gateway.JAR).toAbsolutePath();
        var flags = new ArrayList<>(List.of("@" + tree.resolve("src/main/docker/jvm.options"), POD_MEMORY_LIMIT));
        if (Files.exists(jar.resolveSibling("app.aot"))) {
            flags.add("-XX:AOTCache=" + jar.resolveSibling("app.aot"));
        }
        if (server != Server.OTHER_COMMIT) {
            flags.addAll(options.jvmFlags);
        }
        Gateway gateway = Gateway.on(server == Server.FAR ? farBroker.amqpUri() : broker.uri())
                .java(options.jdk, flags, jar.toString());
        return switch (server) {
            case WITH_SCHEMA ->
                gateway.set(
                                "confirmgate.schemas.order.file",
                                Files.writeString(Tools.scratch("bench").resolve("order.json"), SCHEMA))
                        .set("confirmgate.schemas.order.applies-to", GRANT);
            case WITH_WEBHOOK ->
                gateway.set("confirmgate.webhooks.bench.scheme", "github")
                        .set("confirmgate.webhooks.bench.secret", Request.API_KEY)
                        .set("confirmgate.webhooks.bench.exchange", Queues.EXCHANGE)
                        .set("confirmgate.webhooks.bench.routing-key", Queues.CLASSIC);
            case FOR_FORMATS -> gateway.set("confirmgate.compat.enabled", true);
            case WITH_CLIENT -> withClient(gateway);
            case WITH_MANY_CLIENTS -> {
                for (int i = 0; i < Server.MANY_CLIENTS; i++) {
                    gateway.client("bench" + i, Request.API_KEY + i, GRANT);
                }
                yield gateway;
            }
            case WITH_RATE_LIMIT -> withClient(gateway).set("confirmgate.clients.bench.rate-limit", "10000000/s");
            case WITH_AUDIT ->
                withClient(gateway)
                        .set("confirmgate.audit.enabled", true)
                        .set("quarkus.log.console.json.enabled", true);
            case WITH_NOISY_CLIENT ->
                withClient(gateway)
                        .client(
                                "noisy",
                                Request.OTHER_KEY,
                                IntStream.range(0, Background.MISSING_EXCHANGES.callers)
                                        .mapToObj(i -> ",exchange:missing." + i + ":#")
                                        .collect(Collectors.joining("", GRANT, "")));
            case WITH_REDIS ->
                withClient(gateway)
                        .set("confirmgate.idempotency.redis-uri", Redis.start().uri());
            case WITH_TOPOLOGY -> gateway.set("confirmgate.topology.file", topologyFile());
            case WITH_SMALL_QUEUE ->
                gateway.set("confirmgate.queue.max-messages", Server.SMALL_QUEUE)
                        .set("confirmgate.batch.max-messages", Server.SMALL_QUEUE / 2);
            default -> gateway;
        };
    }

    private static Gateway withClient(Gateway gateway) {
        return gateway.client("bench", Request.API_KEY, GRANT);
    }

    private static Path topologyFile() throws Exception {
        return Files.writeString(Tools.scratch("bench").resolve("topology.json"), Queues.definitions());
    }
}

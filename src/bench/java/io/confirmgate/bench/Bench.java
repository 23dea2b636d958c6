package io.confirmgate.bench;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.confirmgate.testing.Broker;
import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The benchmark behind scripts/bench. A run counts only if the queue holds what the callers were told. */
public final class Bench {
    private static final int WARMUP_SLICE_SECONDS = 3;
    private static final double QUIET_COMPILER_SHARE = 0.03;

    private final Options options;
    private final Broker broker;
    private final Connection connection;
    private final Connection farConnection;
    private final Queues queues;
    private final Servers servers;
    private final HttpLoad httpLoad = new HttpLoad(Tools.scratch("bench"));

    private Bench(Options options, Broker broker, DelayProxy farBroker, Connection connection, Connection farConnection)
            throws IOException {
        this.farConnection = farConnection;
        this.options = options;
        this.broker = broker;
        this.connection = connection;
        this.queues = new Queues(connection.createChannel());
        this.servers = new Servers(broker, farBroker, options);
    }

    public static void main(String[] arguments) throws Exception {
        Options options;
        try {
            options = new Options(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        try (Broker broker = Broker.start()) {
            var farBroker = new DelayProxy(broker.port(), Duration.ofMillis(options.delayMillis));
            try (Connection connection = connect(broker.uri());
                    Connection far = connect(farBroker.amqpUri())) {
                new Bench(options, broker, farBroker, connection, far).run();
            }
        }
    }

    private static Connection connect(String uri) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(uri);
        factory.setAutomaticRecoveryEnabled(false);
        return factory.newConnection("bench");
    }

    private void run() throws Exception {
        queues.declare();
        for (Case c : options.cases) {
            if (c != Case.COLD) {
                warmUp(c);
            }
        }
        Map<Case, List<Sample>> samples = new EnumMap<>(Case.class);
        for (int round = 1; round <= options.rounds; round++) {
            for (Case c : options.cases) {
                Sample sample = measure(c, options.seconds, true);
                samples.computeIfAbsent(c, key -> new ArrayList<>()).add(sample);
                System.err.printf("round %d  %-14s %,7.0f/s%n", round, c.id(), sample.rate());
            }
        }
        var report = new Report(samples);
        String markdown = report.markdown() + "\n" + conditions();
        System.out.print("\n" + markdown);
        Files.createDirectories(options.out);
        Files.writeString(options.out.resolve("results.md"), markdown);
        Files.writeString(options.out.resolve("throughput.svg"), report.svg());
        System.err.println("\nWrote results.md and throughput.svg to " + options.out);
    }

    /** On shared cores the JIT compiler needs far longer than usual, and longer for some contenders than others. */
    private void warmUp(Case c) throws Exception {
        Proc process = servers.process(c.server);
        int seconds = 0;
        boolean quiet = false;
        while (!quiet && seconds < options.warmupSeconds) {
            int slice = Math.min(WARMUP_SLICE_SECONDS, options.warmupSeconds - seconds);
            long before = process.compilerMicros();
            measure(c, slice, false);
            quiet = process.compilerMicros() - before < QUIET_COMPILER_SHARE * slice * 1e6;
            seconds += slice;
        }
        System.err.printf(
                "warmed   %-14s %d s, process %d%s%n",
                c.id(), seconds, process.pid(), quiet ? "" : ", still compiling");
    }

    private Sample measure(Case c, int seconds, boolean audited) throws Exception {
        Proc brokerProcess = servers.process(Server.PLUGIN);
        awaitIdle(brokerProcess);
        double startSeconds = c == Case.COLD ? servers.startAnew(c.server) : 0;
        Proc process = servers.process(c.server);
        long countedBefore = countedByGateway(c);
        boolean stuck = c.backgrounds().contains(Background.STUCK_QUEUE);
        Fault fault = stuck ? broker.suspend(Queues.STUCK) : () -> {};
        // It takes a second for a channel to count as stuck.
        int lead = stuck ? 3 : 1;
        List<CompletableFuture<Tally>> others = new ArrayList<>();
        for (Background background : c.backgrounds()) {
            others.add(httpLoad.start(background, servers.url(c.server), lead + seconds + 1));
        }
        Thread.sleep(others.isEmpty() ? 0 : lead * 1000L);
        long cpu = -process.cpuMicros();
        long brokerCpu = -brokerProcess.cpuMicros();

        Tally tally = c.server.isDirect()
                ? new AmqpLoad(c.server == Server.NONE ? connection : farConnection, c).run(seconds)
                : httpLoad.run(c, servers.url(c.server), seconds);

        cpu += process.cpuMicros();
        brokerCpu += brokerProcess.cpuMicros();
        double resident = process.megabytes("VmRSS");
        double anonymous = process.megabytes("RssAnon");
        others.forEach(CompletableFuture::join);
        fault.close();
        queues.settle(c.queue());
        long counted = countedByGateway(c) - countedBefore;
        long queued = queues.purge(c.queue());
        if (c == Case.COLD) {
            // It would go on compiling during the next case.
            servers.gateway(c.server).kill();
        }
        if (audited) {
            audit(c, tally, counted, queued);
        }
        double messages = (double) tally.accepted() * c.traffic.messagesPerRequest();
        return new Sample(
                messages * 1e6 / tally.elapsedMicros(),
                tally.p50Micros() / 1e3,
                tally.p99Micros() / 1e3,
                cpu / messages,
                brokerCpu / messages,
                resident,
                anonymous,
                startSeconds);
    }

    /** The broker goes on tidying up after a purge, which the next case must not pay for. */
    private static void awaitIdle(Proc broker) throws Exception {
        for (int looks = 0; looks < 30; looks++) {
            long before = broker.cpuMicros();
            Thread.sleep(100);
            if (broker.cpuMicros() - before <= 10_000) {
                return;
            }
        }
    }

    /** The gateway's own count of confirmed messages, once it has none pending. */
    private long countedByGateway(Case c) {
        if (!c.server.isGateway()) {
            return 0;
        }
        Gateway gateway = servers.gateway(c.server);
        gateway.awaitMetric("confirmgate_pending_messages", 0);
        return (long) gateway.metric("confirmgate_messages_total", "outcome=confirmed");
    }

    private static void audit(Case c, Tally tally, long counted, long queued) {
        long told = tally.accepted() * c.traffic.messagesPerRequest();
        // An HTTP generator stops with a request outstanding for each caller, whose answer it never reads.
        long unread = c.server.isDirect() ? 0 : (long) c.callers * c.traffic.messagesPerRequest();
        require(c, told > 0 && tally.unanswered() == 0, "requests went unanswered: " + tally);
        require(c, c == Case.OVERLOAD || tally.refused() == 0, "requests were refused: " + tally);
        require(c, queued >= told && queued <= told + unread, told + " successes, but " + queued + " in the queue");
        require(
                c,
                !c.server.isGateway() || !c.backgrounds().isEmpty() || counted == queued,
                "the gateway counted " + counted + " confirmed, but " + queued + " are in the queue");
    }

    private static void require(Case c, boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(c.id() + ": " + otherwise + ". The logs are in target/scratch.");
        }
    }

    private String conditions() throws IOException {
        return ("Medians of %d rounds of %d s. RabbitMQ %s; %s; load, servers and broker share %d cores (%s)."
                        + " The far broker is %d ms away.%s%n")
                .formatted(
                        options.rounds,
                        options.seconds,
                        broker.version(),
                        Tools.run(options.jdk.resolve("bin/java").toString(), "--version")
                                .lines()
                                .findFirst()
                                .orElseThrow(),
                        Runtime.getRuntime().availableProcessors(),
                        Proc.processor(),
                        options.delayMillis,
                        options.against == null ? "" : " The other commit is " + options.against.getFileName() + ".");
    }
}

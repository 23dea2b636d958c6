package io.confirmgate.testing;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.freePort;
import static io.confirmgate.testing.Tools.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import io.restassured.RestAssured;
import io.restassured.http.ContentType;
import io.restassured.specification.RequestSpecification;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A real RabbitMQ node on loopback, started by scripts/lib/rabbitmq. */
public final class Broker implements AutoCloseable {
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static Broker shared;

    private final Path directory = Tools.scratch("rabbitmq");
    private final int amqpPort = freePort();
    private final int managementPort = freePort();
    private final List<String> command = new ArrayList<>();
    private final Set<String> streams = ConcurrentHashMap.newKeySet();
    private final int epmdPort;
    private final boolean clustered;
    private Child node;
    private Connection connection;

    /** Options are those of scripts/lib/rabbitmq. */
    Broker(int epmdPort, boolean clustered, List<String> options) {
        this.clustered = clustered;
        this.epmdPort = epmdPort;
        command.addAll(List.of(Tools.script("rabbitmq"), "start", directory.toString()));
        command.addAll(List.of("--amqp-port", "" + amqpPort, "--management-port", "" + managementPort));
        command.addAll(List.of("--distribution-port", "" + freePort(), "--epmd-port", "" + epmdPort));
        command.addAll(options);
    }

    /** One node for the whole JVM. Use unique names on it, and undo whatever you break. */
    public static synchronized Broker shared() {
        if (shared == null) {
            // The management API reports queue depths this many milliseconds late, by default 5,000.
            shared = start("collect_statistics_interval = 1000");
        }
        return shared;
    }

    /** A node of your own, with more lines of rabbitmq.conf. */
    public static Broker start(String... conf) {
        Broker broker = stopped(conf);
        broker.restart();
        return broker;
    }

    /** A node that has its ports but does not run until {@link #restart()}. */
    public static Broker stopped(String... conf) {
        var options = new ArrayList<String>();
        for (String line : conf) {
            options.addAll(List.of("--conf", line));
        }
        return new Broker(freePort(), false, options);
    }

    /** For a node that has not been started. */
    public Broker withPlugin(String name) {
        command.addAll(List.of("--plugin", name));
        return this;
    }

    /** Starts the node on its old ports and data, killing it first if it runs. */
    public void restart() {
        kill();
        if (!clustered) {
            // The old node's port mapper dies a moment after it, and the new node would register with that one.
            Tools.eventually().until(() -> !Child.accepts(epmdPort));
        }
        launch();
        awaitServing();
    }

    void launch() {
        kill();
        node = Child.start(command, Map.of(), directory.resolve("rabbitmq.log"));
    }

    void awaitServing() {
        node.awaitPort(amqpPort);
        node.awaitPort(managementPort);
        assertThat(version()).startsWith(System.getenv().getOrDefault("RABBITMQ_VERSION", ""));
    }

    /**
     * Call between a change to queues or policies and a kill. RabbitMQ writes some of them to disk only on a timer: 4.2
     * loses a new quorum queue, and 3.10 brings a queue back under a policy that was deleted.
     */
    public void saveDefinitions() {
        ctl("eval", "mnesia:sync_log(), [dets:sync(Table) || Table <- dets:all()].");
    }

    /** SIGKILL. */
    public synchronized void kill() {
        if (node != null) {
            node.close();
        }
        connection = null;
    }

    @Override
    public void close() {
        if (this != shared) {
            kill();
        }
    }

    public boolean isAlive() {
        return node.isAlive();
    }

    public long pid() {
        return node.pid();
    }

    public int port() {
        return amqpPort;
    }

    public int managementPort() {
        return managementPort;
    }

    public String uri() {
        return "amqp://" + LOOPBACK + ":" + amqpPort;
    }

    public String managementUri() {
        return "http://" + LOOPBACK + ":" + managementPort;
    }

    public String nodeName() {
        return "rabbit-" + amqpPort + "@localhost";
    }

    public String version() {
        return connection().getServerProperties().get("version").toString();
    }

    public String log() {
        return node.output();
    }

    Path directory() {
        return directory;
    }

    public String ctl(String... arguments) {
        var ctl = new ArrayList<>(List.of(Tools.script("rabbitmq"), "ctl", directory.toString()));
        ctl.addAll(List.of(arguments));
        return Tools.run(ctl);
    }

    /** The management API as guest. Paths go as written: {@code management().get("/api/queues/%2F")}. */
    public RequestSpecification management() {
        return RestAssured.given()
                .baseUri(managementUri())
                .port(managementPort)
                .urlEncodingEnabled(false)
                .contentType(ContentType.JSON)
                .auth()
                .preemptive()
                .basic("guest", "guest");
    }

    /** Creates or updates a user who may read and declare anything, and write to what the pattern matches. */
    public void user(String name, String password, String writePattern) {
        put("/api/users/" + name, Map.of("password", password, "tags", "management"));
        put("/api/permissions/%2F/" + name, Map.of("configure", ".*", "read", ".*", "write", writePattern));
    }

    /** Creates a vhost in which guest may do anything. */
    public void createVhost(String name) {
        put("/api/vhosts/" + name, Map.of());
        put("/api/permissions/" + name + "/guest", Map.of("configure", ".*", "read", ".*", "write", ".*"));
    }

    private void put(String path, Map<String, String> body) {
        assertThat(management().body(body).put(path).statusCode()).isIn(201, 204);
    }

    public Fault memoryAlarm() {
        ctl("set_vm_memory_high_watermark", "0.000001");
        return () -> ctl("set_vm_memory_high_watermark", "0.6");
    }

    /** Freezes classic queues' processes: they take messages and neither store nor confirm them until afterwards. */
    public Fault suspend(String... queues) {
        String each =
                "(amqqueue:get_pid(element(2, rabbit_amqqueue:lookup({resource, <<\"/\">>, queue, list_to_binary(Name)})))) || Name <- [\"%s\"]]."
                        .formatted(String.join("\", \"", queues));
        ctl("eval", "[sys:suspend" + each);
        return () -> ctl("eval", "[sys:resume" + each);
    }

    public static String uniqueName(String prefix) {
        return prefix + "-" + NAMES.incrementAndGet();
    }

    /** Declares a durable exchange under a new name. */
    public String exchange(String type) {
        String name = uniqueName(type);
        onChannel(channel -> channel.exchangeDeclare(name, type, true));
        return name;
    }

    /** Declares a durable classic queue under a new name. */
    public String queue() {
        return queue("classic", Map.of());
    }

    /** Declares a durable classic, quorum or stream queue under a new name. */
    public String queue(String type, Map<String, Object> arguments) {
        String name = uniqueName(type);
        var all = new HashMap<>(arguments);
        all.put("x-queue-type", type);
        onChannel(channel -> channel.queueDeclare(name, true, false, false, all));
        if (type.equals("stream")) {
            streams.add(name);
        }
        return name;
    }

    public void bind(String exchange, String queue, String key) {
        onChannel(channel -> channel.queueBind(queue, exchange, key));
    }

    /** A new topic exchange that sends every routing key to a new classic queue. */
    public Route route() {
        return route("classic", "#");
    }

    public Route route(String queueType, String bindingKey) {
        var route = new Route(exchange("topic"), queue(queueType, Map.of()));
        bind(route.exchange(), route.queue(), bindingKey);
        return route;
    }

    /** Takes everything out of a queue, in order. A stream is read from its start and keeps its messages. */
    public List<Delivery> drain(String queue) {
        var deliveries = new ArrayList<Delivery>();
        drain(queue, deliveries::add);
        return deliveries;
    }

    public void drain(String queue, Consumer<Delivery> sink) {
        onChannel(channel -> {
            var reader = new QueueReader(channel, queue, sink);
            return streams.contains(queue) ? reader.readStream() : reader.drainQueue();
        });
    }

    public List<String> drainIds(String queue) {
        return drain(queue).stream()
                .map(delivery -> delivery.getProperties().getMessageId())
                .toList();
    }

    public long depth(String queue) {
        return onChannel(channel -> channel.messageCount(queue));
    }

    /** Anything else in AMQP, as guest, on a channel of its own. */
    public <T> T onChannel(ChannelAction<T> action) {
        return unchecked(() -> {
            Channel channel = connection().createChannel();
            try {
                return action.apply(channel);
            } finally {
                channel.abort();
            }
        });
    }

    private synchronized Connection connection() {
        if (connection == null || !connection.isOpen()) {
            var factory = new ConnectionFactory();
            factory.setHost(LOOPBACK);
            factory.setPort(amqpPort);
            factory.setAutomaticRecoveryEnabled(false);
            factory.setChannelRpcTimeout(60_000);
            factory.setThreadFactory(Tools::daemon);
            connection = unchecked(() -> factory.newConnection("tests"));
        }
        return connection;
    }

    public interface ChannelAction<T> {
        T apply(Channel channel) throws Exception;
    }
}

package io.confirmgate.testing;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.freePort;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.restassured.RestAssured;
import io.restassured.config.EncoderConfig;
import io.restassured.config.HttpClientConfig;
import io.restassured.specification.RequestSpecification;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The packaged gateway as a process on free loopback ports. With {@code -Dgateway.binary=PATH} it is that native
 * executable instead of the jar.
 */
public final class Gateway implements AutoCloseable {
    public static final String JAR = "target/quarkus-app/quarkus-run.jar";

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final String TIMEOUT_VARIABLE = "CONFIRMGATE_PUBLISH_TIMEOUT";
    private static Gateway shared;

    private final int port = freePort();
    private final int tlsPort = freePort();
    private final int managementPort = freePort();
    private final List<String> jvmFlags = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    private final List<String> flags = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private Path jdk = Path.of(System.getProperty("java.home"));
    private String jar = JAR;
    private boolean usesClassArchive = true;
    private HttpClient http;
    private Child process;
    private Path logFile;

    private Gateway() {
        env("QUARKUS_HTTP_PORT", "" + port);
        env("QUARKUS_HTTP_SSL_PORT", "" + tlsPort);
        env("QUARKUS_MANAGEMENT_PORT", "" + managementPort);
        // Only a test that sets a deadline meets one, however slow the machine.
        env(TIMEOUT_VARIABLE, "30s");
    }

    /** One running gateway on the shared broker, for every test that breaks nothing and needs no other setting. */
    public static synchronized Gateway shared() {
        if (shared == null) {
            shared = on(Broker.shared()).set("confirmgate.compat.enabled", true).start();
        }
        return shared;
    }

    /** A gateway for this broker, to be given its settings and then started. */
    public static Gateway on(Broker broker) {
        return on(broker.uri());
    }

    public static Gateway on(FaultProxy proxy) {
        return on(proxy.amqpUri());
    }

    public static Gateway on(String brokerUri) {
        return new Gateway().env("CONFIRMGATE_BROKER_URI", brokerUri);
    }

    /** Aimed at a port where nothing listens, since the default address may be a developer's own broker. */
    public static Gateway withNoBroker() {
        return on("amqp://" + LOOPBACK + ":" + freePort());
    }

    /** A setting by its full name, as a system property. */
    public Gateway set(String name, Object value) {
        flags.add("-D" + name + "=" + value);
        return this;
    }

    /** An environment variable; null removes it. */
    public Gateway env(String name, String value) {
        environment.compute(name, (key, old) -> value);
        return this;
    }

    /** Flags for the JVM, after the defaults that favour a quick start. A native executable gets only -Xm flags. */
    public Gateway jvm(String... more) {
        for (String flag : more) {
            (flag.startsWith("-Xm") ? flags : jvmFlags).add(flag);
        }
        return this;
    }

    /** Runs this jar on this JDK with only these flags and the default deadline, for measuring. */
    public Gateway java(Path jdk, List<String> onlyFlags, String jar) {
        this.jdk = jdk;
        this.jar = jar;
        usesClassArchive = false;
        jvmFlags.clear();
        jvmFlags.addAll(onlyFlags);
        return env(TIMEOUT_VARIABLE, null);
    }

    /** A client with an API key and a comma-separated list of grants. */
    public Gateway client(String name, String key, String grants) {
        byte[] hash = Tools.unchecked(() -> MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8)));
        return set("confirmgate.clients." + name + ".key-sha256", HexFormat.of().formatHex(hash))
                .set("confirmgate.clients." + name + ".allow", grants);
    }

    /** Starts the process, killing an earlier one, on the same ports each time, and waits until it is ready. */
    public Gateway start() {
        return startUnready().awaitReady();
    }

    /** Waits only until both ports listen. */
    public Gateway startUnready() {
        launch();
        process.awaitPort(managementPort);
        boolean https = flags.stream().anyMatch(flag -> flag.startsWith("-Dquarkus.http.tls-configuration-name="));
        process.awaitPort(https ? tlsPort : port);
        return this;
    }

    /** Starts a gateway that must exit with an error, and returns what it printed. */
    public String failToStart() {
        launch();
        assertThat(awaitExit()).as("exit status after:%n%s", log()).isNotZero();
        return log();
    }

    /** Runs a command to its end, which must have this status, and returns what it printed. A running gateway is killed. */
    public String run(int status, String... arguments) {
        launch(arguments);
        assertThat(awaitExit()).as("exit status after:%n%s", log()).isEqualTo(status);
        return log();
    }

    /** Starts the program and returns at once. */
    public void launch(String... arguments) {
        kill();
        String binary = System.getProperty("gateway.binary", "");
        var command = new ArrayList<>(flags);
        if (binary.isEmpty()) {
            command.addAll(0, jvmFlags);
            if (usesClassArchive) {
                command.addAll(0, ClassArchive.flags());
            }
            command.add(0, jdk.resolve("bin/java").toString());
            command.addAll(List.of("-jar", jar));
        } else {
            command.add(0, binary);
        }
        command.addAll(List.of(arguments));
        // A new client, so that no pooled connection of the last process is reused.
        http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        logFile = Tools.scratch("gateway").resolve("gateway.log");
        process = Child.start(command, environment, logFile);
    }

    public Gateway awaitReady() {
        process.await("readiness", () -> probe("ready") == 200);
        return this;
    }

    /** Sends SIGTERM and returns at once. */
    public void terminate() {
        process.terminate();
    }

    public int awaitExit() {
        return process.awaitExit(PATIENCE);
    }

    /** SIGSTOP now, and SIGCONT afterwards. */
    public Fault freeze() {
        return process.freeze();
    }

    /** SIGKILL. */
    public void kill() {
        if (process != null) {
            process.close();
        }
    }

    @Override
    public void close() {
        kill();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    /** All that the current process has printed. */
    public String log() {
        return process.output();
    }

    /** For a log too long to read whole. Each process has its own. */
    public Path logFile() {
        return logFile;
    }

    public int port() {
        return port;
    }

    /** Where the API listens when it is given a certificate. */
    public int tlsPort() {
        return tlsPort;
    }

    public int managementPort() {
        return managementPort;
    }

    public String url() {
        return "http://" + LOOPBACK + ":" + port;
    }

    public String managementUrl() {
        return "http://" + LOOPBACK + ":" + managementPort;
    }

    public static String exchangePath(String exchange) {
        return "/v1/exchanges/" + exchange + "/messages";
    }

    public static String queuePath(String queue) {
        return "/v1/queues/" + queue + "/messages";
    }

    /** rest-assured on the API port. It adds no charset to a content type, and sends a target as it is written. */
    public RequestSpecification api() {
        return given(port);
    }

    public RequestSpecification management() {
        return given(managementPort);
    }

    private static RequestSpecification given(int port) {
        var encoder = EncoderConfig.encoderConfig()
                .defaultContentCharset(UTF_8)
                .appendDefaultContentCharsetToContentTypeIfUndefined(false);
        return RestAssured.given()
                .config(RestAssured.config()
                        .encoderConfig(encoder)
                        .httpClient(HttpClientConfig.httpClientConfig()
                                .setParam("http.socket.timeout", (int) PATIENCE.toMillis())))
                .urlEncodingEnabled(false)
                .baseUri("http://" + LOOPBACK)
                .port(port);
    }

    /** Posts this body with these headers (name, value, ...), as text unless they have a content type. */
    public HttpReply post(String target, String body, String... headers) {
        return post(target, body.getBytes(UTF_8), headers);
    }

    public HttpReply post(String target, byte[] body, String... given) {
        RequestSpecification request = api().body(body);
        String[] headers = withContentType(given);
        for (int i = 0; i < headers.length; i += 2) {
            request.header(headers[i], headers[i + 1]);
        }
        return HttpReply.of(request.post(target));
    }

    /** For requests that must be open at once, which rest-assured cannot do. */
    public CompletableFuture<HttpReply> postAsync(String target, String body, String... headers) {
        return postAsync(target, body.getBytes(UTF_8), headers);
    }

    public CompletableFuture<HttpReply> postAsync(String target, byte[] body, String... headers) {
        var request = request(target).POST(BodyPublishers.ofByteArray(body));
        return send(request.headers(withContentType(headers)));
    }

    // rest-assured cannot send a body without one.
    private static String[] withContentType(String... headers) {
        return Arrays.stream(headers).anyMatch("Content-Type"::equalsIgnoreCase)
                ? headers
                : Stream.concat(Arrays.stream(headers), Stream.of("Content-Type", "text/plain"))
                        .toArray(String[]::new);
    }

    public HttpRequest.Builder request(String target) {
        return HttpRequest.newBuilder(URI.create(url() + target));
    }

    public CompletableFuture<HttpReply> send(HttpRequest.Builder request) {
        return http.sendAsync(request.timeout(PATIENCE).build(), BodyHandlers.ofString())
                .thenApply(response -> new HttpReply(response.statusCode(), response.headers(), response.body()));
    }

    /** The status of the "live" or "ready" probe. */
    public int probe(String name) {
        return fromManagement("/q/health/" + name).status();
    }

    public String metrics() {
        return fromManagement("/q/metrics").body();
    }

    /** The sum of the series with this full name and these labels, each as "name=value"; 0 when there is none. */
    public double metric(String name, String... labels) {
        return metrics()
                .lines()
                .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                .map(line -> line.replaceFirst(" # .*", "")) // an exemplar
                .filter(line -> Arrays.stream(labels).allMatch(label -> hasLabel(line, label)))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    private static boolean hasLabel(String line, String label) {
        String quoted = label.replaceFirst("=", "=\"") + "\"";
        return line.contains("{" + quoted) || line.contains("," + quoted);
    }

    public void awaitMetric(String name, double expected, String... labels) {
        Tools.eventually()
                .untilAsserted(() -> assertThat(metric(name, labels)).as(name).isEqualTo(expected));
    }

    private HttpReply fromManagement(String path) {
        return send(HttpRequest.newBuilder(URI.create(managementUrl() + path))).join();
    }
}

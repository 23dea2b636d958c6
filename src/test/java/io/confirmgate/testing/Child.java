package io.confirmgate.testing;

import static io.confirmgate.testing.Tools.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** A process that dies with this JVM, however the JVM ends, and whose output goes to a file. */
public final class Child implements AutoCloseable {
    /** Keeps each tether's pipe from the garbage collector, which would close it. */
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    private final Process process;
    private final Path log;

    private Child(Process process, Path log) {
        this.process = process;
        this.log = log;
        RUNNING.add(process);
    }

    public static Child start(List<String> command) {
        return start(command, Map.of());
    }

    public static Child start(List<String> command, Map<String, String> environment) {
        String program = Path.of(command.get(0)).getFileName().toString();
        return start(command, environment, Tools.scratch(program).resolve("output.log"));
    }

    static Child start(List<String> command, Map<String, String> environment, Path log) {
        var tethered = new ArrayList<>(command);
        tethered.add(0, Tools.script("tether"));
        var builder = new ProcessBuilder(tethered).redirectErrorStream(true);
        builder.redirectOutput(Redirect.appendTo(log.toFile()));
        // A developer's own settings must not steer a gateway under test, least of all to their broker.
        builder.environment().keySet().removeIf(name -> name.matches("(CONFIRMGATE|QUARKUS|OTEL)_.*"));
        builder.environment().putAll(environment);
        return new Child(unchecked(builder::start), log);
    }

    public String output() {
        return unchecked(() -> new String(Files.readAllBytes(log), UTF_8));
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    /** Waits for a condition, and fails with the output as soon as the process exits. */
    public void await(String what, Callable<Boolean> condition) {
        try {
            Tools.eventually()
                    .atMost(Duration.ofMinutes(3))
                    .failFast(() -> !isAlive())
                    .until(condition);
        } catch (RuntimeException e) {
            close();
            throw new IllegalStateException("Gave up waiting for " + what + ":\n" + output(), e);
        }
    }

    public void awaitPort(int port) {
        await("port " + port, () -> accepts(port));
    }

    static boolean accepts(int port) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }

    /** Sends SIGTERM and returns at once. */
    public void terminate() {
        // Process.destroy() would also close the tether's pipe, and so kill the process outright.
        process.toHandle().destroy();
    }

    /** Stops the process with SIGSTOP: its sockets stay open and nothing answers. */
    public Fault freeze() {
        String ps = Tools.find("ps", "procps");
        signal("STOP");
        // On a busy machine it runs on until one of its threads has been scheduled to take the signal.
        Tools.eventually()
                .until(() -> Tools.run(ps, "-o", "state=", "-p", Long.toString(pid()))
                        .startsWith("T"));
        return () -> signal("CONT");
    }

    private void signal(String name) {
        Tools.run("sh", "-c", "kill -" + name + " " + pid());
    }

    public int awaitExit(Duration limit) {
        if (!unchecked(() -> process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS))) {
            close();
            throw new IllegalStateException("Still running after " + limit + ":\n" + output());
        }
        return process.exitValue();
    }

    /** Sends SIGKILL and waits for the end. */
    @Override
    public void close() {
        unchecked(() -> process.destroyForcibly().waitFor());
        RUNNING.remove(process);
    }
}

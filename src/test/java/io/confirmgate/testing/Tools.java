package io.confirmgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** What tests need from the machine: programs, ports, folders and patience. */
public final class Tools {
    public static final String LOOPBACK = "127.0.0.1";

    private static final Set<Integer> PORTS_GIVEN_OUT = ConcurrentHashMap.newKeySet();

    private Tools() {}

    /** The path of a program, which is installed first if need be. See scripts/lib/tool. */
    public static String find(String program, String... packageAndVersion) {
        return install("tool", program, packageAndVersion);
    }

    /** The folder with these conda, npm, maven or apt packages, which are installed if need be. See scripts/lib/libraries. */
    public static Path libraries(String kind, String... packages) {
        return Path.of(install("libraries", kind, packages));
    }

    private static String install(String installer, String first, String... more) {
        var command = new ArrayList<>(List.of(script(installer), first));
        command.addAll(List.of(more));
        return unchecked(() -> {
            Process tool = new ProcessBuilder(command).start();
            String progress = new String(tool.getErrorStream().readAllBytes(), UTF_8);
            System.err.print(progress);
            if (tool.waitFor() != 0) {
                throw new IllegalStateException(progress);
            }
            return new String(tool.getInputStream().readAllBytes(), UTF_8).strip();
        });
    }

    /** Runs a command to its end and returns its output; fails unless it exits with 0. */
    public static String run(String... command) {
        return run(List.of(command));
    }

    public static String run(List<String> command) {
        try (Child child = Child.start(command)) {
            int status = child.awaitExit(Duration.ofMinutes(2));
            if (status != 0) {
                throw new IllegalStateException(command + " exited with " + status + ":\n" + child.output());
            }
            return child.output();
        }
    }

    /** A port below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
    public static int freePort() {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 32_000);
            if (PORTS_GIVEN_OUT.add(port) && canBind(port)) {
                return port;
            }
        }
    }

    private static boolean canBind(int port) {
        try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    /** A new folder under target/scratch, where it stays for a post-mortem until the next clean. */
    public static Path scratch(String prefix) {
        return unchecked(() -> Files.createTempDirectory(
                Files.createDirectories(Path.of("target", "scratch").toAbsolutePath()), prefix + "-"));
    }

    /** Awaitility with a limit that only a real failure reaches, even on a busy machine. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50));
    }

    public static void pause(Duration time) {
        unchecked(() -> {
            Thread.sleep(time.toMillis());
            return null;
        });
    }

    /** In a test, a checked exception is just a failure. */
    public static <T> T unchecked(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** A thread, not yet started, that never keeps the JVM alive. */
    public static Thread daemon(Runnable task) {
        var thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    }

    static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // It is closed either way.
        }
    }

    static String script(String name) {
        return Path.of("scripts", "lib", name).toAbsolutePath().toString();
    }
}

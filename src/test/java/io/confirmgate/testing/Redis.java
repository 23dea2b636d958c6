package io.confirmgate.testing;

import static io.confirmgate.testing.Tools.LOOPBACK;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** A real Redis on loopback that saves nothing to disk. */
public final class Redis implements AutoCloseable {
    private final int port = Tools.freePort();
    private final List<String> command = new ArrayList<>();
    private Child server;

    private Redis(List<String> first, String... options) {
        command.add(Tools.find("redis-server"));
        command.addAll(first);
        command.addAll(List.of("--bind", LOOPBACK, "--port", "" + port));
        command.addAll(List.of(options));
        restart();
    }

    /** Options are redis-server's own, such as "--requirepass", "secret". */
    public static Redis start(String... options) {
        return new Redis(List.of("--save", ""), options);
    }

    /** A Sentinel with this sentinel.conf. */
    public static Redis sentinel(String conf) throws IOException {
        return new Redis(List.of(
                Files.writeString(Tools.scratch("sentinel").resolve("sentinel.conf"), conf)
                        .toString(),
                "--sentinel"));
    }

    public int port() {
        return port;
    }

    public String uri() {
        return "redis://" + LOOPBACK + ":" + port;
    }

    public String cli(String... arguments) {
        var cli = new ArrayList<>(List.of(Tools.find("redis-cli", "redis-server"), "-h", LOOPBACK, "-p", "" + port));
        cli.addAll(List.of(arguments));
        return Tools.run(cli).strip();
    }

    /** Starts it empty on the same port, killing it first if it runs. */
    public void restart() {
        close();
        server = Child.start(command);
        server.awaitPort(port);
    }

    /** Kills it now and restarts it, empty, afterwards. */
    public Fault outage() {
        close();
        return this::restart;
    }

    public Fault hang() {
        return server.freeze();
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
    }
}

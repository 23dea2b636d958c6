package io.confirmgate.testing;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real PostgreSQL on loopback, for tests that are marked {@link NeedsOutsideTools}. */
public final class Postgres implements AutoCloseable {
    /** PostgreSQL refuses to run as root, so it then runs as nobody. */
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path installed = install();
    // Not in the project's folder, which the server's user may be unable to reach.
    private final Path home = unchecked(() -> Files.createTempDirectory("confirmgate-postgres-"));
    private final String data = home.resolve("data").toString();
    private final int port = Tools.freePort();
    private final Child server;

    private Postgres() {
        if (ROOT) {
            Tools.run("chown", "nobody", home.toString());
        }
        Tools.run(command("initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"));
        server = Child.start(command("postgres", "-D", data, "-h", LOOPBACK, "-p", "" + port, "-k", "", "-F"));
        server.await("PostgreSQL", () -> server.output().contains("ready to accept connections"));
    }

    public static Postgres start() {
        return new Postgres();
    }

    /** A Python that has psycopg. */
    public String python() {
        return installed.resolve("bin/python").toString();
    }

    /** Creates a database under a new name, and returns its URI. */
    public String database() {
        String name = Broker.uniqueName("shop");
        sql(uri("postgres"), "CREATE DATABASE \"" + name + "\"");
        return uri(name);
    }

    /** Runs statements, and returns their rows with a space between columns. */
    public String sql(String uri, String statements) {
        return Tools.run(installed + "/bin/psql", "-XAtq", "-F", " ", "-d", uri, "-c", statements)
                .strip();
    }

    private static Path install() {
        // Root's own cache is closed to other users, and this build cannot be moved once it is installed.
        try (Child installer = Child.start(
                List.of(Tools.script("libraries"), "conda", "python=3.12", "psycopg=3.3", "postgresql=18"),
                ROOT ? Map.of("XDG_CACHE_HOME", "/var/cache") : Map.of())) {
            assertThat(installer.awaitExit(Duration.ofMinutes(15)))
                    .as(installer.output())
                    .isZero();
            List<String> lines = installer.output().lines().toList();
            return Path.of(lines.get(lines.size() - 1));
        }
    }

    private String uri(String database) {
        return "postgresql://postgres@" + LOOPBACK + ":" + port + "/" + database;
    }

    private List<String> command(String program, String... arguments) {
        var command = new ArrayList<String>();
        if (ROOT) {
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
        }
        command.add(installed + "/bin/" + program);
        command.addAll(List.of(arguments));
        return command;
    }

    @Override
    public void close() {
        // Unlike SIGKILL, this lets it give back its shared memory.
        Tools.run(command("pg_ctl", "stop", "-D", data, "-m", "immediate"));
        server.awaitExit(Duration.ofMinutes(1));
        Tools.run("rm", "-rf", home.toString());
    }
}

package io.confirmgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A client that openapi-generator makes with its default options, and how to build and run programs that use it. */
enum GeneratedClient {
    PYTHON("python", "python", "py"),
    TYPESCRIPT("typescript-fetch", "typescript", "ts"),
    PHP("php", "php", "php"),
    GO("go", "go", "go");

    private static final Path RESOURCES = Path.of("src/test/resources/clients");

    private final String generator;
    private final String language;
    private final String extension;

    GeneratedClient(String generator, String language, String extension) {
        this.generator = generator;
        this.language = language;
        this.extension = extension;
    }

    /** Generates every client, each into LANGUAGE/client under the root, in one JVM since its start is the slow part. */
    static void generateAll(Path document, Path root) throws IOException {
        Path jar = Tools.libraries("maven", "org.openapitools:openapi-generator-cli:7.16.0")
                .resolve("openapi-generator-cli.jar");
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        var command = new ArrayList<>(List.of(java.toString(), "-XX:TieredStopAtLevel=1", "-jar", jar.toString()));
        command.add("batch");
        for (GeneratedClient client : values()) {
            String settings = "{generatorName: %s, inputSpec: '%s', outputDir: '%s'}"
                    .formatted(client.generator, document, client.folder(root).resolve("client"));
            command.add(Files.writeString(root.resolve(client.language + ".yaml"), settings)
                    .toString());
        }
        // The generator logs what it cannot make sense of, and carries on.
        assertThat(Tools.run(command)).doesNotContain("ERROR");
    }

    String driverSource() throws IOException {
        return Files.readString(RESOURCES.resolve("driver." + extension));
    }

    String sourceInTheManual() throws IOException {
        Matcher block = Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("docs/clients.md")));
        assertThat(block.find()).as("a program in %s", language).isTrue();
        return block.group(1);
    }

    /** Puts a program beside the generated client, compiles it if need be, and returns the command that runs it. */
    List<String> build(Path root, String name, String source) throws IOException {
        Path folder = folder(root);
        Path client = folder.resolve("client");
        String file = Files.writeString(folder.resolve(name + "." + extension), source)
                .toString();
        return switch (this) {
            case PYTHON -> List.of("env", "PYTHONPATH=" + client, fromConda("python"), file);
            case TYPESCRIPT -> {
                String node = Tools.find("node", "nodejs");
                Path tsc = Tools.libraries("npm", "typescript@5.9.3").resolve("node_modules/typescript/bin/tsc");
                Tools.run(
                        node,
                        tsc.toString(),
                        "--strict",
                        "--skipLibCheck",
                        "--target",
                        "es2022",
                        "--module",
                        "commonjs",
                        file);
                yield List.of(node, folder.resolve(name + ".js").toString());
            }
            case PHP -> {
                Path usr = Tools.libraries("apt", "php-cli", "php-guzzlehttp-guzzle", "php-curl", "php-mbstring");
                Files.writeString(
                        Files.createDirectories(client.resolve("vendor")).resolve("autoload.php"),
                        Files.readString(RESOURCES.resolve("autoload.php")));
                yield List.of(usr.resolve("bin/php").toString(), file);
            }
            case GO -> {
                if (Files.notExists(folder.resolve("go.work"))) {
                    go(folder, "work", "init", "./client");
                }
                go(folder, "build", file);
                yield List.of(folder.resolve(name).toString());
            }
        };
    }

    private Path folder(Path root) {
        return root.resolve(language);
    }

    /** With no proxy, a client that needs more than the standard library fails to build. */
    private static void go(Path folder, String... arguments) {
        var command = new ArrayList<>(List.of("env", "GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0"));
        command.addAll(List.of(fromConda("go"), "-C", folder.toString()));
        command.addAll(List.of(arguments));
        Tools.run(command);
    }

    private static String fromConda(String program) {
        Path prefix = Tools.libraries(
                "conda",
                "python=3.12.15",
                "pydantic=2.14.1",
                "urllib3=2.8.0",
                "python-dateutil=2.9.0.post0",
                "go-nocgo=1.26.3");
        return prefix.resolve("bin").resolve(program).toString();
    }
}

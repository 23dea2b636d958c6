package io.confirmgate;

import io.confirmgate.access.AccessRules;
import io.confirmgate.message.Spelling;
import io.confirmgate.settings.Resources;
import io.confirmgate.settings.Sources;
import io.confirmgate.topology.Replay;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** The command line. With no argument the program is the gateway. A command runs without Quarkus, and so opens no port. */
final class Commands {
    private static final String VERSION =
            Resources.textOf(Commands.class.getResourceAsStream("/version.txt")).strip();
    private static final String SETTINGS =
            "%nSettings come from CONFIRMGATE_* and QUARKUS_* variables, -D system properties and the files in QUARKUS_CONFIG_LOCATIONS.";

    private Commands() {}

    /** Returns the exit status. */
    static int run(String... arguments) {
        CommandSpec root = command(
                "confirmgate",
                "An HTTP publishing gateway for RabbitMQ whose status code is the truth.",
                "With no argument, it serves until it is stopped.");
        root.addSubcommand(
                "check",
                command(
                        "check",
                        "Reads the settings and every file that they name, and prints every error.",
                        "It opens no port and dials nothing. Exits with 0 if all is well, and 1 if not."));
        root.addSubcommand(
                "replay-parked",
                command(
                                "replay-parked",
                                "Sends parked messages to the destinations that could not route them.",
                                "It takes what the queue holds at the start, with the original ids and stamps. A copy leaves the queue"
                                        + " only once the broker has confirmed it and not returned it, so stopping it loses nothing."
                                        + " Exits with 1 if any stayed.")
                        .addPositional(PositionalParamSpec.builder()
                                .paramLabel("QUEUE")
                                .required(true)
                                .arity("1")
                                .type(String.class)
                                .description("The queue behind the park exchange.")
                                .build())
                        .addOption(OptionSpec.builder("--dry-run")
                                .description("Count the messages by destination, and send none.")
                                .build())
                        .addOption(OptionSpec.builder("--broker")
                                .paramLabel("NAME")
                                .type(String.class)
                                .description("A name under confirmgate.brokers, in place of the default broker.")
                                .build()));
        return new CommandLine(root)
                .setExpandAtFiles(false)
                .setExecutionStrategy(Commands::execute)
                .execute(arguments);
    }

    private static CommandSpec command(String name, String... description) {
        CommandSpec command = CommandSpec.create().name(name).version("confirmgate " + VERSION);
        command.addOption(OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help.")
                .build());
        command.addOption(OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Show the version.")
                .build());
        command.usageMessage().description(description).footer(SETTINGS);
        return command;
    }

    private static int execute(ParseResult parsed) {
        Integer helped = CommandLine.executeHelpRequest(parsed);
        if (helped != null) {
            return helped;
        }
        CommandLine line = parsed.commandSpec().commandLine();
        ParseResult command = parsed.subcommand();
        if (command == null) {
            throw new CommandLine.ParameterException(line, "Give a command, or no argument at all.");
        }
        try {
            Settings settings = Settings.read(Sources.readAnew(), null);
            if (command.commandSpec().name().equals("check")) {
                long clients = settings.access().clients().stream()
                        .filter(client -> !client.isAnonymous())
                        .count();
                line.getOut()
                        .println("The settings are valid: " + clients + " client(s), "
                                + settings.dialled().size() + " broker(s).");
                return 0;
            }
            return replay(settings, command, line.getOut());
        } catch (IOException | RuntimeException e) {
            line.getErr().println(Objects.requireNonNullElse(e.getMessage(), e));
            return 1;
        }
    }

    private static int replay(Settings settings, ParseResult command, PrintWriter out) throws IOException {
        String name = command.matchedOptionValue("--broker", AccessRules.DEFAULT_BROKER);
        BrokerPlan broker = settings.brokers().get(name);
        if (broker == null) {
            throw new IllegalArgumentException("There is no broker '" + name + "'. "
                    + Spelling.advice(name, settings.brokers().keySet()));
        }
        Replay replay = new Replay(
                broker.connection(),
                command.matchedPositionalValue(0, ""),
                settings.limits().giveUpAfter());
        return replay.run(command.hasMatchedOption("--dry-run"), out) ? 0 : 1;
    }
}

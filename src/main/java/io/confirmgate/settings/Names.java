package io.confirmgate.settings;

import io.confirmgate.message.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Matches the names that were given to the settings that exist. Quarkus would ignore a misspelled variable. */
final class Names {
    /** What Kubernetes injects for each Service whose name starts with ours. */
    private static final Pattern SERVICE_LINK =
            Pattern.compile("CONFIRMGATE(_\\w+)?_(SERVICE_(HOST|PORT(_\\w+)?)|PORT_\\d+_(TCP|UDP|SCTP)(_\\w+)?)");

    private static final Pattern NOT_IN_VARIABLES = Pattern.compile("[^A-Za-z0-9]");
    private static final Pattern DASHED_NAME =
            Pattern.compile("(confirmgate\\.[a-z]+\\.)([a-z0-9]+(?:-[a-z0-9]+)+)\\..*");

    private final Sources sources;
    private final Set<String> declared;
    /** The declared names by their variables, in which a NAME is left out. */
    private final Map<String, String> byVariable = new HashMap<>();
    /** A variable cannot show where a NAME with a dash ends, so it is known only from its spelling elsewhere. */
    private final Map<String, String> dashedNames = new HashMap<>();

    Names(Sources sources, Set<String> declared) {
        this.sources = sources;
        this.declared = declared;
        declared.forEach(setting -> byVariable.put(asVariable(setting.replace("*", "")), setting));
        for (String name : sources.names()) {
            Matcher dashed = DASHED_NAME.matcher(name);
            if (dashed.matches()) {
                dashedNames.put(asVariable(dashed.group(1) + dashed.group(2)), dashed.group(2));
            }
        }
    }

    static String asVariable(String name) {
        return NOT_IN_VARIABLES.matcher(name).replaceAll("_").toUpperCase(Locale.ROOT);
    }

    /** The settings that have a value, each with the declared name that it comes under, in which * stands for a NAME. */
    Map<String, String> given() {
        Map<String, String> given = new TreeMap<>();
        for (String name : sources.names()) {
            String variable = asVariable(name);
            if (variable.startsWith("CONFIRMGATE_")
                    && !isServiceLink(variable, sources.verbatim(name))
                    && !match(variable, given)) {
                sources.problems().add(name, unknown(name, variable));
            }
        }
        return given;
    }

    private boolean match(String variable, Map<String, String> given) {
        if (accept(byVariable.get(variable), "", given)) {
            return true;
        }
        int start = variable.indexOf('_', variable.indexOf('_') + 1) + 1;
        for (int end = variable.indexOf('_', start); start > 0 && end > start; end = variable.indexOf('_', end + 1)) {
            String word = variable.substring(start, end).toLowerCase(Locale.ROOT);
            String name = word.contains("_") ? dashedNames.get(variable.substring(0, end)) : word;
            if (name != null
                    && accept(byVariable.get(variable.substring(0, start) + variable.substring(end)), name, given)) {
                return true;
            }
        }
        return false;
    }

    private boolean accept(@Nullable String setting, String name, Map<String, String> given) {
        if (setting == null
                || setting.contains("*") == name.isEmpty()
                || sources.verbatim(setting.replace("*", name)) == null) {
            return false;
        }
        given.put(setting.replace("*", name), setting);
        return true;
    }

    private String unknown(String name, String variable) {
        List<String> named = declared.stream()
                .filter(setting -> setting.contains("*")
                        && variable.startsWith(asVariable(setting.substring(0, setting.indexOf('*')))))
                .toList();
        if (named.isEmpty()) {
            return "there is no such setting. "
                    + Spelling.advice(
                            name,
                            declared.stream()
                                    .filter(setting -> !setting.contains("*"))
                                    .toList());
        }
        String given =
                name.substring(named.get(0).indexOf('*')).split("[._]", 2)[0].toLowerCase(Locale.ROOT);
        return "there is no such setting. A NAME has only a-z and 0-9, and dashes where it is written in a file or a system property. "
                + Spelling.advice(
                        name,
                        named.stream()
                                .map(setting -> setting.replace("*", given.isEmpty() ? "NAME" : given))
                                .toList());
    }

    private static boolean isServiceLink(String variable, @Nullable String value) {
        return SERVICE_LINK.matcher(variable).matches()
                || (variable.endsWith("_PORT") && value != null && value.matches("(tcp|udp|sctp)://.*"));
    }
}

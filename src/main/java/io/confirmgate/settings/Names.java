package io.confirmgate.settings;

import io.confirmgate.message.Spelling;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Matches the names that were given to the settings that exist. Quarkus would ignore a misspelled variable. */
final class Names {
    /** What Kubernetes injects for each Service whose name starts with ours. */
    private static final Pattern SERVICE_LINK =
            Pattern.compile("CONFIRMGATE(_\\w+)?_(SERVICE_(HOST|PORT(_\\w+)?)|PORT_\\d+_(TCP|UDP|SCTP)(_\\w+)?)");

    private Names() {}

    static String asVariable(String name) {
        return name.replaceAll("[^A-Za-z0-9]", "_").toUpperCase(Locale.ROOT);
    }

    /** The settings that have a value, each with the declared name that it comes under, in which * stands for a NAME. */
    static Map<String, String> given(Sources sources, Set<String> declared, Problems problems) {
        Map<String, String> given = new TreeMap<>();
        for (String name : sources.names()) {
            String variable = asVariable(name);
            if (!variable.startsWith("CONFIRMGATE_") || isServiceLink(variable, sources.verbatim(name))) {
                continue;
            }
            Map<String, String> candidates = candidatesFor(variable, declared);
            candidates.entrySet().stream()
                    .filter(known ->
                            asVariable(known.getKey()).equals(variable) && sources.verbatim(known.getKey()) != null)
                    .findAny()
                    .ifPresentOrElse(
                            known -> given.put(known.getKey(), known.getValue()),
                            () -> problems.add(name, unknown(name, candidates)));
        }
        return given;
    }

    private static Map<String, String> candidatesFor(String variable, Set<String> declared) {
        Map<String, String> fixed = new TreeMap<>();
        Map<String, String> named = new TreeMap<>();
        for (String setting : declared) {
            int star = setting.indexOf('*');
            if (star < 0) {
                fixed.put(setting, setting);
            } else if (variable.startsWith(asVariable(setting.substring(0, star)))) {
                String name = variable.substring(star).split("_", 2)[0].toLowerCase(Locale.ROOT);
                named.put(setting.replace("*", name.isEmpty() ? "NAME" : name), setting);
            }
        }
        return named.isEmpty() ? fixed : named;
    }

    private static String unknown(String name, Map<String, String> candidates) {
        boolean named = candidates.values().stream().anyMatch(setting -> setting.contains("*"));
        return "there is no such setting. " + (named ? "A client's name has only a-z and 0-9. " : "")
                + Spelling.advice(name, candidates.keySet());
    }

    private static boolean isServiceLink(String variable, @Nullable String value) {
        return SERVICE_LINK.matcher(variable).matches()
                || (variable.endsWith("_PORT") && value != null && value.matches("(tcp|udp|sctp)://.*"));
    }
}

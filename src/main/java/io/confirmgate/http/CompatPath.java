package io.confirmgate.http;

import io.confirmgate.message.Destination;
import io.confirmgate.message.Text;
import java.util.ArrayDeque;
import java.util.List;

/** Finds the management plugin's call in every spelling of its path that the plugin's own server takes. */
final class CompatPath {
    private CompatPath() {}

    /** The plain spelling, with the names as they were sent. Any other path is returned as it is. */
    static String normalize(String rawPath) {
        if (rawPath.startsWith("/v1/")) {
            return rawPath;
        }
        ArrayDeque<String> segments = new ArrayDeque<>();
        for (String segment : rawPath.replaceFirst("/?(#.*)?$", "").split("/", -1)) {
            if (spells(segment, "..")) {
                segments.pollLast();
            } else if (!spells(segment, ".")) {
                segments.add(segment);
            }
        }
        List<String> path = List.copyOf(segments);
        boolean call = path.size() == 6
                && spells(path.get(1), "api")
                && spells(path.get(2), "exchanges")
                && spells(path.get(5), "publish");
        return call
                ? "/api/exchanges/" + path.get(3) + "/"
                        + (path.get(4).isEmpty() ? Destination.DEFAULT_EXCHANGE_ALIAS : path.get(4)) + "/publish"
                : rawPath;
    }

    private static boolean spells(String segment, String word) {
        try {
            return Text.percentDecoded(segment).equals(word);
        } catch (IllegalArgumentException strayPercent) {
            return false;
        }
    }
}

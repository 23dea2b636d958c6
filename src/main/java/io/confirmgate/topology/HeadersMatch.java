package io.confirmgate.topology;

import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rule by which a headers exchange routes. */
final class HeadersMatch {
    private HeadersMatch() {}

    /** Whether 1 matches 1.0 depends on the release. It does here only {@code onAnyRelease}. */
    static boolean matches(
            Map<String, @Nullable Object> arguments, Map<String, @Nullable Object> headers, boolean onAnyRelease) {
        String mode = String.valueOf(arguments.getOrDefault("x-match", "all"));
        Stream<Boolean> tests = arguments.entrySet().stream()
                .filter(wanted -> !wanted.getKey().equals("x-match")
                        && (mode.endsWith("-with-x") || !wanted.getKey().startsWith("x-")))
                .map(wanted -> headers.containsKey(wanted.getKey())
                        && fits(wanted.getValue(), headers.get(wanted.getKey()), onAnyRelease));
        return mode.startsWith("any") ? tests.anyMatch(passed -> passed) : tests.allMatch(passed -> passed);
    }

    // An argument with no value asks only that the header be there.
    private static boolean fits(@Nullable Object wanted, @Nullable Object given, boolean onAnyRelease) {
        if (onAnyRelease
                && wanted instanceof Number a
                && given instanceof Number b
                && !a.getClass().equals(b.getClass())) {
            return a.doubleValue() == b.doubleValue();
        }
        return wanted == null || wanted.equals(given);
    }
}

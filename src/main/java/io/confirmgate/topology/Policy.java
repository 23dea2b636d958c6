package io.confirmgate.topology;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** All that matters here of a RabbitMQ policy: which exchanges it covers, and the alternate exchange that it gives them. */
record Policy(
        String name,
        String pattern,
        boolean coversExchanges,
        long priority,
        @Nullable String alternate) {
    /** The alternate exchanges that these policies give. Of those that cover an exchange, only the highest counts. */
    static Map<String, String> alternatesOf(Set<String> exchanges, List<Policy> policies) {
        Map<String, String> alternates = new HashMap<>();
        if (policies.stream().allMatch(policy -> policy.alternate == null)) {
            return alternates;
        }
        for (Policy policy : policies.stream()
                .filter(Policy::coversExchanges)
                .sorted(Comparator.comparingLong(Policy::priority))
                .toList()) {
            exchanges.stream()
                    .filter(policy.names())
                    .forEach(exchange -> alternates.compute(exchange, (unused, lower) -> policy.alternate));
        }
        return alternates;
    }

    private Predicate<String> names() {
        try {
            return Pattern.compile(pattern).asPredicate();
        } catch (PatternSyntaxException onlyErlangReadsIt) {
            return exchange -> false;
        }
    }
}

package io.confirmgate.idempotency;

import io.confirmgate.settings.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One action of ids.lua on one id.
 *
 * @param version1Key the key itself where there can be no other
 */
record Step(String key, String version1Key, String instruction) {
    static final String NONE = "-";
    static final String SCRIPT = Resources.textOf(Step.class.getResourceAsStream("/ids.lua"));

    static Step of(String key, String version1Key, String action, String content, String token, String awaited) {
        return new Step(key, version1Key, action + " " + content + " " + token + " " + awaited);
    }

    /** What follows the script in an EVAL. */
    static List<String> argumentsOf(List<Step> steps, Duration window) {
        List<String> arguments = new ArrayList<>(3 + 3 * steps.size());
        arguments.add(Integer.toString(2 * steps.size()));
        for (Step step : steps) {
            arguments.add(step.key);
            arguments.add(step.version1Key);
        }
        arguments.add(Long.toString(window.toMillis()));
        arguments.add(Long.toString(SharedIds.LEASE.toMillis()));
        steps.forEach(step -> arguments.add(step.instruction));
        return arguments;
    }

    /** A cluster keeps the two keys apart, and release 0.1.0 could not use one. */
    Step withoutVersion1() {
        return new Step(key, key, instruction);
    }
}

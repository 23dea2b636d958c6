package io.confirmgate.faults;

import io.confirmgate.faults.Audit.Silence;
import java.util.List;
import java.util.regex.Pattern;

/** A fault by name. Running it breaks something, waits for the effect, and repairs it. */
record Scenario(String name, Silence silence, Runnable fault) {
    Scenario(String name, Runnable fault) {
        this(name, Silence.IS_A_BREACH, fault);
    }

    /** Those whose name holds a match of the pattern in {@code -Dfaults.only}; all of them without it. */
    static List<Scenario> chosen(List<Scenario> scenarios) {
        Pattern only = Pattern.compile(System.getProperty("faults.only", ""));
        return scenarios.stream()
                .filter(scenario -> only.matcher(scenario.name).find())
                .toList();
    }
}

package io.confirmgate.testing;

import io.confirmgate.Settings;
import io.confirmgate.admission.Limits;
import io.confirmgate.settings.Sources;
import io.smallrye.config.SmallRyeConfigBuilder;

/** Settings for tests that start no gateway. */
public final class TestSettings {
    private TestSettings() {}

    /** Each is "name=value", without the prefix that all names have. */
    public static Settings of(String... settings) {
        var config = new SmallRyeConfigBuilder();
        for (String setting : settings) {
            String[] nameAndValue = setting.split("=", 2);
            config.withDefaultValue("confirmgate." + nameAndValue[0], nameAndValue[1]);
        }
        return Settings.read(new Sources(config.build()), null);
    }

    /** A queue whose deadline passes only when a test says so. */
    public static Limits queue(int messages, long bytes) {
        return of("queue.max-messages=" + messages, "queue.max-bytes=" + bytes, "publish.timeout=1d")
                .limits();
    }
}

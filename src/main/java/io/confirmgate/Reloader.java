package io.confirmgate;

import io.confirmgate.settings.FileSnapshot;
import io.confirmgate.settings.Sources;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Reads the settings at the start, and again whenever their files change. A change applies whole or not at all. */
public final class Reloader {
    private static final Logger LOG = Logger.getLogger(Reloader.class);
    /** How long the files must stay as they are, so that one which is being written is not taken for finished. */
    private static final Duration QUIET_FOR = Duration.ofSeconds(1);

    @ConfigMapping(prefix = "confirmgate.reload")
    public interface ReloadSettings {
        @WithDefault("10s")
        Duration interval();
    }

    private final Supplier<Sources> sources;
    private Settings settings;
    private FileSnapshot lastGood;
    private FileSnapshot lastTried;
    private String loggedErrors = "";
    private volatile boolean valid = true;
    private @Nullable Thread thread;

    Reloader(Supplier<Sources> sources) {
        Sources first = sources.get();
        this.sources = sources;
        this.settings = Settings.read(first, null);
        this.lastGood = first.files();
        this.lastTried = lastGood;
    }

    Settings settings() {
        return settings;
    }

    boolean isValid() {
        return valid;
    }

    void start(Consumer<Settings> apply) {
        thread = new Thread(() -> watch(apply), "settings-reloader");
        thread.setDaemon(true);
        thread.start();
    }

    void stop() {
        if (thread != null) {
            thread.interrupt();
        }
    }

    private void watch(Consumer<Settings> apply) {
        try {
            while (true) {
                Duration interval = settings.reload().interval();
                Thread.sleep(interval.toMillis());
                FileSnapshot seen = lastTried.retake();
                if (!seen.isSameAs(lastTried)) {
                    Duration quiet = Collections.min(List.of(interval, QUIET_FOR));
                    Thread.sleep(quiet.toMillis());
                    reload(seen, quiet, apply);
                }
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    /** Does nothing if the files have changed again since they were {@code seen}. */
    private void reload(FileSnapshot seen, Duration quiet, Consumer<Settings> apply) throws InterruptedException {
        FileSnapshot files = seen;
        Settings next = null;
        String errors = "";
        try {
            Sources fresh = sources.get();
            files = fresh.files();
            seen.findUnfinished(lastGood, fresh.problems());
            next = Settings.read(fresh, settings);
        } catch (RuntimeException e) {
            errors = String.valueOf(e.getMessage());
        }
        if (!seen.covers(files)) {
            Thread.sleep(quiet.toMillis());
        }
        if (!seen.retake().isSameAs(seen) || !files.retake().isSameAs(files)) {
            return;
        }
        if (next == null) {
            lastTried = files;
        } else {
            try {
                apply.accept(next);
                applied(next, files);
            } catch (RuntimeException e) {
                // The files still count as changed, so the next look tries again.
                errors = "They could not be applied: " + e;
            }
        }
        if (!errors.isEmpty() && !errors.equals(loggedErrors)) {
            LOG.errorf("The settings have changed and are wrong, so the last good ones stay in force:%n%s", errors);
        }
        loggedErrors = errors;
        valid = errors.isEmpty();
    }

    private void applied(Settings next, FileSnapshot files) {
        settings = next;
        lastGood = files;
        lastTried = files;
        LOG.info("Reloaded the settings");
        if (!next.needRestart().isEmpty()) {
            LOG.warnf("These changes need a restart to take effect: %s", String.join(", ", next.needRestart()));
        }
    }
}

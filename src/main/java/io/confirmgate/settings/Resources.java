package io.confirmgate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Files that are packed into the gateway. */
public final class Resources {
    private Resources() {}

    /** Give the stream from a call with a constant name, by which the native build finds the file. */
    public static String textOf(@Nullable InputStream resource) {
        try (resource) {
            return new String(Objects.requireNonNull(resource).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package io.confirmgate.settings;

import io.quarkus.runtime.configuration.DurationConverter;
import io.quarkus.runtime.configuration.MemorySizeConverter;
import java.math.BigInteger;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.config.spi.Converter;

/** Quarkus's own converters take a bare 5000 for seconds and "ture" for false, and set no bounds. */
@SuppressWarnings("serial")
public final class Converters {
    private static final Duration LONGEST = Duration.ofDays(365);

    private Converters() {}

    /** Serves every {@link Duration} that names no other converter. */
    static final class Time implements Converter<Duration> {
        @Override
        public Duration convert(String text) {
            return duration(text, Duration.ofMillis(1));
        }
    }

    public static final class TimeOrZero implements Converter<Duration> {
        @Override
        public Duration convert(String text) {
            return duration(text, Duration.ZERO);
        }
    }

    /** Serves every {@code int} that names no other converter. */
    static final class Count implements Converter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("[1-9][0-9]{0,8}")) {
                throw new IllegalArgumentException("must be a whole number from 1 to 999999999, not '" + text + "'");
            }
            return Integer.valueOf(text);
        }
    }

    public static final class Size implements Converter<Long> {
        @Override
        public Long convert(String text) {
            return size(text, 1L << 40);
        }
    }

    /** A size that fits an array. */
    public static final class BodySize implements Converter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) size(text, 1 << 30);
        }
    }

    public static <T> T oneOf(String text, List<T> choices) {
        return choices.stream()
                .filter(choice -> choice.toString().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "must be one of " + choices.toString().toLowerCase(Locale.ROOT) + ", not '" + text + "'"));
    }

    /** A server's URI, with or without TLS. It may hold a password, so no error repeats it. */
    @SuppressWarnings("UnusedException")
    public static URI serverUri(String text, String scheme) {
        String expected =
                "expected " + scheme + "[s]://[user:password@]host[:port][/path], with the password percent-encoded";
        try {
            URI uri = new URI(text.strip());
            boolean schemeFits = scheme.equals(uri.getScheme()) || (scheme + "s").equals(uri.getScheme());
            if (!schemeFits
                    || uri.getHost() == null
                    || uri.getRawPath().contains("@")
                    || uri.getRawQuery() != null
                    || uri.getRawFragment() != null) {
                throw new IllegalArgumentException(expected);
            }
            var unused = Login.in(uri);
            return uri;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(expected);
        }
    }

    static String outOfRange(Duration least, String text) {
        return "must be from " + least.toMillis() + "ms to 365d, not '" + text + "'";
    }

    private static Duration duration(String text, Duration least) {
        if (!text.matches(".*[a-zA-Z]")) {
            throw new IllegalArgumentException("'" + text + "' has no unit. Write it as in 500ms, 5s or 10m");
        }
        Duration duration = DurationConverter.parseDuration(text);
        if (duration.compareTo(least) < 0 || duration.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(outOfRange(least, text));
        }
        return duration;
    }

    private static long size(String text, long most) {
        BigInteger bytes = new MemorySizeConverter().convert(text).asBigInteger();
        if (bytes.signum() <= 0 || bytes.compareTo(BigInteger.valueOf(most)) > 0) {
            throw new IllegalArgumentException("must be from 1 to " + most + " bytes, not '" + text + "'");
        }
        return bytes.longValue();
    }
}

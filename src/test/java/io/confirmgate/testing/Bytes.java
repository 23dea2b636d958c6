package io.confirmgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Collections;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** Bodies that are not text. */
public final class Bytes {
    private Bytes() {}

    public static byte[] gzip(String text) {
        return Tools.unchecked(() -> {
            var zipped = new ByteArrayOutputStream();
            try (var gzip = new GZIPOutputStream(zipped)) {
                gzip.write(text.getBytes(UTF_8));
            }
            return zipped.toByteArray();
        });
    }

    public static byte[] join(byte[]... parts) {
        var all = new ByteArrayOutputStream();
        Stream.of(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }

    public static byte[] repeat(byte[] part, int times) {
        return join(Collections.nCopies(times, part).toArray(byte[][]::new));
    }
}

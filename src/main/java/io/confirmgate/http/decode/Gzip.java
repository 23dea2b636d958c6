package io.confirmgate.http.decode;

import io.confirmgate.message.Refusal;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Inflates a batch. The JDK's stream alone would drop a damaged later member without a word. */
final class Gzip extends GZIPInputStream {
    private static final int TRAILER_BYTES = 8;

    /** The JDK's stream calls itself once for each empty member in a row. */
    private static final int MOST_EMPTY_MEMBERS = 100;

    private int nestedReads;

    // With all of the input in one buffer, the inflater knows how much of it is left over.
    private Gzip(byte[] compressed) throws IOException {
        super(new ByteArrayInputStream(compressed), Math.max(1, compressed.length));
    }

    /** Stops one byte past the limit. */
    static byte[] inflate(byte[] compressed, SizeLimit limit) {
        try (Gzip gzip = new Gzip(compressed)) {
            byte[] bytes = gzip.readNBytes(Math.toIntExact(limit.bytes() + 1));
            if (bytes.length > limit.bytes()) {
                throw limit.exceeded().at("Uncompressed");
            }
            if (gzip.inf.getRemaining() != TRAILER_BYTES) {
                throw new ZipException("there is more after its end");
            }
            return bytes;
        } catch (IOException e) {
            throw Refusal.invalid("Content-Encoding says gzip, but the body is not valid gzip: "
                    + (e instanceof EOFException ? "it is cut short" : e.getMessage()) + ".");
        }
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (++nestedReads > MOST_EMPTY_MEMBERS) {
            throw new ZipException("it has more than " + MOST_EMPTY_MEMBERS + " empty members in a row");
        }
        int count = super.read(buffer, offset, length);
        nestedReads--;
        return count;
    }
}

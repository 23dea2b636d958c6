package io.confirmgate.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The first 128 bits of a SHA-256 over a sequence of values. */
public record Digest(long high, long low) {
    private static final ThreadLocal<Builder> BUILDER = ThreadLocal.withInitial(Builder::new);

    /** The builder belongs to the thread: finish one digest before beginning the next. */
    public static Builder begin() {
        Builder builder = BUILDER.get();
        builder.sha256.reset();
        builder.pending.clear();
        return builder;
    }

    public static byte[] sha256(byte[] bytes) {
        return begin().sha256.digest(bytes);
    }

    public String hex() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }

    /** Writes each value with its length, so that no two sequences give the same bytes. */
    public static final class Builder {
        private final MessageDigest sha256;
        /** Most values are short, and each call into the hash has a cost of its own. */
        private final ByteBuffer pending = ByteBuffer.allocate(1024);

        private Builder() {
            try {
                sha256 = MessageDigest.getInstance("SHA-256");
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        }

        public Builder add(long value) {
            if (pending.remaining() < Long.BYTES) {
                flush();
            }
            pending.putLong(value);
            return this;
        }

        public Builder add(byte[] bytes) {
            add(bytes.length);
            if (bytes.length <= pending.remaining()) {
                pending.put(bytes);
            } else {
                flush();
                sha256.update(bytes);
            }
            return this;
        }

        public Builder add(@Nullable String text) {
            return text == null ? add(-1) : add(text.getBytes(UTF_8));
        }

        public Builder add(Digest other) {
            return add(other.high).add(other.low);
        }

        public Digest finish() {
            flush();
            ByteBuffer hash = ByteBuffer.wrap(sha256.digest());
            return new Digest(hash.getLong(), hash.getLong());
        }

        private void flush() {
            sha256.update(pending.flip());
            pending.clear();
        }
    }
}

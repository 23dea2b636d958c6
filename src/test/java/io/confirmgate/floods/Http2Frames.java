package io.confirmgate.floods;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** HTTP/2 written by hand, for a caller that heeds no limit and reads nothing. */
final class Http2Frames {
    private static final int HEADERS = 1;
    private static final int SETTINGS = 4;
    private static final int PING = 6;
    private static final int END_STREAM = 1;
    private static final int END_HEADERS = 4;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    /** It gives the server no window, so no reply's body can leave. */
    Http2Frames() {
        out.writeBytes("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(UTF_8));
        frame(
                SETTINGS,
                0,
                0,
                ByteBuffer.allocate(6).putShort((short) 4).putInt(0).array());
    }

    /** Posts whose bodies are either empty or never come. */
    Http2Frames posts(int count, String path, String authorization, boolean complete) {
        var block = new ByteArrayOutputStream();
        // HPACK: POST, http, and then literals for the authority, the path and the authorization.
        block.writeBytes(new byte[] {(byte) 0x83, (byte) 0x86, 1, 1, 'h', 4, (byte) path.length()});
        block.writeBytes(path.getBytes(UTF_8));
        block.writeBytes(new byte[] {15, 8, (byte) authorization.length()});
        block.writeBytes(authorization.getBytes(UTF_8));
        for (int i = 0; i < count; i++) {
            frame(HEADERS, END_HEADERS | (complete ? END_STREAM : 0), 2 * i + 1, block.toByteArray());
        }
        return this;
    }

    Http2Frames pings(int count) {
        for (int i = 0; i < count; i++) {
            frame(PING, 0, 0, new byte[8]);
        }
        return this;
    }

    byte[] bytes() {
        return out.toByteArray();
    }

    private void frame(int type, int flags, int stream, byte[] payload) {
        out.writeBytes(ByteBuffer.allocate(9)
                .putInt(payload.length << 8 | type)
                .put((byte) flags)
                .putInt(stream)
                .array());
        out.writeBytes(payload);
    }
}

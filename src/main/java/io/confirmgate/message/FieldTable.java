package io.confirmgate.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Headers as bytes, in AMQP's own layout. As objects they would take up to fifty times the room. */
final class FieldTable {
    private FieldTable() {}

    /** {@code size} is what the entries take, which {@link Headers} works out as it checks them. */
    static byte[] pack(Map<String, ?> table, int size) {
        ByteBuffer out = ByteBuffer.allocate(size);
        putEntries(out, table);
        return out.array();
    }

    static Map<String, @Nullable Object> unpack(byte[] packed) {
        return entries(ByteBuffer.wrap(packed), packed.length);
    }

    private static void putEntries(ByteBuffer out, Map<?, ?> table) {
        table.forEach((name, value) -> {
            byte[] bytes = ((String) name).getBytes(UTF_8);
            putValue(out.put((byte) bytes.length).put(bytes), value);
        });
    }

    private static void putValue(ByteBuffer out, @Nullable Object value) {
        if (value == null) {
            out.put((byte) 'V');
        } else if (value instanceof Boolean flag) {
            out.put((byte) 't').put((byte) (flag ? 1 : 0));
        } else if (value instanceof Long number) {
            out.put((byte) 'l').putLong(number);
        } else if (value instanceof Double number) {
            out.put((byte) 'd').putDouble(number);
        } else if (value instanceof String text) {
            byte[] bytes = text.getBytes(UTF_8);
            out.put((byte) 'S').putInt(bytes.length).put(bytes);
        } else {
            int start = out.put((byte) (value instanceof List ? 'A' : 'F'))
                    .putInt(0)
                    .position();
            if (value instanceof List<?> list) {
                list.forEach(item -> putValue(out, item));
            } else {
                putEntries(out, (Map<?, ?>) value);
            }
            out.putInt(start - Integer.BYTES, out.position() - start);
        }
    }

    private static Map<String, @Nullable Object> entries(ByteBuffer in, int length) {
        Map<String, @Nullable Object> table = new HashMap<>();
        for (int end = in.position() + length; in.position() < end; ) {
            table.put(text(in, Byte.toUnsignedInt(in.get())), value(in));
        }
        return table;
    }

    private static List<@Nullable Object> items(ByteBuffer in, int length) {
        List<@Nullable Object> list = new ArrayList<>();
        for (int end = in.position() + length; in.position() < end; ) {
            list.add(value(in));
        }
        return list;
    }

    private static @Nullable Object value(ByteBuffer in) {
        return switch (in.get()) {
            case 't' -> in.get() != 0;
            case 'l' -> in.getLong();
            case 'd' -> in.getDouble();
            case 'S' -> text(in, in.getInt());
            case 'A' -> items(in, in.getInt());
            case 'F' -> entries(in, in.getInt());
            default -> null;
        };
    }

    private static String text(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }
}

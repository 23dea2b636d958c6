package io.confirmgate.webhooks;

import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** How a signature is written in a header. */
enum Encoding {
    HEX,
    BASE64;

    /** The signatures among {@code entries}: those that have the prefix and are well formed. */
    List<byte[]> signaturesIn(String prefix, String... entries) {
        List<byte[]> signatures = new ArrayList<>(1);
        for (String entry : entries) {
            if (entry.startsWith(prefix)) {
                signatures.add(decode(entry.substring(prefix.length())));
            }
        }
        return signatures;
    }

    private byte[] decode(String text) {
        try {
            return this == HEX
                    ? HexFormat.of().parseHex(text)
                    : Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException matchesNothing) {
            return new byte[0];
        }
    }
}

package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.confirmgate.message.Refusal;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.charset.CharacterCodingException;

/**
 * Decodes text from the request line and headers, which the server hands over as one char per byte. The frameworks'
 * own decoders replace what they cannot read; this refuses it.
 */
final class RawText {
    private RawText() {}

    static String fromHeader(String field, String bytes) {
        if (isAscii(bytes)) {
            return bytes;
        }
        try {
            return UTF_8.newDecoder().decode(ISO_8859_1.encode(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw Refusal.invalid(field + " is not valid UTF-8.");
        }
    }

    static String fromQuery(String field, String encoded) {
        try {
            return fromHeader(field, QueryStringDecoder.decodeComponent(encoded, ISO_8859_1));
        } catch (IllegalArgumentException e) {
            throw Refusal.invalid(field + " has a % without two hex digits after it. Write % itself as %25.");
        }
    }

    /** Outside a query, a plus is a plus. */
    static String fromPercentEncoded(String field, String encoded) {
        return fromQuery(field, encoded.replace("+", "%2B"));
    }

    /** The content of an HTTP quoted string; any other text as it is. */
    static String unquote(String value) {
        boolean quoted = value.length() >= 2 && value.startsWith("\"") && value.endsWith("\"");
        return quoted ? value.substring(1, value.length() - 1).replaceAll("\\\\(.)", "$1") : value;
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= 0x80) {
                return false;
            }
        }
        return true;
    }
}

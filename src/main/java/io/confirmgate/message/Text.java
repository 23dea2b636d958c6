package io.confirmgate.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** The rules for text that must reach the broker unaltered. */
public final class Text {
    private static final int SHORT_STRING_BYTES = 255;

    private Text() {}

    /** Refuses half a surrogate pair, which UTF-8 would turn into a question mark. */
    public static int utf8Length(String field, String text) {
        int bytes = 0;
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
                throw Refusal.invalid(field + " holds half a surrogate pair, which is not valid Unicode.");
            }
            bytes += c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
            i += Character.charCount(c);
        }
        return bytes;
    }

    /** For names in settings, where a plus is a plus. The error does not quote the text, which may be a password. */
    @SuppressWarnings("UnusedException")
    public static String percentDecoded(String text) {
        try {
            // Decoded to one char a byte first, since the URL decoder would replace what is not UTF-8.
            String bytes =
                    URLDecoder.decode(new String(text.replace("+", "%2B").getBytes(UTF_8), ISO_8859_1), ISO_8859_1);
            return UTF_8.newDecoder().decode(ISO_8859_1.encode(bytes)).toString();
        } catch (IllegalArgumentException | CharacterCodingException e) {
            throw new IllegalArgumentException(
                    "a % must be followed by two hex digits that spell UTF-8; write % itself as %25");
        }
    }

    static int requireShort(String field, @Nullable String text) {
        int bytes = text == null ? 0 : utf8Length(field, text);
        if (bytes > SHORT_STRING_BYTES) {
            throw Refusal.invalid(field + " is " + bytes + " bytes in UTF-8; the limit is " + SHORT_STRING_BYTES + ".");
        }
        return bytes;
    }

    static void refuseDirectReply(String field, @Nullable String text) {
        if (text != null && text.startsWith("amq.rabbitmq.reply-to")) {
            throw Refusal.invalid(
                    field + " must not start with amq.rabbitmq.reply-to: direct reply-to needs an AMQP client.");
        }
    }
}

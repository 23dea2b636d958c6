package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.confirmgate.message.Headers;
import io.confirmgate.message.Message;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Text;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Walks a JSON body once, front to back. Each method reads the value at the cursor, and every fault is a refusal. */
final class JsonCursor {
    static final int MAX_DEPTH = 200;
    /** {"messages": [{"json": ...}]} puts three levels around a caller's value. */
    private static final int ENVELOPE_DEPTH = 3;
    /** A factory remembers the field names it has seen, so only small bodies share one. */
    private static final int SHARED_FACTORY_UP_TO = 4096;

    private static final JsonFactory SHARED = newFactory(Integer.MAX_VALUE);

    /** Each is remembered, to find one that comes twice. */
    private static final int MAX_FIELDS = 65_536;

    interface Reader<T> {
        T read(JsonCursor json) throws IOException;
    }

    interface FieldReader {
        void read(String name) throws IOException;
    }

    interface ItemReader {
        void read(int index) throws IOException;
    }

    interface MessageReader {
        Message read(int index) throws IOException;
    }

    private final Body body;
    private final JsonParser parser;

    private JsonCursor(Body body, JsonParser parser) {
        this.body = body;
        this.parser = parser;
    }

    /** Starts at the first value, and refuses anything that the reader leaves over. */
    static <T> T read(Body body, Reader<T> reader) {
        byte[] bytes = body.bytes();
        // The parser takes some malformed UTF-8 for other characters, and does not look at what it skips.
        if (!ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), UTF_8)) {
            throw notUtf8();
        }
        // No longer text can be part of a message within the limit, even as base64 with line breaks.
        int longestText =
                (int) Math.min(Integer.MAX_VALUE, 2 * (body.messageLimit().bytes() + Headers.MAX_BYTES));
        try (JsonParser parser =
                (bytes.length <= SHARED_FACTORY_UP_TO ? SHARED : newFactory(longestText)).createParser(bytes)) {
            if (parser.currentLocation().getByteOffset() < 0) {
                throw notUtf8();
            }
            parser.nextToken();
            T result = reader.read(new JsonCursor(body, parser));
            if (parser.nextToken() != null) {
                throw Refusal.invalid("There is more after the JSON value" + position(parser.currentTokenLocation())
                        + ". For a batch with one item a line, send Content-Type: application/x-ndjson.");
            }
            return result;
        } catch (IOException e) {
            throw malformed(e, body);
        }
    }

    JsonToken token() {
        return parser.currentToken() == null ? JsonToken.NOT_AVAILABLE : parser.currentToken();
    }

    /** Reads an object whose fields may each come once. */
    void fields(String what, FieldReader reader) throws IOException {
        expect(JsonToken.START_OBJECT, what, "a JSON object");
        Set<String> seen = new HashSet<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (!seen.add(name)) {
                throw Refusal.invalid("The field " + Refusal.quote(name) + " is given twice.");
            }
            if (seen.size() > MAX_FIELDS) {
                throw Refusal.invalid(what + " has more than " + MAX_FIELDS + " fields.");
            }
            parser.nextToken();
            reader.read(name);
        }
    }

    /** Reads the object at the cursor, which is a caller's own and so is not held to the rules of {@link #fields}. */
    void fieldsWithRepeats(FieldReader reader) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            reader.read(name);
        }
    }

    /** As {@link #fields}, but also takes {@code null}, and the {@code []} that PHP writes for an empty table. */
    void optionalFields(String what, FieldReader reader) throws IOException {
        if (token() == JsonToken.START_ARRAY) {
            if (parser.nextToken() != JsonToken.END_ARRAY) {
                throw Refusal.invalid(what + " must be a JSON object.");
            }
        } else if (!isNull()) {
            fields(what, reader);
        }
    }

    void elements(String what, ItemReader reader) throws IOException {
        expect(JsonToken.START_ARRAY, what, "a JSON array");
        for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
            reader.read(index);
        }
    }

    /** Reads an array of messages. A fault names its item. */
    void items(String what, ItemReader reader) throws IOException {
        expect(JsonToken.START_ARRAY, what, "a JSON array");
        readItems(reader, true, JsonToken.END_ARRAY);
    }

    /** Reads one message after another, to the end of the body. */
    void itemsToEnd(ItemReader reader) {
        readItems(reader, false, JsonToken.NOT_AVAILABLE);
    }

    /** As {@link #itemsToEnd}, with a line to each, so that an item's index leads a caller to its line. */
    void lines(MessageReader reader, Consumer<Message> messages) {
        AtomicInteger lastLine = new AtomicInteger();
        itemsToEnd(index -> {
            int line = parser.currentTokenLocation().getLineNr();
            if (lastLine.getAndSet(line) == line) {
                throw Refusal.invalid("Each event needs a line of its own.");
            }
            Message message = reader.read(index);
            if (parser.currentTokenLocation().getLineNr() != line) {
                throw Refusal.invalid("The event that starts on line " + line + " does not end on it.");
            }
            messages.accept(message);
        });
    }

    boolean isNull() {
        return token() == JsonToken.VALUE_NULL;
    }

    String string(String field) throws IOException {
        expect(JsonToken.VALUE_STRING, field, "a string");
        return parser.getText();
    }

    /** A string's content, or a number or boolean as it was written. */
    String scalar(String field) throws IOException {
        if (!token().isScalarValue()) {
            throw Refusal.invalid(field + " must be a single value, not a list or an object.");
        }
        return parser.getText();
    }

    void skip() throws IOException {
        parser.skipChildren();
    }

    /** The value's own bytes. */
    byte[] source() throws IOException {
        int start = offset();
        skip();
        return sourceFrom(start);
    }

    int offset() {
        return (int) parser.currentTokenLocation().getByteOffset();
    }

    byte[] sourceFrom(int start) throws IOException {
        parser.finishToken();
        int end = (int) parser.currentLocation().getByteOffset();
        // After a number that stands alone, the parser has read the next space or line end too.
        return Arrays.copyOfRange(body.bytes(), start, body.bytes()[end - 1] <= ' ' ? end - 1 : end);
    }

    static byte[] utf8(String field, String text) {
        Text.utf8Length(field, text);
        return text.getBytes(UTF_8);
    }

    static byte[] base64(String field, String text) {
        try {
            // Many encoders break and indent their lines.
            return Base64.getDecoder()
                    .decode(text.replace("\n", "")
                            .replace("\r", "")
                            .replace(" ", "")
                            .replace("\t", ""));
        } catch (IllegalArgumentException e) {
            throw Refusal.invalid(field + " is not valid base64: " + e.getMessage() + ".");
        }
    }

    private void readItems(ItemReader reader, boolean advanceFirst, JsonToken end) {
        int index = 0;
        try {
            if (advanceFirst) {
                parser.nextToken();
            }
            while (token() != end) {
                reader.read(index);
                index++;
                parser.nextToken();
            }
        } catch (Refusal refusal) {
            throw refusal.inItem(index, position(parser.currentTokenLocation()));
        } catch (IOException e) {
            throw malformed(e, body).inItem(index, "");
        }
    }

    private void expect(JsonToken expected, String what, String kind) {
        if (token() != expected) {
            throw Refusal.invalid(what + " must be " + kind + ".");
        }
    }

    private static Refusal malformed(IOException failure, Body body) {
        if (failure instanceof StreamConstraintsException limit) {
            boolean depth = limit.getOriginalMessage().contains("nesting");
            return depth
                    ? Refusal.invalid("The JSON nests more than " + MAX_DEPTH + " deep.")
                    : body.messageLimit().exceeded();
        }
        if (failure instanceof JsonProcessingException json) {
            // The rest of the parser's message speaks of its own options, or quotes the body.
            String problem = json.getOriginalMessage()
                    .replaceFirst("(?s)( ?[:(] ?(?:enable|not recognized|for |start marker|index)| '[^']{2,}').*", "");
            return Refusal.invalid("The JSON is malformed" + position(json.getLocation()) + ": " + problem + ".");
        }
        return notUtf8();
    }

    private static Refusal notUtf8() {
        return Refusal.invalid("The body is not valid UTF-8, which JSON must be.");
    }

    private static String position(@Nullable JsonLocation at) {
        return at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
    }

    // Long numbers are as safe as long strings: they are copied, never converted.
    private static JsonFactory newFactory(int longestText) {
        return JsonFactory.builder()
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH + ENVELOPE_DEPTH)
                        .maxNumberLength(longestText)
                        .maxStringLength(longestText)
                        .maxNameLength(longestText)
                        .build())
                .build();
    }
}

package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.confirmgate.message.Headers;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Refusal;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a JSON object as AMQP headers. It stops as soon as the table is past what a message may have. */
final class TypedHeaders {
    private static final int LONGEST_NUMBER = 40;
    private static final int WIDEST_EXPANDED_EXPONENT = 100;

    private final JsonCursor json;
    private int values;

    private TypedHeaders(JsonCursor json) {
        this.json = json;
    }

    static void readInto(MessageBuilder builder, JsonCursor json) throws IOException {
        TypedHeaders reader = new TypedHeaders(json);
        json.optionalFields("headers", name -> builder.header(name, reader.value(0)));
    }

    /** From a query parameter's text, which the limit on a request line keeps short. */
    static void readInto(MessageBuilder builder, String object) {
        try {
            JsonCursor.read(new Body(object.getBytes(UTF_8), new SizeLimit(Headers.MAX_BYTES, "")), json -> {
                readInto(builder, json);
                return builder;
            });
        } catch (Refusal refusal) {
            throw refusal.at("The query parameter headers");
        }
    }

    private @Nullable Object value(int depth) throws IOException {
        if (++values > Headers.MAX_BYTES) {
            throw Headers.tooBig();
        }
        if (depth == Headers.MAX_DEPTH && json.token().isStructStart()) {
            throw Headers.tooDeep();
        }
        return switch (json.token()) {
            case START_OBJECT -> table(depth + 1);
            case START_ARRAY -> list(depth + 1);
            case VALUE_STRING -> json.string("headers");
            case VALUE_NUMBER_INT -> exactNumber(json.scalar("headers"), true);
            case VALUE_NUMBER_FLOAT -> exactNumber(json.scalar("headers"), false);
            case VALUE_TRUE -> true;
            case VALUE_FALSE -> false;
            default -> null;
        };
    }

    private Object table(int depth) throws IOException {
        Map<String, @Nullable Object> table = new HashMap<>(2);
        json.fields("headers", name -> table.put(name, value(depth)));
        return table;
    }

    private Object list(int depth) throws IOException {
        List<@Nullable Object> list = new ArrayList<>(0);
        json.elements("headers", index -> list.add(value(depth)));
        return list;
    }

    /** NaN, which a message refuses, if the number would arrive as another value. */
    private static Object exactNumber(String text, boolean whole) {
        if (text.length() > LONGEST_NUMBER) {
            return Double.NaN;
        }
        try {
            if (whole) {
                return Long.parseLong(text);
            }
            double nearest = NumberInput.parseDouble(text, true);
            return Double.isFinite(nearest) && denotes(new BigDecimal(text).stripTrailingZeros(), nearest)
                    ? nearest
                    : Double.NaN;
        } catch (NumberFormatException | ArithmeticException outOfRange) {
            return Double.NaN;
        }
    }

    // As languages print a double: in its shortest form or, like C's %.17g, rounded to more digits than that.
    private static boolean denotes(BigDecimal written, double value) {
        if (written.compareTo(new BigDecimal(NumberOutput.toString(value, true))) == 0) {
            return true;
        }
        // The exact expansion of a very large or small double has hundreds of digits.
        return Math.abs(Math.getExponent(value)) <= WIDEST_EXPANDED_EXPONENT
                && written.compareTo(new BigDecimal(value, new MathContext(written.precision()))) == 0;
    }
}

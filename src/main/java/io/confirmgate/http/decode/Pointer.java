package io.confirmgate.http.decode;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonToken;
import io.confirmgate.message.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JSON Pointer to a string or an integer, which a request gave as {@code parameter}. */
record Pointer(String parameter, JsonPointer path) {
    private static final Pattern STRAY_TILDE = Pattern.compile("~(?![01])");

    static Pointer parse(String parameter, String text) {
        if (!text.startsWith("/") || STRAY_TILDE.matcher(text).find()) {
            throw Refusal.invalid(
                    parameter + " must be a JSON Pointer such as /id or /order/id, not " + Refusal.quote(text) + ".");
        }
        return new Pointer(parameter, JsonPointer.compile(text));
    }

    /** Reads the value at the cursor, and returns the strings and integers that the pointers lead to, by parameter. */
    static Map<String, String> findAll(List<Pointer> pointers, JsonCursor json) throws IOException {
        Map<String, String> found = new HashMap<>(4);
        search(pointers, json, found);
        return found;
    }

    String requireIn(Map<String, String> found) {
        String value = found.get(parameter);
        if (value == null) {
            throw Refusal.invalid("The event has no string or integer at " + Refusal.quote(path.toString()) + " ("
                    + parameter + ").");
        }
        return value;
    }

    private static void search(List<Pointer> pointers, JsonCursor json, Map<String, String> found) throws IOException {
        JsonToken token = json.token();
        if (pointers.isEmpty()) {
            json.skip();
        } else if (token == JsonToken.START_OBJECT) {
            json.fieldsWithRepeats(name -> search(below(pointers, path -> path.matchProperty(name)), json, found));
        } else if (token == JsonToken.START_ARRAY) {
            json.elements("", index -> search(below(pointers, path -> path.matchElement(index)), json, found));
        } else if (token == JsonToken.VALUE_STRING || token == JsonToken.VALUE_NUMBER_INT) {
            for (Pointer pointer : pointers) {
                if (pointer.path.matches() && found.put(pointer.parameter, json.scalar(pointer.parameter)) != null) {
                    throw Refusal.invalid("The event has the field for " + pointer.parameter + " twice.");
                }
            }
        }
    }

    private static List<Pointer> below(List<Pointer> pointers, Function<JsonPointer, @Nullable JsonPointer> step) {
        List<Pointer> rest = new ArrayList<>(0);
        for (Pointer pointer : pointers) {
            JsonPointer tail = step.apply(pointer.path);
            if (tail != null) {
                rest.add(new Pointer(pointer.parameter, tail));
            }
        }
        return rest;
    }
}

package io.confirmgate.message;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which part of a request was refused, for a program to act on.
 *
 * @param item the index of a batch's item
 * @param schema the name of the JSON Schema that a body failed, with its {@code errors}
 */
public record BadInput(@Nullable Integer item, @Nullable String schema, List<Violation> errors) {
    static final BadInput UNPLACED = new BadInput(null, null, List.of());

    /** {@code pointer} is a JSON Pointer into what the schema checked. */
    public record Violation(String pointer, String detail) {}

    BadInput inItem(int index) {
        return new BadInput(index, schema, errors);
    }
}

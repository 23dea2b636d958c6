package io.confirmgate.schemas;

import com.networknt.schema.SchemaException;
import io.confirmgate.message.BadInput;

/** A text that no schema can be asked about, such as one that is not JSON. */
final class Unfit extends SchemaException {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_TEXT = 300;

    private final transient BadInput.Violation violation;

    Unfit(String pointer, String detail) {
        super(detail);
        this.violation = violation(pointer, detail);
    }

    /** Both texts may quote names from the body, which can be of any length. */
    static BadInput.Violation violation(String pointer, String detail) {
        return new BadInput.Violation(shortened(pointer), shortened(detail));
    }

    BadInput.Violation violation() {
        return violation;
    }

    private static String shortened(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "...";
    }
}

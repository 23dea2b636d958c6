package io.confirmgate.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Error;
import com.networknt.schema.ExecutionConfig;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.OutputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.annotation.Annotation;
import com.networknt.schema.annotation.Annotations;
import io.confirmgate.message.BadInput;
import java.util.ArrayList;
import java.util.List;

/** One run of the validator, within the {@link Budget} and in bounded memory. */
final class BoundedValidation extends ExecutionContext {
    static final int MOST_ERRORS = 10;

    /** The validator keeps these for unevaluatedProperties and unevaluatedItems. */
    private static final int MOST_ANNOTATIONS = 100_000;

    private final Budget budget = Budget.current();
    private final Annotations annotations = new Annotations() {
        private int count;

        @Override
        public void put(Annotation annotation) {
            if (++count > MOST_ANNOTATIONS) {
                throw new Unfit(
                        "", "has too many parts for unevaluatedProperties or unevaluatedItems to keep track of");
            }
            super.put(annotation);
        }
    };

    /** The validator gives each alternative a list of its own, and may still add to the one around it. */
    private final List<List<Error>> errorLists = new ArrayList<>();

    private BoundedValidation(ExecutionConfig config) {
        super(config);
        errorLists.add(getErrors());
    }

    /** The first few errors. None means that the value is valid. */
    static List<BadInput.Violation> errorsOf(Schema schema, JsonNode value) {
        ExecutionConfig config = schema.createExecutionContext().getExecutionConfig();
        List<Error> errors = schema.validate(new BoundedValidation(config), value, OutputFormat.DEFAULT);
        return errors.isEmpty()
                ? List.of()
                : errors.stream()
                        .limit(MOST_ERRORS)
                        .map(error ->
                                Unfit.violation(error.getInstanceLocation().toString(), error.getMessage()))
                        .toList();
    }

    /** Called for each keyword. */
    @Override
    public void evaluationPathAddLast(String keyword) {
        budget.requireTimeLeft();
        dropSurplusErrors();
        super.evaluationPathAddLast(keyword);
    }

    @Override
    public void addError(Error error) {
        super.addError(error);
        dropSurplusErrors();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void setErrors(List<Error> errors) {
        int depth = errorLists.size() - 1;
        while (depth >= 0 && errorLists.get(depth) != errors) {
            depth--;
        }
        if (depth < 0) {
            errorLists.add(errors);
        } else {
            errorLists.subList(depth + 1, errorLists.size()).clear();
        }
        super.setErrors(errors);
    }

    @Override
    public Annotations getAnnotations() {
        return annotations;
    }

    // A subschema fails on its first error, so the rest change no verdict.
    private void dropSurplusErrors() {
        for (int depth = Math.max(0, errorLists.size() - 2); depth < errorLists.size(); depth++) {
            List<Error> errors = errorLists.get(depth);
            if (errors.size() > MOST_ERRORS) {
                errors.subList(MOST_ERRORS, errors.size()).clear();
            }
        }
    }
}

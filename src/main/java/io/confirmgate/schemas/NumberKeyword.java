package io.confirmgate.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.keyword.BaseKeywordValidator;
import com.networknt.schema.keyword.Keyword;
import com.networknt.schema.keyword.KeywordValidator;
import com.networknt.schema.path.NodePath;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.function.BiPredicate;

/**
 * A keyword about numbers, worked out exactly. The validator's own go through a long or a double, and would take 1e64 for
 * an integer from 0 to 100.
 */
record NumberKeyword(String name, BiPredicate<BigDecimal, BigDecimal> holds) implements Keyword {
    static final List<Keyword> ALL = List.of(
            new NumberKeyword("minimum", (value, bound) -> value.compareTo(bound) >= 0),
            new NumberKeyword("maximum", (value, bound) -> value.compareTo(bound) <= 0),
            new NumberKeyword("exclusiveMinimum", (value, bound) -> value.compareTo(bound) > 0),
            new NumberKeyword("exclusiveMaximum", (value, bound) -> value.compareTo(bound) < 0),
            new NumberKeyword("multipleOf", NumberKeyword::isMultiple));

    @Override
    public String getValue() {
        return name;
    }

    @Override
    public KeywordValidator newValidator(
            SchemaLocation location, JsonNode given, Schema parent, SchemaContext context) {
        BigDecimal operand = given.decimalValue();
        return new BaseKeywordValidator(this, given, location, parent, context) {
            @Override
            public void validate(ExecutionContext execution, JsonNode value, JsonNode root, NodePath place) {
                if (value.isNumber() && !holds.test(value.decimalValue(), operand)) {
                    execution.addError(error().instanceNode(value)
                            .instanceLocation(place)
                            .evaluationPath(execution.getEvaluationPath())
                            .locale(Locale.ROOT)
                            .arguments(operand.toPlainString())
                            .build());
                }
            }
        };
    }

    // As whole numbers, which is far quicker than BigDecimal's own remainder.
    private static boolean isMultiple(BigDecimal value, BigDecimal divisor) {
        int scale = Math.max(value.scale(), divisor.scale());
        return value.setScale(scale)
                        .unscaledValue()
                        .remainder(divisor.setScale(scale).unscaledValue())
                        .signum()
                == 0;
    }
}

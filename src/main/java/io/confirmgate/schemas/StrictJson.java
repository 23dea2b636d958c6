package io.confirmgate.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ValueNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Iterator;

/** Reads JSON that every consumer would read in the same way: UTF-8, one value, no key twice and no digit lost. */
final class StrictJson {
    private static final int MAX_DEPTH = 200;

    /** Bounds the memory of a tree, which can be thirty times that of its text. */
    private static final int MAX_TOKENS = 500_000;

    /** Arithmetic on 1e999999999 would not end. */
    private static final int MAX_EXPONENT = 1000;

    private static final int LONG_DIGITS = 19;

    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxTokenCount(MAX_TOKENS)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .nodeFactory(new Nodes())
            .build();

    private StrictJson() {}

    static JsonMapper mapper() {
        return JSON;
    }

    /** Throws {@link Unfit}. */
    static JsonNode read(byte[] bytes) {
        try (JsonParser parser = JSON.createParser(textOf(bytes))) {
            try {
                JsonNode value = JSON.readTree(parser);
                if (value == null || parser.nextToken() != null) {
                    throw new Unfit("", "is not JSON: it must be exactly one value");
                }
                return value;
            } catch (JsonProcessingException | NumberFormatException e) {
                throw new Unfit(
                        parser.getParsingContext().pathAsPointer().toString(), problem(e, parser.currentLocation()));
            }
        } catch (IOException e) {
            throw new Unfit("", "is not JSON: it is not valid UTF-8");
        }
    }

    private static String textOf(byte[] bytes) throws CharacterCodingException {
        String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static String problem(Exception failure, JsonLocation at) {
        String problem = "is not JSON: it is malformed";
        if (failure instanceof StreamConstraintsException || failure instanceof NumberFormatException) {
            problem = "is past the limits of " + MAX_DEPTH + " levels, " + MAX_TOKENS + " tokens, and " + MAX_EXPONENT
                    + " for a number's digits and exponent,";
        } else if (String.valueOf(failure.getMessage()).startsWith("Duplicate")) {
            problem = "repeats a key";
        }
        return problem + " at line " + at.getLineNr() + ", column " + at.getColumnNr();
    }

    @SuppressWarnings("serial")
    private static final class Nodes extends JsonNodeFactory {
        @Override
        public ValueNode numberNode(BigDecimal number) {
            Budget.current().requireTimeLeft();
            if (Math.abs((long) number.scale()) > MAX_EXPONENT) {
                throw new NumberFormatException();
            }
            // Each number has one form, so that 1 and 1.0 are equal for enum, const and uniqueItems.
            BigDecimal plain = number.stripTrailingZeros();
            if (plain.scale() > 0
                    || plain.precision() - plain.scale() > LONG_DIGITS
                    || plain.toBigInteger().bitLength() >= Long.SIZE) {
                return DecimalNode.valueOf(plain);
            }
            long whole = plain.longValueExact();
            return whole == (int) whole ? numberNode((int) whole) : numberNode(whole);
        }

        @Override
        public ValueNode numberNode(BigInteger number) {
            return numberNode(new BigDecimal(number));
        }

        /** uniqueItems takes quadratic time on items that were chosen to have one hash code. */
        @Override
        public ArrayNode arrayNode() {
            return new ArrayNode(this) {
                @Override
                public Iterator<JsonNode> elements() {
                    Budget budget = Budget.current();
                    Iterator<JsonNode> items = super.elements();
                    return new Iterator<>() {
                        @Override
                        public boolean hasNext() {
                            return items.hasNext();
                        }

                        @Override
                        public JsonNode next() {
                            budget.step();
                            return items.next();
                        }
                    };
                }
            };
        }
    }
}

package io.confirmgate.schemas;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.confirmgate.message.MessageBuilder;
import io.confirmgate.testing.Bytes;
import io.confirmgate.testing.TestSettings;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemasTest {
    private static final String DRAFT_7 = "\"$schema\": \"http://json-schema.org/draft-07/schema#\"";
    private static final Checker ANYTHING = new Checker("true");
    private static final Checker ORDER = new Checker("""
            {"type": "object", "required": ["id"], "properties": {"id": {"type": "string", "pattern": "^[a-z]+$"},
             "price": {"multipleOf": 0.01, "maximum": 100}}}""");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"id": "a", "price": 0.07}                     |
            \uFEFF {"id": "a", "price": 1e2}               |
            {}                                             | required property 'id'
            {"id": 1}                                      | /id integer found
            {"id": "a\\n"}                                 | /id does not match
            {"id": "a", "price": 0.071}                    | /price must be multiple
            {"id": "a", "price": 100.00000000000000000001} | /price must have a maximum
            {"id": "a", "price": 1e999999999}              | /price is past the limits
            {"id": 1, "id": "a"}                           | repeats a key
            {"id": "a", "o": {"k": 1, "\\u006b": 1}}       | repeats a key
            {"id":                                         | not JSON
            {"id": "a"} {"id": 1}                          | exactly one value
            {"id": "a"} // remark                          | not JSON
            ''                                             | exactly one value
            """)
    void aBodyIsHeldToItsSchemaAndToJson(String body, String error) {
        assertErrors(ORDER.errors(body), error);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"type": "integer", "minimum": 0, "maximum": 100} | 1e64                      | maximum
            {"type": "integer", "minimum": 0, "maximum": 100} | -1e19                     | minimum
            {"type": "integer", "minimum": 0, "maximum": 100} | 1.00e2                    |
            {"type": "integer", "exclusiveMaximum": 100}      | 1e2                       | exclusive maximum
            {"type": "integer", "exclusiveMinimum": 0}        | 18446744073709551616      |
            {"type": "integer"}                               | 1.00000000000000000001    | integer expected
            {"multipleOf": 1000}                              | 1700000000000000001       | multiple of 1000
            {"multipleOf": 3}                                 | 9007199254740993          |
            {"multipleOf": 7}                                 | 1e1000                    | multiple of 7
            {"uniqueItems": true}                             | [1, 1.0]                  | unique
            {"uniqueItems": true}                             | [[1e20], [100000000000000000000]] | unique
            {"const": {"a": 1}}                               | {"a": 1.0}                |
            {"enum": [9007199254740993]}                      | 9007199254740992.0        | enumeration
            """)
    void numbersAreComparedExactlyInEveryDraft(String schema, String body, String error) {
        assertErrors(new Checker(schema).errors(body), error);
        assertErrors(new Checker("{" + DRAFT_7 + "," + schema.substring(1)).errors(body), error);
    }

    @Test
    void onlyUncompressedUtf8CanBeChecked() {
        assertErrors(ANYTHING.errors(new MessageBuilder(), "\"é\"".getBytes(ISO_8859_1)), "UTF-8");
        assertErrors(ANYTHING.errors(new MessageBuilder(), "{}".getBytes(StandardCharsets.UTF_16LE)), "not JSON");
        assertErrors(ANYTHING.errors(new MessageBuilder(), Bytes.gzip("{}")), "not JSON");
        assertErrors(ANYTHING.errors(new MessageBuilder().contentEncoding("gzip"), "{}".getBytes(UTF_8)), "compressed");
        assertErrors(ANYTHING.errors(new MessageBuilder().contentEncoding("UTF-8"), "{}".getBytes(UTF_8)), null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {EVENT, "data": {"id": "a"}}                        |
            {EVENT, "data": {"id": 1}}                          | /id integer found
            {EVENT}                                             | in data
            {EVENT, "data": {"id": "a"}, "data_base64": "e30="} | no data_base64
            {"data": {"id": "a"}}                               | required attributes
            """)
    void ofAStructuredEventItIsTheData(String body, String error) {
        String event =
                body.replace("EVENT", "\"specversion\": \"1.0\", \"id\": \"a\", \"source\": \"/\", \"type\": \"t\"");

        assertErrors(
                ORDER.errors(
                        new MessageBuilder().contentType("Application/CloudEvents+JSON; charset=utf-8"),
                        event.getBytes(UTF_8)),
                error);
    }

    @Test
    void errorsAreFewAndShortAndNestingIsLimited() {
        Checker strings = new Checker(
                "{\"items\": {\"anyOf\": [{\"type\": \"string\"}, {\"type\": \"null\"}]}, \"additionalProperties\": false}");

        assertThat(strings.errors("[" + "1,".repeat(100_000) + "1]")).hasSize(10);
        assertThat(strings.errors("{\"" + "k".repeat(40_000) + "\": 1}").get(0)).hasSizeLessThan(700);
        assertErrors(ANYTHING.errors("[".repeat(200) + "]".repeat(200)), null);
        assertErrors(ANYTHING.errors("[".repeat(201) + "]".repeat(201)), "200 levels");
        assertErrors(ANYTHING.errors("[" + "[],".repeat(300_000) + "1]"), "500000 tokens");
    }

    static Stream<Arguments> endlessChecks() {
        String sameHash = IntStream.range(0, 1 << 17)
                .mapToObj(n ->
                        Integer.toBinaryString(n | 1 << 17).replace("0", "Aa").replace("1", "BB"))
                .collect(Collectors.joining("\",\"", "[\"", "\"]"));
        return Stream.of(
                arguments("{\"pattern\": \"^(.*a){25}$\"}", "\"" + "a".repeat(100) + "!\""),
                arguments("{\"patternProperties\": {\"^(.*a){25}$\": true}}", "{\"" + "a".repeat(100) + "!\": 1}"),
                arguments(
                        "{\"allOf\": [{\"items\": {\"$ref\": \"#\"}}, {\"items\": {\"$ref\": \"#\"}}]}",
                        "[".repeat(60) + "]".repeat(60)),
                arguments(
                        "{\"not\": {\"additionalProperties\": {\"allOf\": [{\"$ref\": \"#\"}, {\"$ref\": \"#\"}]}}}",
                        "{\"a\":".repeat(60) + "1" + "}".repeat(60)),
                arguments("{\"uniqueItems\": true}", sameHash));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("endlessChecks")
    void aCheckThatWouldGoOnAndOnEndsWithItsBudget(String schema, String body) {
        assertThat(new Checker(schema)
                        .finishes(new MessageBuilder(), body.getBytes(UTF_8), Budget.lastTry(Duration.ofMillis(300))))
                .isFalse();
    }

    @Test
    void aCheckThatOutgrowsTheStackIsTriedAgainAndThenRefused() {
        Checker checker = new Checker("{\"pattern\": \"^(a|bc)*$\"}");
        String body = "\"" + "abc".repeat(300_000) + "\"";

        assertThat(checker.finishes(new MessageBuilder(), body.getBytes(UTF_8), Budget.firstTry(Duration.ofMinutes(1))))
                .isFalse();
        assertErrors(checker.errors(body), "too long for a pattern");
    }

    @Test
    void eachDraftHasItsOwnRules() {
        Checker draft7 = new Checker(
                "{" + DRAFT_7
                        + ", \"items\": [{\"format\": \"email\"}], \"additionalItems\": {\"$ref\": \"more.json\"}}",
                "more.json",
                "{\"items\": [false]}");

        assertErrors(draft7.errors("[\"a@example.com\", []]"), null);
        assertErrors(draft7.errors("[\"a\"]"), "/0 does not match the email");
        assertErrors(draft7.errors("[1, [1]]"), "/1/0");
        assertErrors(new Checker("{\"format\": \"email\"}").errors("\"a\""), null);
        assertErrors(
                new Checker("{\"prefixItems\": [true], \"unevaluatedItems\": false}").errors("[1, 2]"), "index '1'");
        assertErrors(
                new Checker(
                                "{\"$schema\": \"https://json-schema.org/draft/2019-09/schema\", \"dependentRequired\": {\"a\": [\"b\"]}}")
                        .errors("{\"a\": 1}"),
                "'b'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\"$id\": \"https://schemas.example/v1/order\",", "\"$id\": \"order.json\","})
    void referencesReachFilesBesideTheSchemaHoweverTheyWereSaved(String id) {
        Checker checker = new Checker(
                "\uFEFF{" + id + "\r\n\r\n\"items\": {\"$ref\": \"parts/line.json#/$defs/line\"}}\r\n",
                "parts/line.json",
                "\uFEFF{\"$defs\": {\"line\": {\"$ref\": \"../count.json\"}}}",
                "count.json",
                "{\"minimum\": 1}");

        assertErrors(checker.errors("[1]"), null);
        assertErrors(checker.errors("[1, 0]"), "/1 must have a minimum");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"type": "object",}                                    | root.json is not JSON: it is malformed at line 1, column
            {"type": "object", "type": "array"}                    | repeats a key
            {"properties": {"a": {"type": "text"}}}                | #/properties/a/type
            {"required": "id"}                                     | #/required
            {"properties": {"a": {"pattern": "("}}}                | #/properties/a/pattern
            {"$schema": "http://json-schema.org/draft-04/schema#"} | $schema must be one of
            {"items": {"$ref": "#/$defs/none"}}                    | /$defs/none
            {"items": {"$ref": "none.json"}}                       | none.json
            {"unevaluatedItems": {"$ref": "none.json"}} | none.json
            {"items": {"$ref": "lazy.json"}} | none.json
            {"items": {"$ref": "bad.json"}}                        | bad.json is not a valid schema: #/minimum
            {"items": {"$ref": "../other.json"}}                   | leaves
            {"items": {"$ref": "http://127.0.0.1:1/other.json"}}   | leaves
            {"items": {"$ref": "classpath:version.txt"}}           | leaves
            {"$ref": "#"}                                          | leads back to itself
            """)
    void aBadSchemaIsASettingsErrorThatNamesThePlace(String schema, String place) {
        assertThatThrownBy(() -> new Checker(
                        schema,
                        "bad.json",
                        "{\"minimum\": \"1\"}",
                        "lazy.json",
                        "{\"allOf\": [{\"unevaluatedProperties\": {\"$ref\": \"none.json\"}}]}"))
                .hasMessageContainingAll("confirmgate.schemas.s.file", place);
    }

    @Test
    void aSchemaNeedsAFileAndDestinationsOnAKnownBroker() {
        assertThatThrownBy(() -> TestSettings.of("schemas.a.broker=eu", "schemas.b.applies-to=orders"))
                .hasMessageContainingAll(
                        "schemas.a.file", "schemas.a.applies-to", "schemas.a.broker", "exchange:NAME:PATTERN");
    }

    private static void assertErrors(List<String> errors, String expected) {
        if (expected == null) {
            assertThat(errors).isEmpty();
        } else {
            assertThat(errors).anySatisfy(error -> assertThat(error).contains(expected));
        }
    }
}

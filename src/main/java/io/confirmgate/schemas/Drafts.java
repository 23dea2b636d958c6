package io.confirmgate.schemas;

import com.networknt.schema.ExecutionContext;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.format.Format;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The versions of JSON Schema that are taken. */
final class Drafts {
    /** Of the validator's formats, those that draft 7 has and whose check is quick at any length. */
    private static final Set<String> ANY_LENGTH = Set.of("uri", "uri-reference", "iri", "iri-reference");

    private static final Set<String> SHORT = Set.of(
            "date-time",
            "date",
            "time",
            "duration",
            "email",
            "idn-email",
            "hostname",
            "idn-hostname",
            "ipv4",
            "ipv6",
            "uuid",
            "uri-template",
            "json-pointer",
            "relative-json-pointer",
            "regex");

    private static final int LONGEST_SHORT = 1000;

    private Drafts() {}

    /** The first is for a schema that names none. Only draft 7 checks {@code format}; the later ones make it a remark. */
    static List<Dialect> all() {
        Dialect draft7 = Dialect.builder(Dialects.getDraft7())
                .formats(formats -> {
                    formats.keySet().removeIf(name -> !ANY_LENGTH.contains(name) && !SHORT.contains(name));
                    formats.replaceAll((name, format) -> SHORT.contains(name) ? new ShortText(format) : format);
                })
                .build();
        return Stream.of(Dialects.getDraft202012(), Dialects.getDraft201909(), draft7)
                .map(draft -> Dialect.builder(draft).keywords(NumberKeyword.ALL).build())
                .toList();
    }

    /** The validator's own checks cannot be stopped partway, so they get no long text. */
    private record ShortText(Format format) implements Format {
        @Override
        public String getName() {
            return format.getName();
        }

        @Override
        public String getMessageKey() {
            return format.getMessageKey();
        }

        @Override
        public boolean matches(ExecutionContext execution, SchemaContext schema, String value) {
            Budget.current().requireTimeLeft();
            return value.length() <= LONGEST_SHORT && format.matches(execution, schema, value);
        }
    }
}

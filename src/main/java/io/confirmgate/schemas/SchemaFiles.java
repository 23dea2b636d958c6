package io.confirmgate.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.networknt.schema.AbsoluteIri;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.DefaultDialectRegistry;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.path.NodePath;
import com.networknt.schema.path.PathType;
import com.networknt.schema.resource.InputStreamSource;
import com.networknt.schema.resource.SchemaLoader;
import io.confirmgate.message.BadInput;
import io.confirmgate.settings.FileSnapshot;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compiles a schema file with the files that it refers to. Nothing comes from outside its folder. */
final class SchemaFiles extends SchemaLoader {
    private static final Pattern META_SCHEMA = Pattern.compile("https?://json-schema\\.org/draft.*");

    private final List<Dialect> drafts = Drafts.all();
    private final SchemaRegistry metaSchemas =
            SchemaRegistry.withDefaultDialect(drafts.get(0), registry -> registry.schemaRegistryConfig(config(true)));
    private final Path root;
    private final Path folder;
    private final FileSnapshot snapshot;
    private final Set<String> seen = new HashSet<>();
    private final ArrayDeque<String> referenced = new ArrayDeque<>();
    private Dialect draft = drafts.get(0);

    /** What stands for the folder in references, once the root's $id has moved them away from it. */
    private String idBase = "file:";

    private SchemaFiles(Path root, FileSnapshot snapshot) {
        super(List.of(), List.of());
        this.root = root;
        this.folder = Objects.requireNonNull(root.getParent());
        this.snapshot = snapshot;
    }

    /** Throws an {@link IllegalArgumentException} that names the file and the place in it. */
    static Schema compile(String file, FileSnapshot snapshot) {
        try {
            return new SchemaFiles(Path.of(file).toAbsolutePath().normalize(), snapshot).compile();
        } catch (SchemaException e) {
            Throwable cause = e.getCause() instanceof IllegalArgumentException named ? named : e;
            throw new IllegalArgumentException(
                    cause instanceof SchemaException ? file + placeOf(e) + e.getMessage() : cause.getMessage(), e);
        } catch (StackOverflowError e) {
            throw new IllegalArgumentException(file + ": a $ref leads back to itself", e);
        }
    }

    private Schema compile() {
        JsonNode document = read(root);
        draft = draftOf(document, root);
        String id = document.path("$id").asText();
        if (id.contains("://")) {
            idBase = id.substring(0, id.lastIndexOf('/') + 1);
        }
        SchemaRegistry registry = SchemaRegistry.builder()
                .defaultDialectId(draft.getId())
                .dialectRegistry(new DefaultDialectRegistry(drafts))
                .schemaLoader(this)
                .schemaRegistryConfig(config(null))
                .nodeReader(reader -> reader.jsonMapper(StrictJson.mapper()))
                .build();
        Schema schema = registry.getSchema(SchemaLocation.of(root.toUri().toString()), document);
        prepare(schema);
        while (!referenced.isEmpty()) {
            prepare(registry.getSchema(SchemaLocation.of(referenced.remove())));
        }
        var unused = BoundedValidation.errorsOf(schema, JsonNodeFactory.instance.objectNode());
        return schema;
    }

    private static void prepare(Schema file) {
        file.initializeValidators();
        prepareUnevaluated(file, file.getSchemaNode(), new NodePath(PathType.JSON_POINTER));
    }

    // The validator would follow the references under these two keywords only when a body leads it there.
    private static void prepareUnevaluated(Schema file, JsonNode node, NodePath path) {
        for (int index = 0; node.isArray() && index < node.size(); index++) {
            prepareUnevaluated(file, node.get(index), path.append(index));
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            if (field.getKey().matches("unevaluated(Properties|Items)")
                    && field.getValue().isObject()) {
                file.getSubSchema(path.append(field.getKey())).initializeValidators();
            }
            prepareUnevaluated(file, field.getValue(), path.append(field.getKey()));
        }
    }

    @Override
    public InputStreamSource getSchemaResource(AbsoluteIri location) {
        String iri = location.toString();
        if (META_SCHEMA.matcher(iri).matches()) {
            return super.getSchemaResource(location);
        }
        URI uri = iri.startsWith("file:") || !iri.startsWith(idBase)
                ? URI.create(iri)
                : folder.toUri().resolve(iri.substring(idBase.length()));
        Path file = "file".equals(uri.getScheme()) ? Path.of(uri.getPath()).normalize() : null;
        if (file == null || !file.startsWith(folder)) {
            throw new IllegalArgumentException(
                    root + ": the $ref to " + iri + " leaves " + folder + ". Put a copy of that schema there");
        }
        byte[] json = read(file).toString().getBytes(UTF_8);
        if (seen.add(iri)) {
            referenced.add(iri);
        }
        return () -> new ByteArrayInputStream(json);
    }

    private JsonNode read(Path file) {
        snapshot.add(file);
        try {
            JsonNode document = StrictJson.read(Files.readAllBytes(file));
            Schema meta = metaSchemas.getSchema(
                    SchemaLocation.of(draftOf(document, file).getId()));
            List<BadInput.Violation> errors = BoundedValidation.errorsOf(meta, document);
            if (!errors.isEmpty()) {
                throw new IllegalArgumentException(errors.stream()
                        .map(error -> "#" + error.pointer() + " " + error.detail())
                        .distinct()
                        .collect(Collectors.joining("; ", file + " is not a valid schema: ", "")));
            }
            return document;
        } catch (Unfit e) {
            throw new IllegalArgumentException(file + " " + e.violation().detail(), e);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + file + " (" + e + ")", e);
        }
    }

    private Dialect draftOf(JsonNode document, Path file) {
        String named = document.path("$schema").asText(draft.getId());
        return drafts.stream()
                .filter(known -> bare(known.getId()).equals(bare(named)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(file + ": $schema must be one of "
                        + drafts.stream().map(Dialect::getId).toList()));
    }

    private static String bare(String iri) {
        return iri.replaceAll("^https?://|#$", "");
    }

    private static String placeOf(SchemaException failure) {
        return failure.getError() == null || failure.getError().getSchemaLocation() == null
                ? ": "
                : ", at " + failure.getError().getSchemaLocation() + ": ";
    }

    // A meta-schema's formats are checked, so that a bad pattern is reported with its place.
    private static SchemaRegistryConfig config(@Nullable Boolean checkFormats) {
        return SchemaRegistryConfig.builder()
                .locale(Locale.ROOT)
                .formatAssertionsEnabled(checkFormats)
                .regularExpressionFactory(BoundedPattern::new)
                .build();
    }
}

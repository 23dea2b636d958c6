package io.confirmgate.schemas;

import io.smallrye.config.ConfigMapping;
import java.util.Map;
import java.util.Optional;

/** The schemas, and the destinations that each applies to. {@link Schemas} checks it. */
@ConfigMapping(prefix = "confirmgate")
public interface SchemaSettings {
    Map<String, Named> schemas();

    interface Named {
        Optional<String> file();

        Optional<String> appliesTo();

        Optional<String> broker();
    }
}

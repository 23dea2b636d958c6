package io.confirmgate.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Refusal;
import io.confirmgate.testing.TestSettings;
import io.confirmgate.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One schema for the queue "q", with no server around it. */
public final class Checker {
    private final Schemas schemas;

    /** Takes the schema's text, and then the names and texts of further files in its folder. */
    public Checker(String schema, String... namesAndTexts) {
        Path folder = Tools.scratch("my schemas");
        Path file = write(folder.resolve("root.json"), schema);
        for (int i = 0; i < namesAndTexts.length; i += 2) {
            write(folder.resolve(namesAndTexts[i]), namesAndTexts[i + 1]);
        }
        schemas = TestSettings.of("schemas.s.file=" + file, "schemas.s.applies-to=queue:q")
                .schemas();
    }

    /** Each error as its pointer and its detail. */
    List<String> errors(String body) {
        return errors(new MessageBuilder(), body.getBytes(UTF_8));
    }

    public List<String> errors(MessageBuilder message, byte[] body) {
        try {
            assertThat(finishes(message, body, Budget.lastTry(Duration.ofMinutes(1))))
                    .isTrue();
            return List.of();
        } catch (Refusal refusal) {
            return refusal.outcome().badInput().errors().stream()
                    .map(error -> error.pointer() + " " + error.detail())
                    .toList();
        }
    }

    boolean finishes(MessageBuilder message, byte[] body, Budget budget) {
        return schemas.check("default", List.of(message.queue("q").build(body)), false, budget);
    }

    private static Path write(Path file, String text) {
        return Tools.unchecked(() -> {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text);
        });
    }
}

package io.confirmgate.http.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Keeps the fuzz target and its seeds working between runs of scripts/fuzz. */
class FuzzSeedsTest {
    @ParameterizedTest
    @CsvSource({
        "JSON_BATCH, 3",
        "NDJSON_BATCH, 3",
        "STRUCTURED_EVENT, 1",
        "EVENT_BATCH, 2",
        "COMPAT, 1",
        "PLAIN_ARRAY, 2",
        "PLAIN_LINES, 4"
    })
    void aSeedDecodesAndEveryTruncationOfItLosesMessages(DecodersFuzzer.Format format, int messages)
            throws IOException {
        byte[] seed = Files.readAllBytes(Path.of("src/test/resources/fuzz", format.name(), "seed"));

        assertThat(DecodersFuzzer.decode(format, seed)).hasSize(messages);
        for (int length = 0; length < seed.length - "\n".length(); length++) {
            assertThat(DecodersFuzzer.decode(format, Arrays.copyOf(seed, length)))
                    .hasSizeLessThan(messages);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aGuardsSeedPasses(GuardsFuzzer.Guard guard) throws IOException {
        assertThat(GuardsFuzzer.passes(
                        guard, Files.readAllBytes(Path.of("src/test/resources/fuzz-guards", guard.name(), "seed"))))
                .isTrue();
    }
}

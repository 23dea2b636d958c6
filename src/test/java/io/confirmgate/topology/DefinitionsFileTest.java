package io.confirmgate.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Exchange;
import io.confirmgate.topology.Definitions.Queue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionsFileTest {
    private static final String EXPORT = """
            {"users": [{"name": "guest"}],
             "exchanges": [{"vhost": "/", "name": "orders", "type": "topic"}, {"vhost": "other", "name": "x", "type": "direct"}],
             "queues": [{"name": "mail", "type": "quorum", "arguments": {"x-max-length": 1000}}],
             "bindings": [{"source": "orders", "destination": "mail", "destination_type": "queue", "routing_key": "#", "arguments": []},
                          {"source": "", "destination": "mail", "destination_type": "queue", "routing_key": "mail"}]}
            """;

    @TempDir
    Path folder;

    @Test
    void onlyOurVhostIsReadAndIntegersAreLongs() throws IOException {
        assertThat(read(EXPORT))
                .isEqualTo(new Definitions(
                        List.of(new Exchange("orders", "topic", true, false, false, Map.of())),
                        List.of(new Queue(
                                "mail", true, false, Map.of("x-max-length", 1000L, "x-queue-type", "quorum"))),
                        List.of(new Binding("orders", "mail", true, "#", Map.of())),
                        Map.of()));
    }

    @Test
    void aFileSavedOnWindowsReadsTheSame() throws IOException {
        assertThat(read("\uFEFF\r\n" + EXPORT.replace("\n", "\r\n\r\n"))).isEqualTo(read(EXPORT));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"queues": [{"name": "a"},]} | line 1, column 27
            {"queues": [], "queues": []} | repeats a key
            {"queues": {}} | queues must be a list
            {"queues": [{"name": "a"}, {"nam": "b"}]} | queues[1].name
            {"queues": [{"name": "a", "durable": "yes"}]} | queues[0].durable
            {"exchanges": [{"name": "a"}]} | exchanges[0].type
            {"bindings": [{"source": "a", "destination": "b", "destination_type": "q"}]} | bindings[0].destination_type
            {"bindings": [{"source": "a", "destination": "b", "destination_type": "queue", "routingKey": "k"}]} | bindings[0].routing_key
            {"queue": []} | not a definitions file
            ' ' | not a definitions file
            """)
    void aMalformedFileIsRefusedWithThePlace(String content, String place) {
        assertThatIllegalArgumentException().isThrownBy(() -> read(content)).withMessageContaining(place);
    }

    private Definitions read(String content) throws IOException {
        return DefinitionsFile.read(Files.writeString(folder.resolve("definitions.json"), content), "/")
                .listed();
    }
}

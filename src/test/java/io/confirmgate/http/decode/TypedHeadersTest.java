package io.confirmgate.http.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.confirmgate.message.Message;
import io.confirmgate.message.MessageBuilder;
import io.confirmgate.message.Refusal;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypedHeadersTest {
    @Test
    void aDoubleArrivesAsTheDoubleThatWasPrinted() {
        Random random = new Random(1);
        random.longs(2000)
                .mapToDouble(Double::longBitsToDouble)
                .filter(Double::isFinite)
                .forEach(any ->
                        assertThat(valueOf(NumberOutput.toString(any, true))).isEqualTo(any));
        assertThat(valueOf("0.10000000000000001")).isEqualTo(0.1);
        assertThat(valueOf("1.10")).isEqualTo(1.1);
        assertThat(valueOf("-0.0").toString()).isEqualTo("-0.0");
        assertThat(valueOf("1e-300")).isEqualTo(1e-300);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "9007199254740993.0",
                "0.12345678901234567890123",
                "1e400",
                "1e-400",
                "1e99999999999",
                "18446744073709551616"
            })
    void aNumberThatWouldArriveAsAnotherIsRefused(String number) {
        assertThatThrownBy(() -> valueOf(number)).isInstanceOf(Refusal.class).hasMessageContaining("'n'");
    }

    @Test
    void headersAreHeldAndCountedAsTheBytesThatAmqpCarries() {
        assertThat(messageWith("[" + "1,".repeat(999) + "1]").size()).isEqualTo(2 + 5 + 1000 * 9);
    }

    @Test
    void anyTableComesBackFromItsBytesUnchanged() {
        for (int seed = 0; seed < 300; seed++) {
            Object value = anyValue(new Random(seed), 0);
            Message message = new MessageBuilder()
                    .queue("q")
                    .header("é".repeat(127), value)
                    .build(new byte[0]);
            assertThat(message.headers().values())
                    .as("seed %d", seed)
                    .isEqualTo(Collections.singletonMap("é".repeat(127), value));
        }
    }

    private static Object anyValue(Random random, int depth) {
        return switch (random.nextInt(depth < 4 ? 9 : 5)) {
            case 0 -> null;
            case 1 -> random.nextBoolean();
            case 2 -> random.nextLong();
            case 3 -> random.nextGaussian();
            case 4 -> "a\0é😀".repeat(random.nextInt(3));
            case 5, 6 ->
                Stream.generate(() -> anyValue(random, depth + 1))
                        .limit(random.nextInt(4))
                        .toList();
            default -> {
                Map<String, Object> table = new HashMap<>();
                random.ints(random.nextInt(4), 0, 80)
                        .forEach(length -> table.put("€".repeat(length), anyValue(random, depth + 1)));
                yield table;
            }
        };
    }

    private static Object valueOf(String json) {
        return messageWith(json).headers().values().get("n");
    }

    private static Message messageWith(String json) {
        return JsonCursor.read(
                new Body(("{\"n\": " + json + "}").getBytes(UTF_8), new SizeLimit(1 << 20, "")), cursor -> {
                    MessageBuilder builder = new MessageBuilder().queue("q");
                    TypedHeaders.readInto(builder, cursor);
                    return builder.build(new byte[0]);
                });
    }
}

package io.confirmgate.http.decode;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompatDecoderTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'headers': {'BCC': ['other']} | BCC
            'user_id': 'guest'            | user_id
            'expiration': 'soon'          | expiration
            'expiration': '0'             | expiration
            'priority': 256               | priority
            'delivery_mode': 'yes'        | delivery_mode
            'message_id': 7               | message_id
            """)
    void aRefusedPropertyIsA400ThatNamesIt(String property, String name) {
        String call =
                "{'properties': {" + property + "}, 'routing_key': 'k', 'payload': 'x', 'payload_encoding': 'string'}";

        Request.compat().assertInvalid(call.replace('\'', '"'), name);
    }

    @Test
    void anObjectWithEndlessFieldsIsRefusedBeforeItsNamesFillTheHeap() {
        String call =
                IntStream.range(0, 70_000).mapToObj(i -> "\"" + i + "\":0").collect(Collectors.joining(",", "{", "}"));

        Request.compat().assertInvalid(call, "65536 fields");
    }
}

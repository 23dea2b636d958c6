package io.confirmgate.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.faults.Audit.Silence;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuditTest {
    /** Several answers mean a caller that retries. 208 stands for a 202 that says "duplicate", 0 for no answer. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            202,         1, 10,   IS_A_BREACH,
            504,         0, 10,   IS_A_BREACH,
            504,         1, 10,   IS_A_BREACH,
            504 202,     2, 10,   IS_A_BREACH,
            0,           1, 10,   MEANS_UNKNOWN,
            202,         0, 10,   IS_A_BREACH,    CONFIRMED_IS_STORED
            504 208,     0, 10,   IS_A_BREACH,    CONFIRMED_IS_STORED
            503,         1, 10,   IS_A_BREACH,    REFUSED_IS_NOT_STORED
            422,         1, 10,   IS_A_BREACH,    REFUSED_IS_NOT_STORED
            0,           1, 10,   MEANS_NOT_SENT, REFUSED_IS_NOT_STORED
            202,         2, 10,   IS_A_BREACH,    NOTHING_DOUBLED_OR_MISSING
            503 202,     2, 10,   IS_A_BREACH,    NOTHING_DOUBLED_OR_MISSING
            504 208,     2, 10,   IS_A_BREACH,    NOTHING_DOUBLED_OR_MISSING
            503 503,     0, 10,   IS_A_BREACH,    NOTHING_DOUBLED_OR_MISSING
            504,         0, 3001, IS_A_BREACH,    ANSWERED_BY_THE_DEADLINE
            500,         0, 10,   IS_A_BREACH,    ANSWERED_BY_THE_DEADLINE
            0,           0, 10,   IS_A_BREACH,    ANSWERED_BY_THE_DEADLINE
            """)
    void aHistoryBreaksExactlyThePromiseItShould(
            String replies, int copies, long millis, Silence silence, Audit.Promise broken) {
        var letter = new Letter("id", replies.contains(" "));
        letter.copies = copies;
        for (String reply : replies.split(" ", -1)) {
            int status = Integer.parseInt(reply);
            letter.requests.add(new Letter.Request(status == 208 ? 202 : status, status == 208, millis));
        }

        assertThat(Audit.of(letter, silence))
                .map(Audit.Breach::promise)
                .isEqualTo(Stream.ofNullable(broken).toList());
    }
}

package io.confirmgate.faults;

import static io.confirmgate.testing.Requests.DUPLICATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.faults.Audit.Promise;
import io.confirmgate.faults.Audit.Silence;
import io.confirmgate.faults.Letter.Detail;
import io.confirmgate.faults.Letter.Request;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Several answers mean a caller that retries, at gateways 0 and 1 in turn, with requests that start at 0, 1,000, 2,000
 * ms and so on. An answer is a status, 0 for none, or one of "duplicate" (202), "unconfirmed" and "lost" (504).
 */
class AuditTest {
    private final Letters letters = new Letters();
    private final Timeline timeline = new Timeline();

    @ParameterizedTest
    @CsvSource(textBlock = """
            202,           1, 10,   IS_A_BREACH,
            504,           0, 10,   IS_A_BREACH,
            504,           1, 10,   IS_A_BREACH,
            lost 202,      2, 10,   IS_A_BREACH,
            0,             1, 10,   MEANS_UNKNOWN,
            202,           0, 10,   IS_A_BREACH,    CONFIRMED_IS_STORED
            504 duplicate, 0, 10,   IS_A_BREACH,    CONFIRMED_IS_STORED
            503,           1, 10,   IS_A_BREACH,    REFUSED_IS_NOT_STORED
            422,           1, 10,   IS_A_BREACH,    REFUSED_IS_NOT_STORED
            0,             1, 10,   MEANS_NOT_SENT, REFUSED_IS_NOT_STORED
            202,           2, 10,   IS_A_BREACH,    NOTHING_DOUBLED_OR_MISSING
            503 202,       2, 10,   IS_A_BREACH,    NOTHING_DOUBLED_OR_MISSING
            504 duplicate, 2, 10,   IS_A_BREACH,    NOTHING_DOUBLED_OR_MISSING
            503 503,       0, 10,   IS_A_BREACH,    NOTHING_DOUBLED_OR_MISSING
            504,           0, 3001, IS_A_BREACH,    ANSWERED_BY_THE_DEADLINE
            500,           0, 10,   IS_A_BREACH,    ANSWERED_BY_THE_DEADLINE
            0,             0, 10,   IS_A_BREACH,    ANSWERED_BY_THE_DEADLINE
            """)
    void aHistoryBreaksExactlyThePromiseItShould(
            String answers, int copies, long millis, Silence silence, Promise broken) {
        assertThat(audit(letter(answers, copies, millis), silence)).isEqualTo(only(broken));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            502 202,              2, ,
            lost lost 202,        3, ,
            unconfirmed 202,      2, late unknown,
            unconfirmed 202,      2, late nacked,
            0 202,                2, halted 0 5 6,
            unconfirmed 202,      2, halted 0 500 501,
            202 202,              2, redis 1 900 1005,
            unconfirmed 202,      2, redis 0 500 600,
            202 202,              2, ,                   EXTRA_COPY_HAS_A_CAUSE
            unconfirmed 202,      2, ,                   EXTRA_COPY_HAS_A_CAUSE
            lost unconfirmed 202, 3, ,                   EXTRA_COPY_HAS_A_CAUSE
            unconfirmed 202,      2, late unroutable,    EXTRA_COPY_HAS_A_CAUSE
            0 202,                2, ,                   EXTRA_COPY_HAS_A_CAUSE
            0 202,                2, halted 0 -9 -8,     EXTRA_COPY_HAS_A_CAUSE
            202 202,              2, halted 0 500 501,   EXTRA_COPY_HAS_A_CAUSE
            unconfirmed 202,      2, halted 1 500 501,   EXTRA_COPY_HAS_A_CAUSE
            unconfirmed 202,      2, halted 0 1500 1501, EXTRA_COPY_HAS_A_CAUSE
            unconfirmed 202,      2, redis 1 500 600,    EXTRA_COPY_HAS_A_CAUSE
            unconfirmed 202,      2, redis 0 1500 1600,  EXTRA_COPY_HAS_A_CAUSE
            """)
    void anExtraCopyNeedsEvidenceAboutItsOwnId(String answers, int copies, String evidence, Promise broken) {
        assertThat(audit(with(evidence, letter(answers, copies, 10)), Silence.MEANS_UNKNOWN))
                .isEqualTo(only(broken));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            lost 504 202,        ,
            503 lost 202,        ,
            504 503 202,         ,
            lost 202 503,        ,
            lost 503 202,        redis 0 5 20,
            unconfirmed 503 202, late unroutable,
            unconfirmed 503 202, halted 0 500 501,
            502 503 202,         ,                 DOUBT_IS_SHARED
            lost 503 202,        ,                 DOUBT_IS_SHARED
            lost 503 202,        halted 0 500 501, DOUBT_IS_SHARED
            unconfirmed 503 202, ,                 DOUBT_IS_SHARED
            unconfirmed 503 202, late unknown,     DOUBT_IS_SHARED
            """)
    void anIdInDoubtIsNeverCalledNotSent(String answers, String evidence, Promise broken) {
        assertThat(audit(with(evidence, letter(answers, 1, 10)), Silence.IS_A_BREACH))
                .isEqualTo(only(broken));
    }

    @ParameterizedTest
    @CsvSource({
        "paused 0 0 4000,",
        "paused 1 0 4000, ANSWERED_BY_THE_DEADLINE",
        "paused 0 0 1000, ANSWERED_BY_THE_DEADLINE"
    })
    void onlyItsOwnGatewaysPauseExtendsADeadline(String evidence, Promise broken) {
        assertThat(audit(with(evidence, letter("202", 1, 5000)), Silence.IS_A_BREACH))
                .isEqualTo(only(broken));
    }

    @ParameterizedTest
    @CsvSource({"a, a,", "a, b, ONE_DEDUP_ID_EACH", "'', '', ONE_DEDUP_ID_EACH"})
    void everyCopyHasTheSameDedupId(String first, String second, Promise broken) {
        Letter letter = letter("lost 202", 0, 10);
        letters.countCopy(letter, first);
        letters.countCopy(letter, second);

        assertThat(audit(letter, Silence.IS_A_BREACH)).isEqualTo(only(broken));
    }

    @Test
    void twoMessagesNeverShareADedupId() {
        letter("202", 1, 10);

        assertThat(audit(letter("202", 1, 10), Silence.IS_A_BREACH)).containsExactly(Promise.ONE_DEDUP_ID_EACH);
    }

    private Letter letter(String answers, int copies, long millis) {
        var letter = new Letter("orders", "id", Format.MESSAGE, answers.contains(" "));
        for (String answer : answers.split(" ", -1)) {
            Detail detail = switch (answer) {
                case "duplicate" -> Detail.DUPLICATE;
                case "unconfirmed" -> Detail.UNCONFIRMED;
                case "lost" -> Detail.CHANNEL_LOST;
                default -> Detail.NONE;
            };
            int status = switch (detail) {
                case NONE -> Integer.parseInt(answer);
                case DUPLICATE -> 202;
                case UNCONFIRMED, CHANNEL_LOST -> 504;
            };
            int turn = letter.requests.size();
            letter.requests.add(new Request(turn % 2, status, detail, turn * 1000L, turn * 1000L + millis));
        }
        for (int i = 0; i < copies; i++) {
            letters.countCopy(letter, "dedup-id");
        }
        return letter;
    }

    /** Evidence is "late" and an outcome, or else what happened, to which gateway, from when and until when. */
    private Letter with(String evidence, Letter letter) {
        if (evidence == null) {
            return letter;
        }
        String[] words = evidence.split(" ", -1);
        if (words[0].equals("late")) {
            letter.lateVerdicts.add(words[1]);
            return letter;
        }
        int gateway = Integer.parseInt(words[1]);
        long from = Long.parseLong(words[2]);
        long to = Long.parseLong(words[3]);
        switch (words[0]) {
            case "halted" -> timeline.halted(gateway, from, to);
            case "paused" -> timeline.paused(gateway, from, to);
            case "redis" -> {
                timeline.redisLost(gateway, from);
                timeline.redisFound(gateway, to);
            }
            default -> throw new IllegalArgumentException(evidence);
        }
        return letter;
    }

    private List<Promise> audit(Letter letter, Silence silence) {
        return Audit.of(letter, silence, timeline).stream()
                .map(Audit.Breach::promise)
                .toList();
    }

    private static List<Promise> only(Promise broken) {
        return Stream.ofNullable(broken).toList();
    }
}

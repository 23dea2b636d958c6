package io.confirmgate.http.decode;

import static io.confirmgate.testing.Bytes.gzip;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.testing.Bytes;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class GzipTest {
    private static final Request REQUEST =
            Request.plainEvents("", "Content-Type", "application/x-ndjson", "Content-Encoding", "GZIP");

    @Test
    void membersThatWereJoinedAreAllRead() {
        assertThat(REQUEST.decode(Bytes.join(gzip("1\n"), gzip(""), gzip("2\n3"))))
                .hasSize(3);
    }

    @Test
    void noCutAndNoDamagedByteLosesAnEventInSilence() {
        byte[] first = gzip("1\n");
        byte[] whole = Bytes.join(first, gzip("2\n"));
        for (int i = 0; i < whole.length; i++) {
            if (i != first.length) {
                REQUEST.assertRefused(Arrays.copyOf(whole, i), Outcome.Kind.INVALID, "not valid gzip");
            }
            byte[] damaged = whole.clone();
            damaged[i] ^= 0x10;
            try {
                assertThat(REQUEST.decode(damaged))
                        .as("a byte of a header that means nothing")
                        .hasSize(2);
            } catch (Refusal refusal) {
                assertThat(refusal).hasMessageContaining("not valid gzip");
            }
        }
    }

    @Test
    void theLimitIsOnWhatComesOut() {
        Request limited = REQUEST.within("batch.max-size=100");

        assertThat(limited.decode(gzip("1" + " ".repeat(99)))).hasSize(1);
        limited.assertRefused(gzip("1" + " ".repeat(100)), Outcome.Kind.TOO_LARGE, "Uncompressed", "batch.max-size");
    }

    @Test
    void aRunOfEmptyMembersIsRefused() {
        REQUEST.assertRefused(Bytes.repeat(gzip(""), 100_000), Outcome.Kind.INVALID, "empty members");
    }

    @Test
    void howeverSmallItIsNotInflatedOnTheEventLoop() {
        assertThat(REQUEST.isQuick(30)).isFalse();
    }

    @Test
    void anotherEncodingIsRefused() {
        Request.plainEvents("", "Content-Type", "application/json", "Content-Encoding", "br")
                .assertInvalid("[1]", "gzip", "'br'");
    }
}

package io.confirmgate.publishing;

import static io.confirmgate.testing.Requests.OVERLOADED;
import static io.confirmgate.testing.Requests.UNKNOWN;
import static io.confirmgate.testing.Requests.assertProblem;
import static io.confirmgate.testing.Requests.awaitNothingPending;
import static org.assertj.core.api.Assertions.assertThat;

import io.confirmgate.testing.Fault;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.HttpReply;
import io.confirmgate.testing.RawConnection;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Requests that have their ids in the body, repeated after a 504 and turned away before that body is read. */
class UnreadRepeatIT extends BehindProxy {
    @Override
    void configure(Gateway unstarted) {
        unstarted.set("confirmgate.queue.max-messages", 1);
    }

    @Test
    void aBatchStaysUnknown() throws IOException {
        String item = """
                {"exchange": "%s", "messageId": "m", "text": "body"}""".formatted(route.exchange());
        assertStaysUnknown("/v1/batches", "application/x-ndjson", item);
    }

    @Test
    void aStructuredEventStaysUnknown() throws IOException {
        assertStaysUnknown(route.path(), "application/cloudevents+json", """
                {"specversion": "1.0", "id": "m", "source": "/shop", "type": "placed"}""");
    }

    private void assertStaysUnknown(String target, String contentType, String body) throws IOException {
        try (Fault held = proxy.holdReplies()) {
            assertThat(gateway.post(target, body, "Content-Type", contentType).status())
                    .isEqualTo(504);

            assertProblem(firstByteOf(target, contentType, body.length()), UNKNOWN);
            assertProblem(firstByteOf(target, contentType, body.length() + 1), OVERLOADED);
        }

        awaitNothingPending(gateway);
        assertThat(broker.drainIds(route.queue())).containsExactly("m");
    }

    private HttpReply firstByteOf(String target, String contentType, int length) throws IOException {
        try (var caller = new RawConnection(gateway)) {
            caller.beginPost(target, length, "Content-Type: " + contentType);
            caller.send(new byte[] {'{'});
            return caller.reply();
        }
    }
}

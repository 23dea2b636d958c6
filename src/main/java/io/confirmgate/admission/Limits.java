package io.confirmgate.admission;

import io.confirmgate.message.Refusal;
import io.confirmgate.settings.Converters;
import io.confirmgate.settings.Problems;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The bounds on all that is being read or has no outcome yet, and on how long it may take. */
@ConfigMapping(prefix = "confirmgate")
public interface Limits {
    @WithName("queue.max-messages")
    @WithDefault("10000")
    int maxMessages();

    @WithName("queue.max-bytes")
    @WithDefault("64M")
    @WithConverter(Converters.Size.class)
    long maxBytes();

    /** From a request's arrival to its reply. */
    @WithName("publish.timeout")
    @WithDefault("5s")
    Duration timeout();

    @WithName("publish.give-up-after")
    Optional<Duration> givenGiveUpAfter();

    @WithName("shutdown.delay")
    @WithDefault("0s")
    @WithConverter(Converters.TimeOrZero.class)
    Duration shutdownDelay();

    /** How long a written message may wait for its confirm, and keep its room. */
    default Duration giveUpAfter() {
        return givenGiveUpAfter()
                .orElse(Collections.max(
                        List.of(Duration.ofSeconds(30), timeout().multipliedBy(3))));
    }

    default void check(Problems problems) {
        problems.requireAtLeast("confirmgate.publish.give-up-after", giveUpAfter(), timeout());
    }

    /** What not even an empty queue could take is too large, not a reason to retry. */
    default void requireCouldFit(int messages, long bytes) {
        if (messages > maxMessages() || bytes > maxBytes()) {
            throw Refusal.tooLargeInAll(
                    messages + " message(s) of " + bytes + " bytes could never fit the queue, which holds "
                            + maxMessages() + " (confirmgate.queue.max-messages) and " + maxBytes()
                            + " bytes (confirmgate.queue.max-bytes). Send less at once.");
        }
    }
}

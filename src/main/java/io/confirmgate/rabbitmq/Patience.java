package io.confirmgate.rabbitmq;

import java.time.Duration;

/**
 * The scheduler's time limits, in nanoseconds.
 *
 * @param stuckAfter the age at which an unconfirmed message marks its channel as stuck
 * @param giveUpAfter the age at which it is no longer waited for
 * @param betweenProbes how long a destination is left alone after the broker has refused it
 */
record Patience(long stuckAfter, long giveUpAfter, long betweenProbes) {
    /** A message that waits for the next probe must get its outcome well within {@code timeout}. */
    static Patience of(Duration timeout, Duration giveUpAfter) {
        return new Patience(
                Duration.ofSeconds(1).toNanos(),
                giveUpAfter.toNanos(),
                Math.min(Duration.ofMillis(500).toNanos(), timeout.toNanos() / 4));
    }
}

package io.confirmgate.rabbitmq;

import io.confirmgate.message.Attempt;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is to be done because of an event. The scheduler only says so, since it does no I/O. */
final class Effects {
    /** A message that is claimed and in its channel's ledger, and must now be written. */
    record Write(PooledChannel channel, long sequence, Attempt attempt) {}

    final List<Settlement> settlements = new ArrayList<>(0);

    /** Channels that were given up, with the reason. */
    final Map<PooledChannel, String> channelsToClose = new LinkedHashMap<>(0);

    int channelsToOpen;
    boolean wakeWriter;

    @Nullable
    Write write;

    /** Why the connection is of no more use, if that is so. */
    @Nullable
    String connectionFailure;
}

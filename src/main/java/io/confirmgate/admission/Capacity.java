package io.confirmgate.admission;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts what the gateway holds, in messages and in bytes: in all, for each exchange, and for unfinished requests. */
public final class Capacity {
    /**
     * An exchange may hold up to this many times what it leaves free, and so may all uploads together. Alone it gets
     * three quarters of the queue, and however many are stuck, some room is left for the next.
     */
    private static final int SHARE_OF_FREE = 3;

    /** The room that one party holds. */
    static final class Use {
        private long messages;
        private long bytes;

        private void add(long moreMessages, long moreBytes) {
            messages += moreMessages;
            bytes += moreBytes;
        }
    }

    private final Limits limits;

    @GuardedBy("this")
    private final Use total = new Use();

    @GuardedBy("this")
    private final Use uploads = new Use();

    @GuardedBy("this")
    private final Map<Destination.Group, Use> admitted = new HashMap<>();

    public Capacity(Limits limits) {
        this.limits = limits;
    }

    /** Raises an unfinished request's room to {@code bytes}. A body that has arrived whole is not held to the share. */
    synchronized boolean reserve(Use request, long bytes, boolean whole) {
        if (!couldReserve(request, bytes, whole)) {
            return false;
        }
        move(request, 1 - request.messages, Math.max(0, bytes - request.bytes));
        return true;
    }

    synchronized boolean couldReserve(Use request, long bytes, boolean whole) {
        long messages = 1 - request.messages;
        long more = Math.max(0, bytes - request.bytes);
        boolean alone = uploads.messages == request.messages;
        return fits(messages, more) && (whole || alone || !exceedsShare(uploads, messages, more));
    }

    synchronized void unreserve(Use request) {
        move(request, -request.messages, -request.bytes);
    }

    /**
     * Trades a request's room for room for all of its messages and its head or, if there is too little, for nothing.
     * The head's stays with the request.
     */
    synchronized boolean admit(Use request, List<Message> messages, long bytes, long headBytes) {
        unreserve(request);
        if (!fits(messages.size(), bytes + headBytes)) {
            return false;
        }
        for (Message message : messages) {
            // An exchange that holds nothing may take whatever is free, so that any batch that can fit does.
            Use use = admitted.get(message.destination().group());
            if (use != null && exceedsShare(use, messages.size(), bytes + headBytes)) {
                return false;
            }
        }
        move(request, 0, headBytes);
        total.add(messages.size(), bytes);
        for (Message message : messages) {
            admitted.computeIfAbsent(message.destination().group(), group -> new Use())
                    .add(1, message.size());
        }
        return true;
    }

    synchronized void release(Destination.Group group, int bytes) {
        total.add(-1, -bytes);
        admitted.computeIfPresent(group, (unused, use) -> {
            use.add(-1, -bytes);
            return use.messages == 0 ? null : use;
        });
    }

    public synchronized long pendingMessages() {
        return total.messages;
    }

    public synchronized long pendingBytes() {
        return total.bytes;
    }

    @GuardedBy("this")
    private void move(Use request, long messages, long bytes) {
        request.add(messages, bytes);
        uploads.add(messages, bytes);
        total.add(messages, bytes);
    }

    @GuardedBy("this")
    private boolean fits(long messages, long bytes) {
        return total.messages + messages <= limits.maxMessages() && total.bytes + bytes <= limits.maxBytes();
    }

    @GuardedBy("this")
    private boolean exceedsShare(Use use, long messages, long bytes) {
        return use.messages + messages > SHARE_OF_FREE * (limits.maxMessages() - total.messages - messages)
                || use.bytes + bytes > SHARE_OF_FREE * (limits.maxBytes() - total.bytes - bytes);
    }
}

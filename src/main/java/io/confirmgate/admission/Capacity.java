package io.confirmgate.admission;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import io.confirmgate.message.Sender;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts what the gateway holds, in messages and in bytes: in all, and for each broker and client. A client's room is
 * counted again for each exchange, and for its unfinished requests. Whoever holds nothing takes no memory here.
 */
public final class Capacity {
    private static class Use {
        long messages;
        long bytes;

        final void add(long moreMessages, long moreBytes) {
            messages += moreMessages;
            bytes += moreBytes;
        }

        final boolean isEmpty() {
            return messages == 0 && bytes == 0;
        }
    }

    /** The room of one unfinished request. */
    static final class Request extends Use {
        final Sender sender;

        Request(Sender sender) {
            this.sender = sender;
        }
    }

    private static final class BrokerUse extends Use {
        int clients;
    }

    private static final class ClientUse extends Use {
        final BrokerUse broker;
        final Use uploads = new Use();
        final Map<Destination.Group, Use> admitted = new HashMap<>(2);

        ClientUse(BrokerUse broker) {
            this.broker = broker;
        }
    }

    private final long maxMessages;
    private final long maxBytes;

    @GuardedBy("this")
    private final Use total = new Use();

    @GuardedBy("this")
    private final Map<String, BrokerUse> brokers = new HashMap<>();

    @GuardedBy("this")
    private final Map<Sender, ClientUse> clients = new HashMap<>();

    private volatile boolean severalBrokers;

    public Capacity(long maxMessages, long maxBytes) {
        this.maxMessages = maxMessages;
        this.maxBytes = maxBytes;
    }

    /** With several, each leaves room for the others, even while those hold nothing. */
    public void divideAmongBrokers(int count) {
        severalBrokers = count > 1;
    }

    /**
     * Raises an unfinished request's room to {@code bytes}, provided that {@code expected} would fit too. A body that has
     * arrived whole is not held to the uploads' share.
     */
    synchronized boolean reserve(Request request, long bytes, long expected, boolean whole) {
        ClientUse client = enter(request.sender);
        long messages = 1 - request.messages;
        long more = Math.max(0, Math.max(bytes, expected) - request.bytes);
        boolean alone = client.uploads.messages == request.messages;
        boolean fits = fits(freeFor(client, request), whole || alone ? null : client.uploads, messages, more);
        if (fits) {
            move(client, request, messages, Math.max(0, bytes - request.bytes));
        }
        leaveIfEmpty(request.sender, client);
        return fits;
    }

    synchronized void unreserve(Request request) {
        if (!request.isEmpty()) {
            ClientUse client = enter(request.sender);
            move(client, request, -request.messages, -request.bytes);
            leaveIfEmpty(request.sender, client);
        }
    }

    /**
     * Trades a request's room for room for all of its messages and its head or, if there is too little, keeps it.
     * The head's stays with the request.
     */
    synchronized boolean admit(Request request, List<Message> messages, long bytes, long headBytes) {
        ClientUse client = enter(request.sender);
        long heldMessages = request.messages;
        long heldBytes = request.bytes;
        move(client, request, -heldMessages, -heldBytes);
        Use free = freeFor(client, request);
        for (Message message : messages) {
            // An exchange that holds nothing may take whatever is free, so that any batch that can fit does.
            if (!fits(free, client.admitted.get(message.destination().group()), messages.size(), bytes + headBytes)) {
                move(client, request, heldMessages, heldBytes);
                leaveIfEmpty(request.sender, client);
                return false;
            }
        }
        move(client, request, 0, headBytes);
        add(client, messages.size(), bytes);
        for (Message message : messages) {
            client.admitted
                    .computeIfAbsent(message.destination().group(), group -> new Use())
                    .add(1, message.size());
        }
        return true;
    }

    synchronized void release(Sender sender, Destination.Group group, int bytes) {
        ClientUse client = enter(sender);
        add(client, -1, -bytes);
        client.admitted.computeIfPresent(group, (unused, use) -> {
            use.add(-1, -bytes);
            return use.isEmpty() ? null : use;
        });
        leaveIfEmpty(sender, client);
    }

    public synchronized long pendingMessages() {
        return total.messages;
    }

    public synchronized long pendingBytes() {
        return total.bytes;
    }

    @GuardedBy("this")
    private ClientUse enter(Sender sender) {
        ClientUse client = clients.get(sender);
        if (client == null) {
            client = new ClientUse(brokers.computeIfAbsent(sender.broker(), name -> new BrokerUse()));
            client.broker.clients++;
            clients.put(sender, client);
        }
        return client;
    }

    @GuardedBy("this")
    private void leaveIfEmpty(Sender sender, ClientUse client) {
        if (client.isEmpty()) {
            clients.remove(sender);
            if (--client.broker.clients == 0) {
                brokers.remove(sender.broker());
            }
        }
    }

    @GuardedBy("this")
    private void move(ClientUse client, Request request, long messages, long bytes) {
        request.add(messages, bytes);
        client.uploads.add(messages, bytes);
        add(client, messages, bytes);
    }

    @GuardedBy("this")
    private void add(ClientUse client, long messages, long bytes) {
        client.add(messages, bytes);
        client.broker.add(messages, bytes);
        total.add(messages, bytes);
    }

    @GuardedBy("this")
    private Use freeFor(ClientUse client, Request request) {
        int brokerCount = severalBrokers ? brokers.size() : 0;
        // A request is judged as if it had come whole, or its own first part would count against its last.
        Use free = new Use();
        free.add(
                Shares.freeFor(new Shares.Load(
                                maxMessages,
                                total.messages - request.messages,
                                client.broker.messages - request.messages,
                                client.messages - request.messages,
                                brokerCount,
                                client.broker.clients))
                        - request.messages,
                Shares.freeFor(new Shares.Load(
                                maxBytes,
                                total.bytes - request.bytes,
                                client.broker.bytes - request.bytes,
                                client.bytes - request.bytes,
                                brokerCount,
                                client.broker.clients))
                        - request.bytes);
        return free;
    }

    private static boolean fits(Use free, @Nullable Use share, long messages, long bytes) {
        return share == null
                ? messages <= free.messages && bytes <= free.bytes
                : messages <= Shares.roomFor(share.messages, free.messages)
                        && bytes <= Shares.roomFor(share.bytes, free.bytes);
    }
}

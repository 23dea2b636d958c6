package io.confirmgate.rabbitmq;

import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lends a connection's channels, and works out how many to open. A channel that has joined the regular share stays in
 * it, so no probe and no stuck exchange can take or destroy what healthy destinations use.
 */
final class ChannelPool {
    static final int MOST_OPENING = 16;

    /** Who waits for a channel, in the order in which they are served. */
    enum Need {
        REGULAR,
        TRIAL,
        /** A destination that has had a channel given up. It gets half of the trial share, and displaces nobody. */
        RETRIAL;

        static Need of(Share share) {
            return share == Share.REGULAR ? REGULAR : TRIAL;
        }

        Share share() {
            return this == REGULAR ? Share.REGULAR : Share.TRIAL;
        }
    }

    private static final List<Need> NEEDS = List.of(Need.values());

    private final Set<PooledChannel> open = new LinkedHashSet<>();
    private final ArrayDeque<PooledChannel> idleRegular = new ArrayDeque<>();

    /** Idle, and free to join either share. */
    private final ArrayDeque<PooledChannel> spare = new ArrayDeque<>();

    private final Map<Need, ChannelWaiters> waiting = new EnumMap<>(Need.class);
    private final Map<Share, Integer> lent = new EnumMap<>(Share.class);
    private int limit;
    private int opening;
    private int closing;

    ChannelPool(int limit) {
        this.limit = limit;
    }

    void raiseLimit(int higher) {
        limit = Math.max(limit, higher);
    }

    int sizeOf(Share share) {
        int trial = Math.max(1, limit / 4);
        return share == Share.TRIAL ? trial : limit - trial;
    }

    /** With a single channel there is only the trial share. */
    Need needOf(boolean suspect, boolean wasGivenUp) {
        if (!suspect && limit > 1) {
            return Need.REGULAR;
        }
        return wasGivenUp ? Need.RETRIAL : Need.TRIAL;
    }

    /** An idle channel, {@code preferred} if that is one. With none, the queue is put down for the next. */
    @Nullable
    PooledChannel lend(Need need, DestinationQueue queue, @Nullable PooledChannel preferred) {
        if (!canLend(need)) {
            waitingFor(need).add(queue);
            return null;
        }
        PooledChannel channel;
        if (need != Need.REGULAR || idleRegular.isEmpty()) {
            channel = spare.pop();
        } else {
            channel = preferred != null && idleRegular.remove(preferred) ? preferred : idleRegular.pop();
        }
        channel.share = need.share();
        lent.merge(channel.share, 1, Integer::sum);
        return channel;
    }

    void giveBack(PooledChannel channel) {
        lent.merge(channel.share, -1, Integer::sum);
        (channel.share == Share.REGULAR ? idleRegular : spare).push(channel);
    }

    boolean canServeAWaiter() {
        return servable() != null;
    }

    /** Takes out the next to wait for a kind of channel which is now to be had. */
    @Nullable
    DestinationQueue nextToServe() {
        Need need = servable();
        return need == null ? null : waitingFor(need).removeNext();
    }

    /** Whether another destination waits for a channel of this one's share, which cannot grow. */
    boolean isWantedElsewhere(PooledChannel channel) {
        return isShortOf(channel.share) && waitingFor(Need.of(channel.share)).hasOtherThan(channel.owner);
    }

    /** Whether more wait than the share could serve even if all its free channels were open. */
    boolean isShortOf(Share share) {
        return waitingFor(Need.of(share)).size() > unlent(Need.of(share));
    }

    void forgetIdleWaiters() {
        waiting.values().forEach(ChannelWaiters::forgetIdleQueues);
    }

    /**
     * How many channels to open now: one for each waiter who could have it, and a spare so that a new destination
     * waits for no round trip. Channels that are opening or closing count against the limit, as the broker counts them.
     */
    int startOpening() {
        int wanted = 1 - spare.size() - opening;
        for (Need need : NEEDS) {
            wanted += Math.max(
                    0,
                    Math.min(waitingFor(need).size(), unlent(need)) - (need == Need.REGULAR ? idleRegular.size() : 0));
        }
        int more = Math.max(
                0, Math.min(wanted, Math.min(MOST_OPENING - opening, limit - open.size() - opening - closing)));
        opening += more;
        return more;
    }

    void opened(PooledChannel channel) {
        opening--;
        open.add(channel);
        spare.add(channel);
    }

    /** For an idle channel. False if it had already been removed. */
    boolean remove(PooledChannel channel) {
        spare.remove(channel);
        idleRegular.remove(channel);
        return open.remove(channel);
    }

    void countClosing(int channels) {
        closing += channels;
    }

    boolean awaitsTheBroker() {
        return opening + closing > 0;
    }

    int openChannels() {
        return open.size();
    }

    List<PooledChannel> lentChannels() {
        return open.stream().filter(channel -> channel.owner != null).toList();
    }

    static <T> T removeFirst(Set<T> ordered) {
        T first = ordered.iterator().next();
        ordered.remove(first);
        return first;
    }

    private @Nullable Need servable() {
        for (Need need : NEEDS) {
            if (waitingFor(need).size() > 0 && canLend(need)) {
                return need;
            }
        }
        return null;
    }

    private boolean canLend(Need need) {
        return (need == Need.REGULAR && !idleRegular.isEmpty()) || (!spare.isEmpty() && unlent(need) > 0);
    }

    private int unlent(Need need) {
        int size = sizeOf(need.share());
        return (need == Need.RETRIAL ? (size + 1) / 2 : size) - lent.getOrDefault(need.share(), 0);
    }

    private ChannelWaiters waitingFor(Need need) {
        return waiting.computeIfAbsent(need, unused -> new ChannelWaiters());
    }
}

package io.confirmgate.http.connection;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.concurrent.Semaphore;

/**
 * Lets new connections be kept waiting for a moment. While Vert.x changes a server's certificate it has neither the old
 * nor the new, and closes every connection that arrives.
 */
public final class AcceptGate {
    private static final int ALL = Integer.MAX_VALUE;

    /** One is out for each connection that has been accepted and has no handlers yet. */
    private final Semaphore passes = new Semaphore(ALL, true);

    public void keepShutDuring(Runnable action) {
        passes.acquireUninterruptibly(ALL);
        try {
            action.run();
        } finally {
            passes.release(ALL);
        }
    }

    /** For a listening socket. It blocks the thread that accepts, which does nothing else. */
    ChannelHandler entrance() {
        return new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) {
                passes.acquireUninterruptibly();
                Channel connection = (Channel) accepted;
                try {
                    context.fireChannelRead(connection);
                    // Tasks run in order, so this one follows the connection's registration, which adds its handlers.
                    connection.eventLoop().execute(passes::release);
                } catch (RuntimeException notRegistered) {
                    passes.release();
                }
            }
        };
    }
}

package io.confirmgate.http.connection;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.util.AttributeKey;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.net.SocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One caller's connection: counts what it makes the server hold, and can stop reading it. It sees bytes after TLS. */
public final class CallerConnection extends ChannelDuplexHandler {
    private static final AttributeKey<CallerConnection> KEY = AttributeKey.valueOf(CallerConnection.class.getName());

    /** Enough to tell HTTP/1 from HTTP/2, and too little for a request line. */
    private static final int SNIFF_BYTES = 4;

    /** The server's own limit holds only once the caller has acknowledged it, which it need never do. */
    private static final int STREAMS_BEFORE_SETTINGS = 1000;

    private final Channel channel;
    private final Port port;

    private boolean protocolKnown;
    private int pauses;
    private long unsentBytes;
    private @Nullable CompositeByteBuf deferred;

    // Written on the event loop, and read by whichever thread finds the port over a limit.
    private volatile int awaitedOutcomes;
    private volatile long lastReadAt = System.nanoTime();
    private volatile boolean identified;

    @GuardedBy("this")
    private long heldBytes;

    @GuardedBy("this")
    private long heldAtClose;

    private volatile boolean closed;

    private CallerConnection(Channel channel, Port port) {
        this.channel = channel;
        this.port = port;
    }

    static void install(Channel channel, Port port) {
        CallerConnection connection = new CallerConnection(channel, port);
        channel.attr(KEY).set(connection);
        if (channel.pipeline().get("ssl") == null) {
            channel.pipeline().addFirst(connection);
        } else {
            channel.pipeline().addAfter("ssl", null, connection);
        }
        port.opened(connection);
    }

    static CallerConnection of(HttpServerRequest request) {
        return ((ConnectionBase) request.connection()).channel().attr(KEY).get();
    }

    public EventLoop loop() {
        return channel.eventLoop();
    }

    /** A request on it has proved who it is from. */
    public void markIdentified() {
        if (!identified) {
            identified = true;
        }
    }

    boolean isIdentified() {
        return identified;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Counts more bytes, or fewer if negative. This may close the connection. */
    void hold(long bytes) {
        synchronized (this) {
            if (closed) {
                return;
            }
            heldBytes += bytes;
        }
        port.hold(bytes);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the event loop writes.
    void awaitOutcomes(int more) {
        awaitedOutcomes += more;
    }

    /** Reading resumes once each call has had its {@link #resume}. */
    void pause() {
        pauses++;
        channel.config().setAutoRead(false);
    }

    void resume() {
        if (--pauses == 0) {
            channel.config().setAutoRead(true);
        }
    }

    synchronized long heldBytes() {
        return heldBytes;
    }

    /** Negative while the caller waits for an outcome. */
    long silentNanos(long now) {
        return awaitedOutcomes > 0 ? Long.MIN_VALUE : now - lastReadAt;
    }

    /** Returns what was counted. */
    synchronized long stopCounting() {
        long counted = heldBytes;
        heldAtClose += counted;
        heldBytes = 0;
        closed = true;
        return counted;
    }

    SocketAddress remoteAddress() {
        return channel.remoteAddress();
    }

    /** Closes the socket with no goodbye, which TLS and HTTP/2 would wait to deliver. */
    void cut() {
        loop().execute(() -> channel.unsafe().close(channel.voidPromise()));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        lastReadAt = System.nanoTime();
        if (deferred == null && port.isBehind()) {
            deferred = context.alloc().compositeBuffer();
            pause();
            passOnLater(context, deferred);
        }
        if (deferred == null) {
            passOn(context, (ByteBuf) message);
        } else {
            deferred.addComponent(true, (ByteBuf) message);
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        port.closed(this);
        synchronized (this) {
            port.freed(heldAtClose);
        }
    }

    private void passOnLater(ChannelHandlerContext context, ByteBuf bytes) {
        var unused = loop().schedule(
                        () -> {
                            if (!closed && port.isBehind()) {
                                passOnLater(context, bytes);
                                return;
                            }
                            deferred = null;
                            passOn(context, bytes);
                            context.fireChannelReadComplete();
                            resume();
                        },
                        1,
                        TimeUnit.MILLISECONDS);
    }

    private void passOn(ChannelHandlerContext context, ByteBuf bytes) {
        // The server sets up its HTTP/1 decoder at the first bytes, and ours must replace it before it reads a request.
        while (!protocolKnown && !closed && !limitProtocol(context.pipeline()) && bytes.isReadable()) {
            context.fireChannelRead(bytes.readRetainedSlice(Math.min(SNIFF_BYTES, bytes.readableBytes())));
        }
        if (closed || !bytes.isReadable()) {
            bytes.release();
        } else {
            context.fireChannelRead(bytes);
        }
    }

    // Decoders ask for more whenever a read gave them nothing to pass on.
    @Override
    public void read(ChannelHandlerContext context) {
        if (pauses == 0) {
            context.read();
        }
    }

    @Override
    public void flush(ChannelHandlerContext context) {
        context.flush();
        countUnsentBytes();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            countUnsentBytes();
        }
        context.fireChannelWritabilityChanged();
    }

    // HTTP/2 also answers pings and settings, which belong to no request.
    private void countUnsentBytes() {
        ChannelOutboundBuffer unsent = channel.unsafe().outboundBuffer();
        long before = unsentBytes;
        unsentBytes = unsent == null ? 0 : unsent.totalPendingWriteBytes();
        if (unsentBytes != before) {
            hold(unsentBytes - before);
        }
    }

    private boolean limitProtocol(ChannelPipeline pipeline) {
        if (pipeline.get("httpDecoder") != null) {
            Http1Decoder.install(pipeline, this, port.http1());
            protocolKnown = true;
        } else if (pipeline.get("handler") instanceof Http2ConnectionHandler http2) {
            http2.connection().remote().maxActiveStreams(STREAMS_BEFORE_SETTINGS);
            protocolKnown = true;
        }
        return protocolKnown;
    }
}

package io.confirmgate.http.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.impl.VertxHttpRequestDecoder;
import java.util.List;

/**
 * Decodes one HTTP/1 request at a time. What a caller pipelines behind it stays as bytes, and the socket is not read
 * again, until the reply has left for the caller.
 */
final class Http1Decoder extends VertxHttpRequestDecoder {
    private final CallerConnection connection;

    /** Requests that were read to their end, less replies that have left. A refusal may leave first. */
    private int unanswered;

    private boolean paused;
    private long headBytes;
    private int headLines;
    private long longestHead;
    private long counted;

    private Http1Decoder(CallerConnection connection, HttpServerOptions options) {
        super(options);
        this.connection = connection;
    }

    static void install(ChannelPipeline pipeline, CallerConnection connection, HttpServerOptions options) {
        Http1Decoder decoder = new Http1Decoder(connection, options);
        pipeline.replace("httpDecoder", "httpDecoder", decoder);
        pipeline.addAfter("httpEncoder", null, decoder.new ReplyWatch(pipeline.context(decoder)));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
        super.channelRead(context, bytes);
        // The parser keeps its line buffer at the largest size that it ever needed.
        long held = longestHead
                + headBytes
                + (long) headLines * OpenRequest.HEADER_BYTES
                + (actualReadableBytes() == 0
                        ? 0
                        : Math.max(actualReadableBytes(), internalBuffer().capacity()));
        if (held != counted) {
            connection.hold(held - counted);
            counted = held;
        }
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws Exception {
        if (unanswered > 0) {
            if (!paused) {
                paused = true;
                connection.pause();
            }
            return;
        }
        int start = in.readerIndex();
        super.decode(context, in, out);
        headBytes += in.readerIndex() - start;
        for (Object part : out) {
            if (part instanceof HttpRequest request) {
                // The server would switch to HTTP/2 before it has read the body, and some clients then stop sending it.
                request.headers().remove(HttpHeaderNames.UPGRADE);
            }
            if (part instanceof HttpContent content) {
                headBytes -= content.content().readableBytes();
            }
            if (part instanceof LastHttpContent) {
                unanswered++;
            }
        }
        if (!out.isEmpty()) {
            longestHead = Math.max(longestHead, headBytes);
            headBytes = 0;
            headLines = 0;
        }
    }

    @Override
    protected AsciiString splitHeaderName(byte[] line, int start, int length) {
        headLines++;
        return super.splitHeaderName(line, start, length);
    }

    private void decodeWhatWaits(ChannelHandlerContext context) {
        try {
            if (paused && context.channel().isActive()) {
                paused = false;
                channelRead(context, Unpooled.EMPTY_BUFFER);
                channelReadComplete(context);
                connection.resume();
            }
        } catch (Exception e) {
            context.fireExceptionCaught(e);
        }
    }

    private final class ReplyWatch extends ChannelOutboundHandlerAdapter {
        private final ChannelFutureListener left;

        ReplyWatch(ChannelHandlerContext decoder) {
            left = written -> {
                if (--unanswered == 0 && paused) {
                    // Later, since the server is still in the middle of ending this reply.
                    decoder.executor().execute(() -> decodeWhatWaits(decoder));
                }
            };
        }

        @Override
        public void write(ChannelHandlerContext context, Object part, ChannelPromise promise) {
            boolean interim =
                    part instanceof HttpResponse head && head.status().codeClass() == HttpStatusClass.INFORMATIONAL;
            var unused = context.write(
                    part,
                    part instanceof LastHttpContent && !interim
                            ? promise.unvoid().addListener(left)
                            : promise);
        }
    }
}

package io.confirmgate.http.connection;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** Counts one request's objects against its connection, from its head's arrival until its reply has left. */
public final class OpenRequest {
    /** What the server builds for each header, beside its text. */
    static final int HEADER_BYTES = 150;

    /** What the server and the gateway build for any request. */
    private static final int REQUEST_BYTES = 4 * 1024;

    /** The queue's bound on the number of messages covers a request of up to this size for each. */
    private static final int USUAL_BYTES = REQUEST_BYTES + 2 * 1024;

    private static final Duration LINGER = Duration.ofSeconds(10);
    private static final String KEY = OpenRequest.class.getName();

    private final HttpServerRequest request;
    private final CallerConnection connection;
    private final int objectBytes;
    private long heldBytes;
    private boolean paused;

    private OpenRequest(HttpServerRequest request) {
        this.request = request;
        this.connection = CallerConnection.of(request);
        // The server keeps the target whole and in parts.
        int bytes = REQUEST_BYTES + 3 * request.uri().length();
        for (Map.Entry<String, String> header : request.headers()) {
            bytes += HEADER_BYTES + header.getKey().length() + header.getValue().length();
        }
        this.objectBytes = bytes;
        hold(bytes);
    }

    public static boolean isCounted(RoutingContext http) {
        return http.get(KEY) != null;
    }

    /** The first call starts the counting. */
    public static OpenRequest of(RoutingContext http) {
        OpenRequest open = http.get(KEY);
        if (open == null) {
            open = new OpenRequest(http.request());
            http.put(KEY, open);
        }
        return open;
    }

    public CallerConnection connection() {
        return connection;
    }

    /** Counts more bytes, or fewer if negative. */
    public void hold(long bytes) {
        heldBytes += bytes;
        connection.hold(bytes);
    }

    /** What the queue must count for the request's objects, once they have moved there. */
    public int unusualBytes() {
        return Math.max(0, objectBytes - USUAL_BYTES);
    }

    /** For the wait for outcomes, during which closing the connection would free nothing. */
    public void moveToQueue() {
        connection.awaitOutcomes(1);
        hold(-heldBytes);
    }

    public void moveToConnection() {
        connection.awaitOutcomes(-1);
        hold(objectBytes);
    }

    public void pauseReading() {
        if (!paused) {
            paused = true;
            connection.pause();
        }
    }

    public void resumeReading() {
        if (paused) {
            paused = false;
            connection.resume();
        }
    }

    /** Ends the response with {@code body}, and the counting once that has left and the request has ended too. */
    public void reply(Buffer body) {
        hold(body.length());
        Future<Void> rest = request.isEnded() ? null : discardTheRest();
        Future<Void> sent = request.response().end(body);
        (rest == null ? sent : Future.join(sent, rest)).onComplete(unused -> close());
    }

    public void close() {
        hold(-heldBytes);
    }

    /**
     * Most clients send the whole body before they read, and would see a reset instead of an early reply if the
     * connection closed now. So the rest of the body is thrown away as it comes, for a while.
     */
    private Future<Void> discardTheRest() {
        Promise<Void> ended = Promise.promise();
        ScheduledFuture<?> timer = connection
                .loop()
                .schedule(
                        () -> {
                            if (request.version() == HttpVersion.HTTP_2) {
                                request.response().reset(0);
                            } else {
                                connection.cut();
                            }
                            ended.tryComplete();
                        },
                        LINGER.toMillis(),
                        TimeUnit.MILLISECONDS);
        request.handler(null).endHandler(ended::tryComplete).resume();
        request.response().closeHandler(ended::tryComplete);
        return ended.future().onComplete(unused -> timer.cancel(false));
    }
}

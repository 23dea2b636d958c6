package io.confirmgate.http.connection;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A refusal costs nearly as much as a publish, so callers who ignore Retry-After could leave no time for real work. Past
 * a rate of refusals, a connection that was refused is not read again for a moment. Its 503 is never delayed.
 */
public final class Throttle {
    private static final long NANOS_PER_REFUSAL = TimeUnit.SECONDS.toNanos(1) / 2000;
    /** A refused body still has to be read, so a large one counts as many refusals. */
    private static final long BYTES_PER_REFUSAL = 8 * 1024;

    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** As long as Retry-After, so a caller who honours that never notices. */
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** When the refusals so far will have been paid for. */
    private final AtomicLong paidAt = new AtomicLong(System.nanoTime() - BURST_NANOS);

    long pauseNanos(long now, long bodyBytes) {
        long cost = (1 + Math.min(bodyBytes, Integer.MAX_VALUE) / BYTES_PER_REFUSAL) * NANOS_PER_REFUSAL;
        return paidAt.updateAndGet(at -> now + Math.min(LONGEST_PAUSE_NANOS, Math.max(at - now, -BURST_NANOS) + cost))
                - now;
    }

    public void refused(HttpServerRequest request, CallerConnection connection) {
        // Other requests share an HTTP/2 connection.
        long pause = request.version() == HttpVersion.HTTP_2 ? 0 : pauseNanos(System.nanoTime(), bodyBytesOf(request));
        if (pause > 0) {
            connection.pause();
            var unused = connection.loop().schedule(connection::resume, pause, TimeUnit.NANOSECONDS);
        }
    }

    private static long bodyBytesOf(HttpServerRequest request) {
        String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        return declared == null ? request.bytesRead() : Long.parseLong(declared);
    }
}

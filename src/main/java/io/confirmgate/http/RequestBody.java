package io.confirmgate.http;

import io.confirmgate.admission.Reservation;
import io.confirmgate.http.connection.OpenRequest;
import io.confirmgate.http.decode.SizeLimit;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Reason;
import io.confirmgate.message.Refusal;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Collects a body. The memory that it takes is counted before it is taken. */
final class RequestBody {
    private static final byte[] EMPTY = {};

    /** A declared length is believed up to this many times what has come, so that most bodies are copied only once. */
    private static final int TRUST = 16;

    private static final int MOST_TRUSTED_BYTES = 1024 * 1024;
    private static final int EARLY_BYTES = 16 * 1024;

    private final HttpServerRequest http;
    private final OpenRequest open;
    private final Reservation reservation;
    private final Waiting waiting;
    private @Nullable Buffer early;
    private boolean endedEarly;

    private @Nullable Promise<byte[]> whole;
    private byte[] bytes = EMPTY;
    private int length;
    private byte @Nullable [] alreadyRead;

    RequestBody(HttpServerRequest http, OpenRequest open, Reservation reservation, Waiting waiting) {
        this.waiting = waiting;
        this.http = http;
        this.open = open;
        this.reservation = reservation;
    }

    /** Keeps what arrives while the caller is still unknown. Left paused, the server would keep it uncounted. */
    void keepUntilRead() {
        Buffer kept = Buffer.buffer();
        early = kept;
        http.handler(chunk -> {
                    open.hold(chunk.length());
                    if (kept.appendBuffer(chunk).length() > EARLY_BYTES) {
                        open.pauseReading();
                    }
                })
                .endHandler(unused -> endedEarly = true)
                .resume();
    }

    /** Fails with a {@link Refusal} if the body is over the limit, finds no room or misses the deadline. */
    Future<byte[]> read(SizeLimit limit) {
        byte[] again = alreadyRead;
        if (again != null) {
            alreadyRead = null;
            return Future.succeededFuture(again);
        }
        String header = http.getHeader(HttpHeaders.CONTENT_LENGTH);
        long declared = header == null ? -1 : Long.parseLong(header);
        limit.require(declared);
        Promise<byte[]> promise = waiting.begin(() -> tooSlow(declared));
        whole = promise;
        Buffer first = takeEarlyBytes();
        if (first != null) {
            append(first, limit, declared);
        }
        if (endedEarly) {
            finish();
        } else {
            http.handler(chunk -> append(chunk, limit, declared))
                    .endHandler(unused -> finish())
                    .resume();
            if (http.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)
                    && http.version() != HttpVersion.HTTP_1_0) {
                http.response().writeContinue();
            }
        }
        return promise.future();
    }

    /** For a step that needed the body ahead of its turn: the next {@link #read} gives it again. */
    void putBack(byte[] body) {
        alreadyRead = body;
    }

    /** Lets go of what has come, and of whatever still comes. */
    void discard() {
        var unused = takeEarlyBytes();
        whole = null;
        bytes = EMPTY;
    }

    private @Nullable Buffer takeEarlyBytes() {
        Buffer kept = early;
        if (kept != null) {
            early = null;
            http.handler(null);
            open.hold(-kept.length());
            open.resumeReading();
        }
        return kept;
    }

    private void append(Buffer chunk, SizeLimit limit, long declared) {
        Promise<byte[]> promise = whole;
        if (promise == null) {
            return;
        }
        long needed = (long) length + chunk.length();
        try {
            limit.require(needed);
            if (needed > bytes.length) {
                grow(needed, limit, declared);
            }
        } catch (Refusal refusal) {
            discard();
            promise.fail(refusal);
            return;
        }
        chunk.getBytes(bytes, length);
        length = (int) needed;
    }

    private void grow(long needed, SizeLimit limit, long declared) {
        long believed = Math.max(2 * needed, Math.min(TRUST * needed, MOST_TRUSTED_BYTES));
        long size = needed <= declared && declared <= believed ? declared : Math.min(limit.bytes(), 2 * needed);
        if (length == 0 && needed == declared) {
            // It came in one piece, and will be admitted or turned away at once.
            open.hold(size);
        } else {
            reservation.holdUpload(size, declared);
        }
        bytes = Arrays.copyOf(bytes, (int) size);
    }

    private void finish() {
        Promise<byte[]> promise = whole;
        if (promise != null) {
            byte[] body = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
            discard();
            promise.complete(body);
        }
    }

    private Outcome tooSlow(long declared) {
        return Outcome.notSent(
                Reason.SLOW_UPLOAD,
                "The upload was too slow: " + length + (declared < 0 ? "" : " of " + declared)
                        + " bytes had arrived when the deadline passed (confirmgate.publish.timeout).",
                "If it happens again, send less at once or raise the timeout.");
    }
}

package io.confirmgate.telemetry;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.confirmgate.message.Caller;
import io.confirmgate.message.Turns;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.jboss.logmanager.ExtLogRecord;
import org.jspecify.annotations.Nullable;

/**
 * Puts a thread and a bounded queue between the gateway and its log, so that a log which is slow or stuck costs lines and
 * never a verdict. Clients take turns, and each may fill only as much of the queue as it leaves free.
 */
public final class LogQueue {
    private static final int MAX_BYTES = 8 * 1024 * 1024;
    private static final int RECORD_BYTES = 300;
    /** Whose lines those are that are about no client. */
    private static final String GATEWAY = "";

    private record Line(String client, int bytes, Runnable write) {}

    private final Thread thread = new Thread(this::writeForever, "log-writer");
    private final LongAdder dropped = new LongAdder();

    @GuardedBy("this")
    private final Turns<String, Line> lines = new Turns<>();

    @GuardedBy("this")
    private final Map<String, Integer> bytesByClient = new HashMap<>();

    @GuardedBy("this")
    private int bytes;

    /** From here on, what any thread but the present one logs passes through the queue. That one serves no request. */
    public void start() {
        Thread starter = Thread.currentThread();
        java.util.logging.Logger root = java.util.logging.Logger.getLogger("");
        for (Handler handler : root.getHandlers()) {
            root.addHandler(new Diversion(handler, starter));
            root.removeHandler(handler);
        }
        thread.setDaemon(true);
        thread.start();
    }

    /** Waits a little for the lines that are left. */
    public void drain() throws InterruptedException {
        for (int waits = 0; waits < 200 && !isEmpty(); waits++) {
            Thread.sleep(10);
        }
    }

    /** The lines that found no room, apart from the audit's. */
    public long dropped() {
        return dropped.sum();
    }

    /** False if there is no room. {@code text} is called on the queue's thread, and keeps about {@code size} bytes until then. */
    boolean offer(java.util.logging.Logger logger, Level level, Caller caller, int size, Supplier<String> text) {
        Instant now = Instant.now();
        return offer(new Line(nameOf(caller), RECORD_BYTES + size, () -> {
            ExtLogRecord record =
                    new ExtLogRecord(level, text.get(), ExtLogRecord.FormatStyle.NO_FORMAT, LogQueue.class.getName());
            record.setInstant(now);
            record.setLoggerName(logger.getName());
            logger.log(record);
        }));
    }

    void countDropped() {
        dropped.increment();
    }

    /** Whose share a caller's lines come from. One who failed to prove a name never uses up that client's own. */
    static String nameOf(Caller caller) {
        return caller.sender() != null
                ? caller.sender().client()
                : "?" + (caller.claim() == null ? null : caller.claim().client());
    }

    private synchronized boolean offer(Line line) {
        if (bytesByClient.getOrDefault(line.client, 0) + line.bytes > MAX_BYTES - bytes) {
            return false;
        }
        bytesByClient.merge(line.client, line.bytes, Integer::sum);
        bytes += line.bytes;
        lines.add(line.client, line);
        notifyAll();
        return true;
    }

    private synchronized boolean isEmpty() {
        return bytes == 0;
    }

    private synchronized Line nextAfter(@Nullable Line written) throws InterruptedException {
        if (written != null) {
            bytes -= written.bytes;
            bytesByClient.computeIfPresent(
                    written.client, (client, held) -> held == written.bytes ? null : held - written.bytes);
        }
        while (lines.isEmpty()) {
            wait();
        }
        return Objects.requireNonNull(lines.poll());
    }

    private void writeForever() {
        try {
            for (Line line = nextAfter(null); true; line = nextAfter(line)) {
                try {
                    line.write.run();
                } catch (RuntimeException e) {
                    countDropped();
                }
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    /** A stuck log would otherwise stop whichever thread next had something to say, such as the broker's reader. */
    private final class Diversion extends Handler {
        private final Handler log;
        private final Thread starter;

        Diversion(Handler log, Thread starter) {
            this.log = log;
            this.starter = starter;
        }

        @Override
        public void publish(LogRecord record) {
            if (Thread.currentThread().equals(thread) || Thread.currentThread().equals(starter)) {
                log.publish(record);
                return;
            }
            ExtLogRecord copy = ExtLogRecord.wrap(record);
            copy.copyMdc();
            int size =
                    RECORD_BYTES + String.valueOf(copy.getMessage()).length() + (copy.getThrown() == null ? 0 : 4096);
            if (!offer(new Line(GATEWAY, size, () -> log.publish(copy)))) {
                countDropped();
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            log.close();
        }
    }
}

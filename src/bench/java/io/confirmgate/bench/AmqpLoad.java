package io.confirmgate.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Stamps;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;

/** One run with no HTTP at all: amqp-client publishes the message that the gateway would. */
final class AmqpLoad {
    private final Connection connection;
    private final Case c;
    private final byte[] body;
    private final Tally.Recorder recorder = new Tally.Recorder();

    AmqpLoad(Connection connection, Case c) {
        this.connection = connection;
        this.c = c;
        this.body = c.body().getBytes(UTF_8);
    }

    Tally run(int seconds) throws Exception {
        long start = System.nanoTime();
        long end = start + SECONDS.toNanos(seconds);
        if (c.traffic == Traffic.TRANSACTIONS) {
            commitEachMessage(end);
        } else {
            pipelineConfirms(end);
        }
        return recorder.tally(c.callers, microsSince(start));
    }

    private void pipelineConfirms(long end) throws Exception {
        var window = new Semaphore(c.callers);
        var sentAt = new ConcurrentSkipListMap<Long, Long>();
        try (Channel channel = connection.createChannel()) {
            channel.confirmSelect();
            // A nack is never settled, so it fails the run below.
            channel.addConfirmListener(
                    (tag, multiple) -> {
                        var settled = sentAt.subMap(multiple ? 0 : tag, true, tag, true);
                        int count = 0;
                        for (var entry = settled.pollFirstEntry(); entry != null; entry = settled.pollFirstEntry()) {
                            recorder.record(true, microsSince(entry.getValue()));
                            count++;
                        }
                        window.release(count);
                    },
                    (tag, multiple) -> {});
            while (System.nanoTime() < end && window.tryAcquire(30, SECONDS)) {
                sentAt.put(channel.getNextPublishSeqNo(), System.nanoTime());
                publish(channel);
            }
            if (!window.tryAcquire(c.callers, 30, SECONDS)) {
                throw new IllegalStateException(sentAt.size() + " messages were never confirmed.");
            }
        }
    }

    private void commitEachMessage(long end) throws Exception {
        Callable<Void> caller = () -> {
            try (Channel channel = connection.createChannel()) {
                channel.txSelect();
                for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
                    publish(channel);
                    channel.txCommit();
                    recorder.record(true, microsSince(start));
                }
            }
            return null;
        };
        ExecutorService threads = Executors.newFixedThreadPool(c.callers);
        try {
            for (Future<Void> finished : threads.invokeAll(Collections.nCopies(c.callers, caller))) {
                finished.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private void publish(Channel channel) throws IOException {
        var random = ThreadLocalRandom.current();
        var properties = new AMQP.BasicProperties.Builder()
                .contentType("application/json")
                .deliveryMode(2)
                .messageId(new UUID(random.nextLong(), random.nextLong()).toString())
                .headers(Map.of(Stamps.DEDUP_ID, new Digest(random.nextLong(), random.nextLong()).hex()))
                .build();
        channel.basicPublish(Queues.EXCHANGE, c.queue(), true, properties, body);
    }

    private static long microsSince(long nanoTime) {
        return NANOSECONDS.toMicros(System.nanoTime() - nanoTime);
    }
}

package io.confirmgate.rabbitmq;

import com.rabbitmq.client.AlreadyClosedException;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;

/** The one thread that publishes on a connection. It writes all that it can, then flushes once. */
final class Writer {
    private static final Logger LOG = Logger.getLogger(Writer.class);

    /** How long messages may gather while the broker is busy with the last. Longer writes cost both sides less. */
    private static final long GATHER_NANOS = 2_000_000;

    private final BrokerSocket socket;
    private final Scheduler scheduler;
    private final PublishingConnection connection;
    private final Thread thread = Threads.named("writer").newThread(this::writeUntilLost);

    Writer(BrokerSocket socket, Scheduler scheduler, PublishingConnection connection) {
        this.socket = socket;
        this.scheduler = scheduler;
        this.connection = connection;
    }

    void start() {
        thread.start();
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    private void writeUntilLost() {
        socket.deferFlushesOfCurrentThread();
        try {
            for (boolean wrote = false; !scheduler.hasEnded(); ) {
                Effects effects = scheduler.writerReady(wrote, System.nanoTime());
                connection.apply(effects);
                if (effects.write != null) {
                    write(effects.write);
                } else if (wrote) {
                    socket.flush();
                    LockSupport.parkNanos(GATHER_NANOS);
                } else {
                    LockSupport.park();
                }
                wrote = effects.write != null;
            }
        } catch (IOException | RuntimeException e) {
            connection.drop(Amqp.describe(e));
        } finally {
            connection.drop("the writer failed");
        }
    }

    private void write(Effects.Write write) throws IOException {
        Message message = write.attempt().message();
        try {
            write.channel()
                    .amqp
                    .basicPublish(
                            message.destination().exchange(),
                            message.destination().routingKey(),
                            true,
                            Amqp.propertiesOf(message),
                            message.body());
        } catch (AlreadyClosedException e) {
            // The channel's own listener settles the message, after any reply that the broker sent before it closed.
            LOG.debug("A channel closed before a write", e);
        } catch (IllegalArgumentException e) {
            Outcome invalid =
                    Outcome.of(Outcome.Kind.INVALID, "headers do not fit the broker's frame_max: " + e.getMessage());
            connection.apply(scheduler.notWritten(write, invalid, System.nanoTime()));
        }
    }
}

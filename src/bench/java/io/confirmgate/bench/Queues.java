package io.confirmgate.bench;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Where the messages go: direct exchanges in front of two durable queues with no consumer. */
record Queues(Channel channel) {
    static final String EXCHANGE = "bench";
    static final String CLASSIC = "classic";
    static final String QUORUM = "quorum";
    static final String BESIDE = "beside";
    static final String STUCK = "stuck";
    static final int SPREAD = 100;

    void declare() throws IOException {
        channel.exchangeDeclare(EXCHANGE, "direct", true);
        for (String type : List.of(CLASSIC, QUORUM)) {
            channel.queueDeclare(type, true, false, false, Map.of("x-queue-type", type));
            channel.queueBind(type, EXCHANGE, type);
        }
        channel.queueDeclare(BESIDE, true, false, false, Map.of("x-max-length", 1000));
        channel.queueBind(BESIDE, EXCHANGE, BESIDE);
        channel.queueDeclare(STUCK, true, false, false, Map.of("x-max-length", 1000));
        channel.queueBind(STUCK, EXCHANGE, STUCK);
        for (int i = 0; i < SPREAD; i++) {
            channel.exchangeDeclare(EXCHANGE + "." + i, "direct", true);
            channel.queueBind(CLASSIC, EXCHANGE + "." + i, CLASSIC);
        }
    }

    /** The classic queue's part of the above, as a topology file. */
    static String definitions() {
        return """
                {"exchanges": [{"vhost": "/", "name": "%1$s", "type": "direct", "durable": true}],
                 "queues": [{"vhost": "/", "name": "%2$s", "durable": true, "arguments": {"x-queue-type": "%2$s"}}],
                 "bindings": [{"vhost": "/", "source": "%1$s", "routing_key": "%2$s",
                               "destination": "%2$s", "destination_type": "queue"}]}
                """.formatted(EXCHANGE, CLASSIC);
    }

    /** Waits for the messages that were in flight when the load stopped. */
    void settle(String queue) throws IOException, InterruptedException {
        long depth = channel.messageCount(queue);
        for (long before = -1; depth != before; depth = channel.messageCount(queue)) {
            before = depth;
            Thread.sleep(150);
        }
    }

    /** Returns how many messages it held. */
    long purge(String queue) throws IOException {
        return channel.queuePurge(queue).getMessageCount();
    }
}

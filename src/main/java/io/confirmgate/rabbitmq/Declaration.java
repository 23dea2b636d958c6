package io.confirmgate.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One request to create or look up an exchange, queue or binding. None asks for a reply: the broker would get that from
 * the queue itself, which may be stuck.
 */
public final class Declaration {
    final Method method;

    private Declaration(Method method) {
        this.method = method;
    }

    public static Declaration findExchange(String name) {
        return new Declaration(new AMQP.Exchange.Declare.Builder()
                .exchange(name)
                .passive()
                .nowait()
                .build());
    }

    public static Declaration findQueue(String name) {
        return new Declaration(
                new AMQP.Queue.Declare.Builder().queue(name).passive().nowait().build());
    }

    public static Declaration exchange(
            String name,
            String type,
            boolean durable,
            boolean autoDelete,
            boolean internal,
            Map<String, @Nullable Object> arguments) {
        return new Declaration(new AMQP.Exchange.Declare.Builder()
                .exchange(name)
                .type(type)
                .durable(durable)
                .autoDelete(autoDelete)
                .internal(internal)
                .arguments(arguments)
                .nowait()
                .build());
    }

    public static Declaration queue(
            String name, boolean durable, boolean autoDelete, Map<String, @Nullable Object> arguments) {
        return new Declaration(new AMQP.Queue.Declare.Builder()
                .queue(name)
                .durable(durable)
                .autoDelete(autoDelete)
                .arguments(arguments)
                .nowait()
                .build());
    }

    public static Declaration binding(
            String source,
            String destination,
            boolean toQueue,
            String routingKey,
            Map<String, @Nullable Object> arguments) {
        return new Declaration(
                toQueue
                        ? new AMQP.Queue.Bind.Builder()
                                .exchange(source)
                                .queue(destination)
                                .routingKey(routingKey)
                                .arguments(arguments)
                                .nowait()
                                .build()
                        : new AMQP.Exchange.Bind.Builder()
                                .source(source)
                                .destination(destination)
                                .routingKey(routingKey)
                                .arguments(arguments)
                                .nowait()
                                .build());
    }
}

package io.confirmgate.bench.textbook;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * The design that the benchmark compares the gateway with: a worker thread borrows a channel, publishes and waits for
 * its confirm. The {@code textbook} Maven profile builds it as an application of its own.
 */
@Path("/v1/exchanges/{exchange}/messages")
public class BlockingPublishResource {
    private static final int CHANNELS = 64;

    private record Pooled(Channel channel, AtomicBoolean returned) {}

    private final BlockingQueue<Pooled> pool = new ArrayBlockingQueue<>(CHANNELS);

    BlockingPublishResource(@ConfigProperty(name = "confirmgate.broker.uri") String uri) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(uri);
        Connection connection = factory.newConnection("textbook");
        for (int i = 0; i < CHANNELS; i++) {
            var pooled = new Pooled(connection.createChannel(), new AtomicBoolean());
            pooled.channel().confirmSelect();
            pooled.channel().addReturnListener(message -> pooled.returned().set(true));
            pool.add(pooled);
        }
    }

    @POST
    public Response publish(
            @PathParam("exchange") String exchange,
            @QueryParam("routingKey") String routingKey,
            @HeaderParam("Content-Type") String contentType,
            byte[] body)
            throws Exception {
        String id = UUID.randomUUID().toString();
        var properties = new AMQP.BasicProperties.Builder()
                .contentType(contentType)
                .deliveryMode(2)
                .messageId(id)
                .build();
        Pooled pooled = pool.take();
        try {
            pooled.channel().basicPublish(exchange, routingKey, true, properties, body);
            boolean acked = pooled.channel().waitForConfirms(5_000);
            boolean returned = pooled.returned().getAndSet(false);
            return Response.status(returned ? 422 : acked ? 202 : 502)
                    .type(MediaType.APPLICATION_JSON_TYPE)
                    .entity("{\"messageId\":\"" + id + "\"}")
                    .build();
        } finally {
            pool.add(pooled);
        }
    }
}

package io.confirmgate.http.connection;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.core.impl.VertxBuilder;
import io.vertx.core.impl.transports.JDKTransport;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.spi.VertxServiceProvider;

/**
 * Puts each connection under its port's limits as it is accepted. Quarkus's own limit on connections begins only with a
 * complete request, and it has no earlier hook, so Vert.x loads this as a service.
 */
@RegisterForReflection // The native executable also looks it up while it runs, to read certificates.
public final class LimitingTransport extends JDKTransport implements VertxServiceProvider {
    @Override
    public void init(VertxBuilder builder) {
        builder.findTransport(this);
    }

    @Override
    public void configure(NetServerOptions options, boolean domainSocket, ServerBootstrap server) {
        super.configure(options, domainSocket, server);
        Ports ports = Arc.container().instance(Ports.class).get();
        Port port = ports.add();
        server.handler(ports.gate().entrance());
        ChannelHandler httpServer = server.config().childHandler();
        server.childHandler(new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.pipeline().addLast(httpServer);
                CallerConnection.install(channel, port);
            }
        });
    }
}

package io.confirmgate.rabbitmq;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.TrafficListener;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;

/** An AMQP connection together with its socket. */
record BrokerConnection(BrokerAddress address, Connection amqp, BrokerSocket socket) {
    static final int HANDSHAKE_TIMEOUT_MS = 8000;
    private static final int CONNECT_TIMEOUT_MS = 3000;
    private static final int CLOSE_TIMEOUT_MS = 1000;

    /** {@code ip} is one of those that the address's host has. */
    static BrokerConnection open(
            BrokerAddress address,
            InetAddress ip,
            BrokerSettings settings,
            String name,
            int rpcTimeoutMs,
            TrafficListener traffic)
            throws IOException, TimeoutException, NoSuchAlgorithmException {
        SSLContext named = settings.sslContext();
        BrokerSocket socket =
                new BrokerSocket(address, address.tls() && named == null ? SSLContext.getDefault() : named);
        ConnectionFactory factory = new ConnectionFactory();
        factory.setSocketFactory(new OneSocket(socket));
        factory.setSocketConfigurator(configuredOnConnect -> {});
        factory.setVirtualHost(address.vhost());
        factory.setUsername(address.username());
        factory.setPassword(address.password());
        // Recovery restarts sequence numbers and never settles the old ones.
        factory.setAutomaticRecoveryEnabled(false);
        factory.setRequestedHeartbeat((int) settings.heartbeat().toSeconds());
        factory.setConnectionTimeout(CONNECT_TIMEOUT_MS);
        factory.setHandshakeTimeout(HANDSHAKE_TIMEOUT_MS);
        factory.setChannelRpcTimeout(rpcTimeoutMs);
        factory.setTrafficListener(traffic);
        // The listener hears a reply first, and the library would then hand that reply to the next request.
        factory.setChannelShouldCheckRpcResponseType(true);
        // All that comes in is our own messages, returned, and the gateway's limit on those may be above the library's.
        factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
        try {
            return new BrokerConnection(
                    address,
                    factory.newConnection(List.of(new Address(ip.getHostAddress(), address.port())), name),
                    socket);
        } catch (IOException | TimeoutException | RuntimeException e) {
            socket.cut();
            throw e;
        }
    }

    /** Says goodbye if the broker is reading. The client's own timeout does not cover a stuck write. */
    void close() {
        Thread goodbye = Threads.start("close", () -> amqp.abort(CLOSE_TIMEOUT_MS));
        try {
            goodbye.join(CLOSE_TIMEOUT_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        socket.cut();
    }

    /** The library asks only for an unconnected socket. */
    private static final class OneSocket extends SocketFactory {
        private final Socket socket;

        OneSocket(Socket socket) {
            this.socket = socket;
        }

        @Override
        public Socket createSocket() {
            return socket;
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
            throw new UnsupportedOperationException();
        }
    }
}

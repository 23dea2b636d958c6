package io.confirmgate.rabbitmq;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** An AMQP connection together with its raw socket, since closing that is the only way to free a stuck write. */
record Wire(BrokerAddress address, Connection connection, CorkedFrames frames, Socket socket) {
    private static final Logger LOG = Logger.getLogger(Wire.class);
    private static final int CONNECT_TIMEOUT_MS = 3000;
    private static final int HANDSHAKE_TIMEOUT_MS = 8000;
    private static final int CLOSE_TIMEOUT_MS = 1000;

    static Wire open(BrokerAddress address, BrokerSettings settings, String name, Duration rpcTimeout)
            throws IOException {
        Socket socket = new Socket();
        try {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(HANDSHAKE_TIMEOUT_MS);
            socket.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_TIMEOUT_MS);
            CorkedFrames frames =
                    new CorkedFrames(address.tls() ? secure(socket, address, settings.sslContext()) : socket);
            ConnectionFactory factory = new ConnectionFactory() {
                @Override
                protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
                    return (unusedAddress, unusedName) -> frames;
                }
            };
            factory.setHost(address.host());
            factory.setPort(address.port());
            factory.setVirtualHost(address.vhost());
            factory.setUsername(address.username());
            factory.setPassword(address.password());
            // Recovery restarts sequence numbers and never settles the old ones.
            factory.setAutomaticRecoveryEnabled(false);
            factory.setRequestedHeartbeat((int) settings.heartbeat().toSeconds());
            factory.setHandshakeTimeout(HANDSHAKE_TIMEOUT_MS);
            factory.setChannelRpcTimeout((int) rpcTimeout.toMillis());
            return new Wire(address, factory.newConnection(name), frames, socket);
        } catch (IOException | TimeoutException | NoSuchAlgorithmException | RuntimeException e) {
            socket.close();
            throw new IOException(address + ": " + describe(e), e);
        }
    }

    private static Socket secure(Socket socket, BrokerAddress address, @Nullable SSLContext context)
            throws IOException, NoSuchAlgorithmException {
        SSLSocket tls = (SSLSocket) (context == null ? SSLContext.getDefault() : context)
                .getSocketFactory()
                .createSocket(socket, address.host(), address.port(), true);
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        tls.setSSLParameters(parameters);
        tls.startHandshake();
        return tls;
    }

    /** The client wraps the broker's reply in exceptions that have no message. */
    static String describe(Throwable failure) {
        Throwable cause = failure.getCause();
        if (failure.getMessage() == null && cause != null) {
            return describe(cause);
        }
        return failure.getClass().getSimpleName() + (failure.getMessage() == null ? "" : ": " + failure.getMessage());
    }

    /** Says goodbye if the broker is reading. The client's own timeout does not cover a stuck write. */
    void close() {
        Thread goodbye = Threads.start("close", () -> connection.abort(CLOSE_TIMEOUT_MS));
        try {
            goodbye.join(CLOSE_TIMEOUT_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        cut();
    }

    /** Drops the connection at once, with whatever the kernel has not sent yet. */
    void cut() {
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException alreadyClosed) {
            LOG.debug("The broker socket was already closed", alreadyClosed);
        }
    }
}

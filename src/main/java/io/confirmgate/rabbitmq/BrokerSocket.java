package io.confirmgate.rabbitmq;

import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The socket that the client library dials and uses, with TLS inside it. It adds two things. The library flushes after
 * every publish and the broker pays for every read, so the writer's flushes are put off until it asks. And the TCP
 * socket can be closed beneath a stuck write, which nothing else ends.
 */
final class BrokerSocket extends Socket {
    private static final Logger LOG = Logger.getLogger(BrokerSocket.class);
    private static final int BUFFER_BYTES = 64 * 1024;

    private final Socket tcp = new Socket();
    private final BrokerAddress address;
    private final @Nullable SSLContext tls;
    private Socket stream = tcp;
    private OutputStream buffer = OutputStream.nullOutputStream();
    private volatile @Nullable Thread writer;

    /** {@code tls} is null for a plain connection. */
    BrokerSocket(BrokerAddress address, @Nullable SSLContext tls) {
        this.address = address;
        this.tls = tls;
    }

    void deferFlushesOfCurrentThread() {
        writer = Thread.currentThread();
    }

    void flush() throws IOException {
        buffer.flush();
    }

    /** Drops the connection at once, with whatever the kernel has not sent yet. */
    void cut() {
        try (tcp) {
            tcp.setSoLinger(true, 0);
        } catch (IOException alreadyClosed) {
            LOG.debug("The broker socket was already closed", alreadyClosed);
        }
    }

    @Override
    public void connect(SocketAddress endpoint, int timeoutMs) throws IOException {
        tcp.setTcpNoDelay(true);
        tcp.connect(endpoint, timeoutMs);
        if (tls != null) {
            SSLSocket secure =
                    (SSLSocket) tls.getSocketFactory().createSocket(tcp, address.host(), address.port(), true);
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
            secure.setSoTimeout(BrokerConnection.HANDSHAKE_TIMEOUT_MS);
            secure.startHandshake();
            stream = secure;
        }
        buffer = new BufferedOutputStream(stream.getOutputStream(), BUFFER_BYTES);
    }

    @Override
    public OutputStream getOutputStream() {
        return new FilterOutputStream(buffer) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
            }

            @Override
            public void flush() throws IOException {
                if (!Thread.currentThread().equals(writer)) {
                    out.flush();
                }
            }
        };
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return stream.getInputStream();
    }

    @Override
    public InetAddress getInetAddress() {
        return tcp.getInetAddress();
    }

    @Override
    public int getPort() {
        return tcp.getPort();
    }

    @Override
    public synchronized void setSoTimeout(int timeoutMs) throws SocketException {
        stream.setSoTimeout(timeoutMs);
    }

    @Override
    public synchronized int getSoTimeout() throws SocketException {
        return stream.getSoTimeout();
    }

    @Override
    public synchronized void close() throws IOException {
        try (tcp) {
            super.close();
        }
    }
}

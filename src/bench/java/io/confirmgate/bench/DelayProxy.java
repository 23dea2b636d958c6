package io.confirmgate.bench;

import static io.confirmgate.testing.Tools.LOOPBACK;

import io.confirmgate.testing.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Makes a server on loopback seem far away: all bytes arrive half a round trip late, in both directions. */
final class DelayProxy {
    @SuppressWarnings("ArrayRecordComponent")
    private record Packet(long dueAt, byte[] bytes) {}

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final int serverPort;
    private final long oneWayNanos;

    /** It ends with this JVM. */
    DelayProxy(int serverPort, Duration roundTrip) throws IOException {
        this.serverPort = serverPort;
        this.oneWayNanos = roundTrip.toNanos() / 2;
        untilClosed(() -> {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), this.serverPort);
            forward(client, server);
            forward(server, client);
            return true;
        });
    }

    String amqpUri() {
        return "amqp://" + LOOPBACK + ":" + listener.getLocalPort();
    }

    private void forward(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        BlockingQueue<Packet> underWay = new LinkedBlockingQueue<>(4096);
        byte[] buffer = new byte[64 * 1024];
        untilClosed(() -> {
            int count = Math.max(0, from.getInputStream().read(buffer));
            underWay.put(new Packet(System.nanoTime() + oneWayNanos, Arrays.copyOf(buffer, count)));
            return count > 0;
        });
        untilClosed(() -> {
            Packet packet = underWay.take();
            for (long left = packet.dueAt - System.nanoTime(); left > 0; left = packet.dueAt - System.nanoTime()) {
                LockSupport.parkNanos(left);
            }
            to.getOutputStream().write(packet.bytes);
            if (packet.bytes.length == 0) {
                to.shutdownOutput();
            }
            return packet.bytes.length > 0;
        });
    }

    private static void untilClosed(Callable<Boolean> step) {
        Tools.daemon(() -> {
                    try {
                        while (step.call()) {}
                    } catch (Exception closed) {
                        // One side has gone, and with it the reason to go on.
                    }
                })
                .start();
    }
}

package io.confirmgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.http.HttpHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/** HTTP/1.1 on a bare socket, for callers that a client library would correct, retry for or slow down. */
public final class RawConnection implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;

    public RawConnection(Gateway gateway) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(60_000);
        in = new BufferedInputStream(socket.getInputStream(), 2048);
    }

    /** Headers are whole lines, sent as UTF-8. */
    public HttpReply post(String target, String body, String... headers) throws IOException {
        send((head(target, body.getBytes(UTF_8).length, headers) + body).getBytes(UTF_8));
        return reply();
    }

    /** Announces a body and sends none of it. */
    public void beginPost(String target, int length, String... headers) throws IOException {
        send(head(target, length, headers).getBytes(UTF_8));
    }

    public static String head(String target, int length, String... headers) {
        var head = new StringBuilder("POST " + target + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + length);
        for (String header : headers) {
            head.append("\r\n").append(header);
        }
        return head + "\r\n\r\n";
    }

    /** Waits for the gateway to hang up, and throws away what it sent before. */
    public void awaitClose() throws IOException {
        try {
            in.transferTo(OutputStream.nullOutputStream());
        } catch (SocketException reset) {
            close();
        }
    }

    public void send(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    public HttpReply reply() throws IOException {
        int status = Integer.parseInt(line().split(" ", 3)[1]);
        var fields = new HashMap<String, List<String>>();
        for (String line = line(); !line.isEmpty(); line = line()) {
            String[] field = line.split(":", 2);
            fields.computeIfAbsent(field[0], name -> new ArrayList<>()).add(field[1]);
        }
        var headers = HttpHeaders.of(fields, (name, value) -> true);
        int length = (int) headers.firstValueAsLong("Content-Length").orElse(0);
        byte[] body = in.readNBytes(length);
        if (body.length < length) {
            throw new EOFException("The answer was cut short");
        }
        return new HttpReply(status, headers, new String(body, UTF_8));
    }

    private String line() throws IOException {
        var line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The connection closed with no answer");
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }

    @Override
    public void close() {
        Tools.closeQuietly(socket);
    }
}

package io.confirmgate.rabbitmq;

import com.rabbitmq.client.TrafficListener;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Connects to the first node that answers. Each process has its own order, so replicas spread over a cluster. */
final class Dialer {
    private final Supplier<BrokerSettings> current;
    private final long order = ThreadLocalRandom.current().nextLong();
    private final String name;
    private final Duration rpcTimeout;
    private final TrafficListener traffic;
    private int position;

    /** The name is what operators see in RabbitMQ's list of connections; the host name is added to it. */
    Dialer(Supplier<BrokerSettings> current, String name, Duration rpcTimeout, TrafficListener traffic) {
        this.traffic = traffic;
        this.current = current;
        this.name = name + " "
                + Objects.requireNonNullElse(
                        System.getenv("HOSTNAME"),
                        "pid-" + ProcessHandle.current().pid());
        this.rpcTimeout = rpcTimeout;
    }

    BrokerConnection dial() throws IOException {
        BrokerSettings settings = current.get();
        List<BrokerAddress> addresses = new ArrayList<>(settings.addresses());
        Collections.shuffle(addresses, new Random(order));
        StringJoiner failures = new StringJoiner("; ");
        for (int tried = 0; tried < addresses.size(); tried++) {
            // Moving on each time means that a node which has just been lost is tried last.
            position = (position + 1) % addresses.size();
            BrokerAddress address = addresses.get(position);
            for (InetAddress ip : resolve(address, failures)) {
                try {
                    return BrokerConnection.open(
                            address,
                            ip,
                            settings,
                            name,
                            (int) Math.min(Integer.MAX_VALUE, rpcTimeout.toMillis()),
                            traffic);
                } catch (IOException | TimeoutException | NoSuchAlgorithmException | RuntimeException e) {
                    String place = address.host().equals(ip.getHostAddress()) ? "" : " at " + ip.getHostAddress();
                    failures.add(address + place + ": " + Amqp.describe(e));
                }
            }
        }
        throw new IOException(failures.toString());
    }

    // One name may stand for a whole cluster, as a headless Service's does.
    private static List<InetAddress> resolve(BrokerAddress address, StringJoiner failures) {
        try {
            List<InetAddress> ips = Arrays.asList(InetAddress.getAllByName(address.host()));
            Collections.shuffle(ips);
            return ips;
        } catch (UnknownHostException e) {
            failures.add(address + ": " + Amqp.describe(e));
            return List.of();
        }
    }
}

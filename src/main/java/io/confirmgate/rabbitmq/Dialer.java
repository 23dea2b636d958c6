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
import java.util.StringJoiner;
import java.util.concurrent.TimeoutException;

/** Connects to the first node that answers. Each process has its own order, so replicas spread over a cluster. */
final class Dialer {
    private final BrokerSettings settings;
    private final List<BrokerAddress> addresses;
    private final String name;
    private final Duration rpcTimeout;
    private final TrafficListener traffic;

    /** The name is what operators see in RabbitMQ's list of connections; the host name is added to it. */
    Dialer(BrokerSettings settings, String name, Duration rpcTimeout, TrafficListener traffic) {
        this.traffic = traffic;
        this.settings = settings;
        this.addresses = new ArrayList<>(settings.addresses());
        this.name = name + " "
                + Objects.requireNonNullElse(
                        System.getenv("HOSTNAME"),
                        "pid-" + ProcessHandle.current().pid());
        this.rpcTimeout = rpcTimeout;
        Collections.shuffle(addresses);
    }

    BrokerConnection dial() throws IOException {
        StringJoiner failures = new StringJoiner("; ");
        for (int tried = 0; tried < addresses.size(); tried++) {
            // Moving on each time means that a node which has just been lost is tried last.
            Collections.rotate(addresses, -1);
            BrokerAddress address = addresses.get(0);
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

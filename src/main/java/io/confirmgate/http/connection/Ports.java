package io.confirmgate.http.connection;

import io.quarkus.vertx.http.runtime.ServerLimitsConfig;
import io.vertx.core.http.HttpServerOptions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The listening ports. Each has limits of its own, so that callers cannot crowd out the probes. */
public final class Ports {
    private final ConnectionSettings settings;
    private final HttpServerOptions http1;
    private final AcceptGate gate = new AcceptGate();
    private final List<Port> ports = new CopyOnWriteArrayList<>();

    public Ports(ConnectionSettings settings, ServerLimitsConfig quarkus) {
        this.http1 = new HttpServerOptions()
                .setMaxInitialLineLength(quarkus.maxInitialLineLength())
                .setMaxHeaderSize(quarkus.maxHeaderSize().asBigInteger().intValueExact())
                .setMaxChunkSize(quarkus.maxChunkSize().asBigInteger().intValueExact());
        this.settings = settings;
    }

    public AcceptGate gate() {
        return gate;
    }

    public long connections() {
        return ports.stream().mapToLong(Port::connections).sum();
    }

    public long heldBytes() {
        return ports.stream().mapToLong(Port::heldBytes).sum();
    }

    /** How many connections were closed to keep within the limits. */
    public long dropped() {
        return ports.stream().mapToLong(Port::dropped).sum();
    }

    Port add() {
        Port port = new Port(settings, http1);
        ports.add(port);
        return port;
    }
}

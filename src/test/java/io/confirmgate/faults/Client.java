package io.confirmgate.faults;

import io.confirmgate.testing.Route;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A sender that the gateways know by name: a team with an API key, or a webhook's provider. */
final class Client {
    enum Kind {
        TEAM,
        PROVIDER,
        /** A team on the second broker, which no fault touches. */
        BYSTANDER
    }

    final String name;
    final Kind kind;
    final List<Route> routes;
    /** Every client counts from 1, so they all use the same ids. */
    final AtomicLong parcels = new AtomicLong();
    /** Its API key or signing secret. */
    volatile String secret;

    Client(String name, Kind kind, List<Route> routes) {
        this.name = name;
        this.kind = kind;
        this.routes = routes;
        secret = secret(0);
    }

    String secret(int rotations) {
        return name + "-secret-" + rotations;
    }
}

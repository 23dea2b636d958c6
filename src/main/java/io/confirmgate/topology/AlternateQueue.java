package io.confirmgate.topology;

/** A queue that collects what {@code exchange} could not route, and how many messages are ready in it. */
public record AlternateQueue(String exchange, String queue, long messages) {}

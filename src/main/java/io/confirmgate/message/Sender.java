package io.confirmgate.message;

/** A client on its broker. This is who gets a fair share of anything that is shared. */
public record Sender(String client, String broker, String vhost) {}

package io.confirmgate.rabbitmq;

/** The two parts of a connection's channels. Neither can take from the other. */
enum Share {
    /** For destinations that confirm. */
    REGULAR,
    /** For what may close a channel or never be confirmed: probes, and exchanges that have a stuck queue. */
    TRIAL
}

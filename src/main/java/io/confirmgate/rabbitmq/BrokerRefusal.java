package io.confirmgate.rabbitmq;

import io.confirmgate.message.Outcome;

/**
 * The broker closed a channel because it would not take one publish, which therefore reached no queue.
 *
 * @param scope which other messages it would refuse as well
 */
record BrokerRefusal(Scope scope, Outcome outcome, String replyText) {
    enum Scope {
        EXCHANGE,
        ROUTING_KEY,
        SIZE
    }
}

package io.confirmgate.rabbitmq;

import io.confirmgate.message.Attempt;
import io.confirmgate.message.Outcome;

/** An outcome that the scheduler has decided, to be delivered outside its lock. */
record Settlement(Attempt attempt, Outcome outcome, Run run, long writtenAt) {}

package io.confirmgate.access;

import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Refusal;
import io.confirmgate.message.Sender;
import io.confirmgate.message.Stamps;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/**
 * A calling service: the ways it can prove who it is, and where and how fast it may publish.
 *
 * @param keyHashes in lower-case hex
 * @param grants null only for the anonymous caller, who may publish anywhere
 */
public record Client(
        Sender sender,
        List<String> keyHashes,
        @Nullable String jwtSubject,
        @Nullable X500Principal certificateSubject,
        @Nullable List<Grant> grants,
        @Nullable RateLimit rateLimit) {

    static Client anonymous(String broker, String vhost) {
        return new Client(new Sender("anonymous", broker, vhost), List.of(), null, null, null, null);
    }

    public String name() {
        return sender.client();
    }

    public boolean isAnonymous() {
        return grants == null;
    }

    public Message stamp(Message message) {
        return message.withStamps(Stamps.of(isAnonymous() ? null : name(), message.envelope()));
    }

    public void authorize(Destination destination) {
        if (grants == null) {
            return;
        }
        for (Grant grant : grants) {
            if (grant.covers(destination)) {
                return;
            }
        }
        String key = destination.isQueue() ? "" : " with routing key " + Refusal.quote(destination.routingKey());
        throw new Refusal(Outcome.of(
                Outcome.Kind.FORBIDDEN,
                "The client " + name() + " may not publish to " + destination.group() + key
                        + ". Add a grant to confirmgate.clients." + name() + ".allow."));
    }
}

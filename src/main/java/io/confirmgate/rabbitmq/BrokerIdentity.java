package io.confirmgate.rabbitmq;

import io.confirmgate.message.Digest;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells one broker from another. AMQP gives a broker no id, and its cluster name is not enough: a copy of the
 * definitions copies that too. So a broker is known by its addresses, and by its name as well if it was given one.
 */
final class BrokerIdentity {
    private BrokerIdentity() {}

    /** It is part of the keys in Redis, so a change here needs a new version of those. */
    static Digest of(List<BrokerAddress> addresses, @Nullable Object clusterName) {
        String places = addresses.stream()
                .map(address -> address.toString().toLowerCase(Locale.ROOT))
                .distinct()
                .sorted()
                .collect(Collectors.joining(","));
        // A cluster that was given no name goes by that of the node that answers, such as rabbit@host.
        String name = clusterName == null || clusterName.toString().contains("@") ? "" : clusterName.toString();
        return Digest.begin().add(places).add(name).finish();
    }
}

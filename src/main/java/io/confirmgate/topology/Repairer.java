package io.confirmgate.topology;

import io.confirmgate.rabbitmq.Declaration;
import io.confirmgate.rabbitmq.Declarer;
import io.confirmgate.rabbitmq.Declined;
import io.confirmgate.topology.Definitions.Binding;
import io.confirmgate.topology.Definitions.Exchange;
import io.confirmgate.topology.Definitions.Item;
import io.confirmgate.topology.Definitions.Queue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;

/** Creates what is missing. It never deletes or changes anything, and what the broker declines is only noted. */
final class Repairer {
    private static final Logger LOG = Logger.getLogger(Repairer.class);
    private static final int ALL = Integer.MAX_VALUE;
    /** A broker that lacks this many has probably lost everything, and declaring is much quicker than asking first. */
    private static final int MOST_LOOKED_UP_IN_VAIN = 16;

    private final Declarer declarer;
    private final TopologyDiff diff;
    private final Runnable countRepair;

    Repairer(Declarer declarer, TopologyDiff diff, Runnable countRepair) {
        this.declarer = declarer;
        this.diff = diff;
        this.countRepair = countRepair;
    }

    /** Creates what is known to be missing. */
    void repair() throws IOException, InterruptedException {
        create(diff.missing.stream().filter(item -> !(item instanceof Binding)).toList());
        create(diff.missing.stream()
                .filter(item -> item instanceof Binding binding && !diff.lacksAnEndOf(binding))
                .toList());
    }

    /** For use without the management API. AMQP cannot read a binding, so each is simply made again. */
    void redeclare() throws IOException, InterruptedException {
        List<Item> items = diff.listed.exchangesAndQueues();
        int asked = lookUp(items, MOST_LOOKED_UP_IN_VAIN);
        Map<Item, Declined> declined = declare(items.subList(asked, items.size()));
        lookUp(List.copyOf(declined.keySet()), ALL);
        repair();

        List<Binding> bindings = new ArrayList<>();
        for (Binding binding : diff.listed.bindings()) {
            if (diff.lacksAnEndOf(binding)) {
                diff.missing.add(binding);
            } else {
                bindings.add(binding);
            }
        }
        Map<Binding, Declined> unbound = declare(bindings);
        for (Binding binding : bindings) {
            Declined no = unbound.get(binding);
            if (no != null && (no.notFound() || no.invalid())) {
                diff.missing.add(binding);
            } else {
                diff.presentBindings.add(binding);
            }
            if (no != null && !no.notFound()) {
                diff.declined(binding, no);
            }
        }
    }

    /** Declaring what exists changes nothing, but the broker objects if it differs. */
    void findConflicts() throws IOException, InterruptedException {
        List<Item> present = diff.listed.exchangesAndQueues().stream()
                .filter(item -> !diff.missing.contains(item))
                .toList();
        declare(present).forEach((item, no) -> {
            if (!no.forbidden()) {
                diff.declined(item, no);
            }
        });
    }

    /** An alternate exchange that the file does not list may still exist, with bindings that nothing shows. */
    void findUnlistedAlternates() throws IOException, InterruptedException {
        Set<String> unlisted = new HashSet<>(diff.alternates.values());
        unlisted.removeAll(diff.listed.exchangeNames());
        unlisted.removeAll(declarer.send(List.copyOf(unlisted), Declaration::findExchange, ALL)
                .declined()
                .keySet());
        diff.unreadExchanges.addAll(unlisted);
    }

    private int lookUp(List<Item> items, int mostDeclined) throws IOException, InterruptedException {
        Declarer.Results<Item> results = declarer.send(
                items,
                item -> item instanceof Queue queue
                        ? Declaration.findQueue(queue.name())
                        : Declaration.findExchange(((Exchange) item).name()),
                mostDeclined);
        results.declined().forEach((item, no) -> {
            if (no.notFound()) {
                diff.missing.add(item);
            }
        });
        return results.answered();
    }

    private void create(List<Item> missing) throws IOException, InterruptedException {
        Map<Item, Declined> declined = declare(missing);
        declined.forEach(diff::declined);
        for (Item item : missing) {
            if (!declined.containsKey(item)) {
                diff.created(item);
                countRepair.run();
                LOG.infof("Created the missing %s", item);
            }
        }
    }

    private <T extends Item> Map<T, Declined> declare(List<T> items) throws IOException, InterruptedException {
        return declarer.send(items, Item::declaration, ALL).declined();
    }
}

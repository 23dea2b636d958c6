package io.confirmgate.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Schema;
import io.confirmgate.access.AccessRules;
import io.confirmgate.access.Grant;
import io.confirmgate.message.BadInput;
import io.confirmgate.message.Destination;
import io.confirmgate.message.Message;
import io.confirmgate.message.Refusal;
import io.confirmgate.settings.Problems;
import io.confirmgate.settings.Sources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The compiled schemas, and which messages each applies to. */
public final class Schemas {
    private record Scope(String broker, String exchange) {}

    private record Rule(String name, Schema schema, List<Grant> destinations) {
        boolean appliesTo(Destination destination) {
            for (Grant grant : destinations) {
                if (grant.covers(destination)) {
                    return true;
                }
            }
            return false;
        }
    }

    private final Set<String> names;
    private final Map<Scope, List<Rule>> rules = new HashMap<>();

    /** Notes what is wrong as problems. */
    public Schemas(SchemaSettings settings, Set<String> brokers, Sources sources) {
        names = new TreeSet<>(settings.schemas().keySet());
        new TreeMap<>(settings.schemas()).forEach((name, given) -> add(name, given, brokers, sources));
    }

    public Set<String> names() {
        return names;
    }

    public boolean applyToAny(String broker, List<Message> messages) {
        return !rules.isEmpty()
                && messages.stream()
                        .anyMatch(message -> !rulesFor(broker, message).isEmpty());
    }

    /** Throws a {@link Refusal} for the first message that fails a schema. False if the budget ran out before the end. */
    public boolean check(String broker, List<Message> messages, boolean batch, Budget budget) {
        return budget.allows(() -> {
            for (int index = 0; index < messages.size(); index++) {
                Message message = messages.get(index);
                try {
                    budget.requireTimeLeft();
                    check(message, rulesFor(broker, message));
                } catch (Refusal refusal) {
                    throw batch ? refusal.inItem(index, "") : refusal.about(message.envelope());
                }
            }
        });
    }

    private static void check(Message message, List<Rule> applying) {
        JsonNode content = null;
        for (Rule rule : applying) {
            List<BadInput.Violation> errors;
            try {
                content = content == null ? Content.of(message) : content;
                errors = BoundedValidation.errorsOf(rule.schema, content);
            } catch (Unfit unfit) {
                errors = List.of(unfit.violation());
            } catch (StackOverflowError e) {
                if (!Budget.current().isLast()) {
                    throw new Budget.Spent();
                }
                errors = List.of(
                        new BadInput.Violation(
                                "",
                                "has a text that is too long for a pattern with a repeated group, or meets a $ref that leads back to itself"));
            }
            if (!errors.isEmpty()) {
                // The detail is logged, so it quotes nothing of the body.
                throw Refusal.bySchema(
                        rule.name, "The body does not satisfy the schema " + rule.name + "; see errors.", errors);
            }
        }
    }

    private List<Rule> rulesFor(String broker, Message message) {
        List<Rule> applying = new ArrayList<>(1);
        for (Rule rule :
                rules.getOrDefault(new Scope(broker, message.destination().exchange()), List.of())) {
            if (rule.appliesTo(message.destination())) {
                applying.add(rule);
            }
        }
        return applying;
    }

    private void add(String name, SchemaSettings.Named given, Set<String> brokers, Sources sources) {
        Problems problems = sources.problems();
        String prefix = "confirmgate.schemas." + name + ".";
        Map.of("file", given.file(), "applies-to", given.appliesTo()).forEach((field, value) -> {
            if (value.isEmpty()) {
                problems.add(prefix + field, "a schema needs one");
            }
        });
        String broker = AccessRules.brokerNamed(prefix + "broker", given.broker(), brokers, problems);
        List<Grant> destinations = problems.readList(prefix + "applies-to", given.appliesTo(), Grant::parse);
        given.file()
                .map(file -> problems.read(prefix + "file", () -> SchemaFiles.compile(file, sources.files())))
                .ifPresent(schema -> destinations.stream()
                        .map(Grant::exchange)
                        .distinct()
                        .forEach(exchange -> rules.computeIfAbsent(
                                        new Scope(broker, exchange), scope -> new ArrayList<>())
                                .add(new Rule(name, schema, destinations))));
    }
}

package io.confirmgate.message;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A queue in which parties take turns, one item each, however many each has waiting. Not thread-safe. */
public final class Turns<P, T> {
    private record Line<P, T>(P party, ArrayDeque<T> items) {}

    private final Map<P, Line<P, T>> lines = new HashMap<>();
    private final ArrayDeque<Line<P, T>> order = new ArrayDeque<>();

    public void add(P party, T item) {
        Line<P, T> line = lines.get(party);
        if (line == null) {
            line = new Line<>(party, new ArrayDeque<>(1));
            lines.put(party, line);
            order.add(line);
        }
        line.items.add(item);
    }

    public @Nullable T poll() {
        Line<P, T> line = order.poll();
        if (line == null) {
            return null;
        }
        if (line.items.size() == 1) {
            lines.remove(line.party);
        } else {
            order.add(line);
        }
        return line.items.remove();
    }

    public boolean isEmpty() {
        return order.isEmpty();
    }

    public void removeIf(Predicate<T> gone) {
        order.forEach(line -> line.items.removeIf(gone));
        order.removeIf(line -> line.items.isEmpty());
        lines.values().removeIf(line -> line.items.isEmpty());
    }
}

package io.confirmgate.message;

import java.util.List;

/** One layer on the way to the broker. */
public interface Publisher {
    /** Settles each attempt, now or later, and keeps the order of those to one exchange. Never blocks. */
    void publish(List<Attempt> attempts);
}

package io.confirmgate.message;

import java.util.ArrayList;
import java.util.List;

/** The end of a stack of publishers: it keeps the attempts for the test to settle. */
public final class Recording implements Publisher {
    public final List<Attempt> attempts = new ArrayList<>();

    @Override
    public void publish(List<Attempt> more) {
        attempts.addAll(more);
    }
}

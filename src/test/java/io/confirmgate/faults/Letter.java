package io.confirmgate.faults;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** One client's message id: every request made for it, and the copies that reached a queue. */
final class Letter {
    /** Stands for a status when the connection failed before an answer. */
    static final int NO_ANSWER = 0;

    /** What an answer says beyond its status. */
    enum Detail {
        NONE,
        DUPLICATE,
        /** A 504 for a message that was written, and whose verdict is still to come. */
        UNCONFIRMED,
        /** A 504 for a message whose verdict will never come. */
        CHANNEL_LOST
    }

    /** The status is this id's own, in a batch too. Times are epoch milliseconds, to compare with the gateways' logs. */
    record Request(int gateway, int status, Detail detail, long start, long end) {
        long millis() {
            return end - start;
        }

        @Override
        public String toString() {
            return "%d%s from gateway %d, %s + %d ms"
                    .formatted(
                            status,
                            detail == Detail.NONE ? "" : " " + detail,
                            gateway,
                            Instant.ofEpochMilli(start),
                            millis());
        }
    }

    final String client;
    final String id;
    final Format format;
    /** Its caller retries until it gets a 202. */
    final boolean retried;

    final List<Request> requests = new ArrayList<>(1);
    /** The outcomes that the gateways' audit logs gave it after a 504, other than "confirmed". */
    final List<String> lateVerdicts = new ArrayList<>();
    /** One for each copy; empty text for a copy that had none. */
    final List<String> dedupIds = new ArrayList<>(1);
    /** Another message that had one of these dedup ids first. */
    Letter mistakenFor;

    Letter(String client, String id, Format format, boolean retried) {
        this.client = client;
        this.id = id;
        this.format = format;
        this.retried = retried;
    }

    int copies() {
        return dedupIds.size();
    }

    boolean confirmed() {
        return requests.stream().anyMatch(request -> request.status() == 202);
    }

    long closedAt() {
        return requests.stream().mapToLong(Request::end).max().orElse(0);
    }

    @Override
    public String toString() {
        return "%s of %s (%s) has the copies %s after %s and the late verdicts %s%s"
                .formatted(
                        id,
                        client,
                        format,
                        dedupIds,
                        requests,
                        lateVerdicts,
                        mistakenFor == null ? "" : ", like " + mistakenFor.id + " of " + mistakenFor.client);
    }
}

package io.confirmgate.http.reply;

import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import java.util.List;

/** The one table from outcomes to HTTP. */
final class Statuses {
    /** What a caller must act on first comes first. */
    private static final List<Integer> BATCH_PRECEDENCE =
            List.of(504, 503, 429, 502, 409, 404, 403, 413, 400, 422, 202);

    private Statuses() {}

    static int of(Kind kind) {
        return switch (kind) {
            case CONFIRMED -> 202;
            case INVALID -> 400;
            case UNAUTHENTICATED -> 401;
            case FORBIDDEN -> 403;
            case EXCHANGE_NOT_FOUND -> 404;
            case CONFLICT -> 409;
            case TOO_LARGE -> 413;
            case UNROUTABLE -> 422;
            case RATE_LIMITED -> 429;
            case NACKED -> 502;
            case NOT_SENT -> 503;
            case UNKNOWN -> 504;
        };
    }

    static String titleOf(Kind kind) {
        return switch (kind) {
            case CONFIRMED -> "Confirmed";
            case INVALID -> "Invalid request";
            case UNAUTHENTICATED -> "Not authenticated";
            case FORBIDDEN -> "Forbidden";
            case EXCHANGE_NOT_FOUND -> "Exchange not found";
            case CONFLICT -> "Message id in use";
            case TOO_LARGE -> "Too large";
            case UNROUTABLE -> "No queue matched";
            case NACKED -> "Refused by a queue";
            case RATE_LIMITED -> "Over the rate limit";
            case NOT_SENT -> "Not sent";
            case UNKNOWN -> "Outcome unknown";
        };
    }

    /** The index of the item that gives a batch its status. */
    static int decidingItem(List<Outcome> outcomes) {
        int deciding = 0;
        for (int i = 1; i < outcomes.size(); i++) {
            Kind kind = outcomes.get(i).kind();
            if (kind != outcomes.get(deciding).kind()
                    && rank(kind) < rank(outcomes.get(deciding).kind())) {
                deciding = i;
            }
        }
        return deciding;
    }

    private static int rank(Kind kind) {
        return BATCH_PRECEDENCE.indexOf(of(kind));
    }
}

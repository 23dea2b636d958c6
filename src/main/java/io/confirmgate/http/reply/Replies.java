package io.confirmgate.http.reply;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.confirmgate.message.BadInput;
import io.confirmgate.message.Envelope;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Outcome.Kind;
import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes outcomes as responses. */
public final class Replies {
    private static final JsonFactory JSON = new JsonFactory();

    private interface Fields {
        void write(JsonGenerator json) throws IOException;
    }

    private Replies() {}

    public static Reply single(@Nullable Envelope message, Outcome outcome) {
        return single(Statuses.of(outcome.kind()), message, outcome);
    }

    /** For a request that names no endpoint. */
    public static Reply misdirected(int status, String detail) {
        return single(status, null, Outcome.of(Kind.INVALID, detail));
    }

    public static Reply batch(List<Message> messages, List<Outcome> outcomes) {
        int deciding = Statuses.decidingItem(outcomes);
        Outcome worst = outcomes.isEmpty() ? Outcome.CONFIRMED : outcomes.get(deciding);
        int status = Statuses.of(worst.kind());
        return reply(status, worst, messages.size() == 1 ? messages.get(0).envelope() : null, json -> {
            json.writeStringField("outcome", worst.kind().label());
            if (!worst.is(Kind.CONFIRMED)) {
                long failed = outcomes.stream()
                        .filter(outcome -> !outcome.is(Kind.CONFIRMED))
                        .count();
                writeProblem(json, status, worst.kind());
                writeFailure(
                        json,
                        worst,
                        failed + " of " + outcomes.size() + " items are not confirmed; see results. Item " + deciding
                                + ": ");
            }
            json.writeArrayFieldStart("results");
            for (int i = 0; i < outcomes.size(); i++) {
                json.writeStartObject();
                json.writeNumberField("status", Statuses.of(outcomes.get(i).kind()));
                writeOutcome(json, messages.get(i).envelope(), outcomes.get(i));
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    /** In the management plugin's shape. */
    public static Reply compat(@Nullable Envelope message, Outcome outcome) {
        boolean answered = outcome.is(Kind.CONFIRMED) || outcome.is(Kind.UNROUTABLE);
        Buffer body = object(json -> {
            if (answered) {
                json.writeBooleanField("routed", outcome.is(Kind.CONFIRMED));
            } else {
                json.writeStringField("error", outcome.kind().label());
                json.writeStringField("reason", outcome.detail());
                if (outcome.badInput() != null) {
                    writeBadInput(json, outcome.badInput());
                }
            }
        });
        return new Reply(answered ? 200 : Statuses.of(outcome.kind()), outcome, idOf(message), Reply.JSON, body);
    }

    private static Reply single(int status, @Nullable Envelope message, Outcome outcome) {
        return reply(status, outcome, message, json -> {
            if (!outcome.is(Kind.CONFIRMED)) {
                writeProblem(json, status, outcome.kind());
            }
            writeOutcome(json, message, outcome);
        });
    }

    private static void writeProblem(JsonGenerator json, int status, Kind kind) throws IOException {
        json.writeStringField("type", "urn:confirmgate:outcome:" + kind.label());
        json.writeStringField("title", Statuses.titleOf(kind));
        json.writeNumberField("status", status);
    }

    private static void writeOutcome(JsonGenerator json, @Nullable Envelope message, Outcome outcome)
            throws IOException {
        json.writeStringField("outcome", outcome.kind().label());
        if (message != null) {
            json.writeStringField("messageId", message.id());
        }
        if (outcome.is(Kind.CONFIRMED)) {
            json.writeBooleanField("duplicate", outcome.duplicate());
            return;
        }
        writeFailure(json, outcome, "");
        if (outcome.badInput() != null) {
            writeBadInput(json, outcome.badInput());
        }
        Outcome.Returned returned = outcome.returned();
        if (returned != null && message != null) {
            json.writeStringField("exchange", message.destination().exchange());
            json.writeStringField("routingKey", message.destination().routingKey());
            json.writeNumberField("replyCode", returned.replyCode());
            json.writeStringField("replyText", returned.replyText());
            if (returned.parking() != null) {
                json.writeBooleanField("parked", returned.parking().parked());
            }
        }
    }

    private static void writeBadInput(JsonGenerator json, BadInput input) throws IOException {
        if (input.item() != null) {
            json.writeNumberField("item", input.item());
        }
        if (input.schema() != null) {
            json.writeStringField("schema", input.schema());
            json.writeArrayFieldStart("errors");
            for (BadInput.Violation error : input.errors()) {
                json.writeStartObject();
                json.writeStringField("pointer", error.pointer());
                json.writeStringField("detail", error.detail());
                json.writeEndObject();
            }
            json.writeEndArray();
        }
    }

    private static void writeFailure(JsonGenerator json, Outcome outcome, String preface) throws IOException {
        json.writeBooleanField("retryable", outcome.kind().retryable());
        json.writeStringField("detail", preface + outcome.detail());
        if (outcome.reason() != null) {
            json.writeStringField("reason", outcome.reason().label());
        }
    }

    private static Reply reply(int status, Outcome outcome, @Nullable Envelope message, Fields fields) {
        return new Reply(
                status,
                outcome,
                idOf(message),
                outcome.is(Kind.CONFIRMED) ? Reply.JSON : Reply.PROBLEM,
                object(fields));
    }

    private static @Nullable String idOf(@Nullable Envelope message) {
        return message == null ? null : message.id();
    }

    private static Buffer object(Fields fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(0);
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            fields.write(json);
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Buffer.buffer(bytes.toByteArray());
    }
}

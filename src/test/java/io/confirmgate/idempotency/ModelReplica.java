package io.confirmgate.idempotency;

import io.confirmgate.admission.Admission;
import io.confirmgate.admission.Limits;
import io.confirmgate.admission.ManualLoop;
import io.confirmgate.admission.Submissions;
import io.confirmgate.admission.Workers;
import io.confirmgate.message.Attempt;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Message;
import io.confirmgate.message.Outcome;
import io.confirmgate.message.Recording;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One gateway's handling of ids, in which nothing moves until the test takes the next step. */
final class ModelReplica implements IdStore {
    private static final Digest BROKER = new Digest(1, 2);

    private record Call(List<Step> steps, Consumer<List<String>> callback) {}

    final Recording unwritten = new Recording();
    final List<Attempt> written = new ArrayList<>();
    final ManualLoop loop = new ManualLoop();
    final Set<String> tokens = new HashSet<>();
    boolean paused;
    int calls;

    private final ArrayDeque<Call> sent = new ArrayDeque<>();
    private final ArrayDeque<Runnable> answered = new ArrayDeque<>();
    private final List<Runnable> timers = new ArrayList<>();
    private final RetryTable table = new RetryTable(Duration.ofDays(1), 1000);
    private final SharedIds shared = new SharedIds(this);
    private final Doubts doubts = new Doubts(table, shared, name -> BROKER);
    private final Admission admission;

    ModelReplica(Limits limits) {
        admission = new Admission(
                limits,
                new IdempotentPublisher(unwritten, table, shared, () -> BROKER),
                new Workers(Runnable::run),
                late -> {});
    }

    void post(Message message, Consumer<Outcome> reply) {
        Submissions.submit(
                admission,
                loop,
                Submissions.CLIENT,
                List.of(message),
                outcomes -> review(message, outcomes.get(0), reply));
    }

    void review(Message message, Outcome outcome, Consumer<Outcome> reply) {
        doubts.review(Submissions.CLIENT, List.of(message), List.of(outcome), loop)
                .onSuccess(told -> reply.accept(told.get(0)));
    }

    @Override
    public void run(List<Step> steps, Consumer<List<String>> answers) {
        calls++;
        steps.forEach(step -> tokens.add(step.instruction().split(" ", -1)[2]));
        sent.add(new Call(steps, answers));
    }

    @Override
    public void later(Duration delay, Runnable task) {
        timers.add(task);
    }

    /** Redis takes the next call. The answer is null if it has failed. */
    void reachRedis(Function<List<Step>, List<String>> redis) {
        Call call = sent.poll();
        if (call != null) {
            List<String> answers = redis.apply(call.steps);
            answered.add(() -> call.callback.accept(answers));
        }
    }

    void hearRedis() {
        Objects.requireNonNullElse(answered.poll(), () -> {}).run();
    }

    void fireTimers() {
        List<Runnable> due = List.copyOf(timers);
        timers.clear();
        due.forEach(Runnable::run);
    }

    Stream<String> idsInUnsentCalls(Set<String> ids, Function<String, Hashes> hashes) {
        Set<String> keys = sent.stream()
                .flatMap(call -> call.steps.stream())
                .map(Step::key)
                .collect(Collectors.toSet());
        return ids.stream()
                .filter(id -> keys.contains(
                        SharedIds.redisKey(BROKER, hashes.apply(id).key())));
    }

    boolean talksToRedis() {
        return !sent.isEmpty() || !answered.isEmpty();
    }

    long pending() {
        return admission.capacity().pendingMessages();
    }
}

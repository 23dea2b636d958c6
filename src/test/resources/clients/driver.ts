// Makes one call with the generated TypeScript client. GeneratedClientsIT describes the arguments and the output.
import { Batch, BatchConfirmation, Configuration, Confirmation } from "./client";
import { ProblemFromJSON, PublishingApi, ResponseError, Result } from "./client";

declare const process: { argv: string[] };

const [url, key, call, exchange, queue] = process.argv.slice(2);
const api = new PublishingApi(new Configuration({ basePath: url, accessToken: key }));

const order = { note: 'é <&> "☃"', amount: 199.5, lines: [1, { gift: true }], coupon: null, extras: {} };
const headers = { tenant: "a&b=c +é%", retries: 3, ratio: 0.5, urgent: true, tags: ["a", 1] };
const events = [{ id: "e-1", kind: "created", coupon: null }, { id: 2, kind: "paid" }];
const batch: Batch = {
  messages: [
    { exchange, routingKey: "created", messageId: "b-1", json: order, headers, persistent: false },
    { queue, messageId: "b-2", base64: "AP+A", contentType: "image/png" },
    { queue, messageId: "b-3", text: "héllo" },
  ],
};

function show(...values: unknown[]) {
  console.log(JSON.stringify(values));
}

function showResults(results: Result[] = []) {
  results.forEach((result) => show(result.status, result.outcome, result.messageId, result.duplicate, result.retryable));
}

function showOne(answer: Confirmation) {
  show(answer.outcome, answer.messageId, answer.duplicate);
}

function showMany(answer: BatchConfirmation) {
  show(answer.outcome);
  showResults(answer.results);
}

const calls: Record<string, () => Promise<void>> = {
  "message": () => api.publishToExchange({
    exchange, routingKey: "a b+é", idempotencyKey: "m-1", headers: JSON.stringify(headers),
    priority: 0, ttlMs: 315360000000, persistent: false, republish: false, body: order,
  }).then(showOne),
  "no-options": () => api.publishToQueue({ queue, body: order }).then(showOne),
  "bytes": () => api.publishToQueue(
    { queue, body: new Blob([new Uint8Array([0x00, 0xff, 0x80])]) },
    async ({ init }) => ({ headers: { ...init.headers, "Content-Type": "image/png" } }),
  ).then(showOne),
  "batch": () => api.publishBatch({ batch }).then(showMany),
  "batch-again": () => api.publishBatch({ batch, republish: true }).then(showMany),
  "events": () => api.publishEventsToExchange({
    exchange, requestBody: events, messageIdFrom: "/id", routingKeyFrom: "/kind", headers: JSON.stringify(headers),
  }).then(showMany),
  "queue-events": () => api.publishEventsToQueue({ queue, requestBody: events, messageIdFrom: "/id" }).then(showMany),
};

calls[call]().catch(async (failure) => {
  if (!(failure instanceof ResponseError)) throw failure;
  const problem = ProblemFromJSON(await failure.response.json());
  show(problem.status, problem.outcome, problem.retryable, problem.messageId);
  showResults(problem.results);
});

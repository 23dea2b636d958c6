#!/usr/bin/env node
// Publishes a JSON file, retrying under one id. Needs Node 18 or later and no packages.
//   examples/publish.mjs URL FILE [ID]        CONFIRMGATE_KEY holds the API key, if one is needed.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

/** Resolves on 202. If it throws, the caller still owns the message. */
async function publish(url, body, messageId, attempts = 10) {
  // The id is chosen before the first attempt, so a retry after a lost answer is recognised.
  const headers = { "Content-Type": "application/json", "Idempotency-Key": messageId };
  if (process.env.CONFIRMGATE_KEY) headers.Authorization = `Bearer ${process.env.CONFIRMGATE_KEY}`;
  let pause = 0;
  for (let attempt = 0; attempt < attempts; attempt++) {
    await sleep(1000 * pause);
    let answer, text;
    try {
      answer = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(30_000) });
      text = await answer.text();
    } catch (error) {
      console.error(`no answer: ${error.cause ?? error}`);
      pause = 1;
      continue;
    }
    if (answer.status === 202) return text;
    if (answer.status < 500 && answer.status !== 429) throw new Error(`${answer.status} ${text}`);
    console.error(`${answer.status} ${text}`);
    pause = Number(answer.headers.get("Retry-After")) || 1;
  }
  throw new Error(`gave up on ${messageId}; send it again under that id`);
}

const [url, file, messageId = randomUUID()] = process.argv.slice(2);
try {
  console.log(await publish(url, await readFile(file), messageId));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

// Signs deliveries with the providers' own libraries.
//   node sign.mjs NODE_MODULES FILE     FILE holds a JSON array of {scheme, secret, id, body, seconds}
// Prints a JSON array with the signature's headers for each.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [modules, file] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const { webhooks: stripe } = require("stripe");
const { Webhook } = require("standardwebhooks");
const octokit = await import(`${modules}/@octokit/webhooks-methods/dist-node/index.js`);

const signers = {
  github: async ({ secret, id, body }) => ({
    "X-Hub-Signature-256": await octokit.sign(secret, body),
    "X-GitHub-Delivery": id,
    "X-GitHub-Event": "order.paid",
  }),
  stripe: ({ secret, body, seconds }) => ({
    "Stripe-Signature": stripe.generateTestHeaderString({ payload: body, secret, timestamp: seconds }),
  }),
  standard: ({ secret, id, body, seconds }) => ({
    "webhook-id": id,
    "webhook-timestamp": String(seconds),
    "webhook-signature": new Webhook(secret).sign(id, new Date(1000 * seconds), body),
  }),
};

const deliveries = JSON.parse(readFileSync(file, "utf8"));
console.log(JSON.stringify(await Promise.all(deliveries.map((delivery) => signers[delivery.scheme](delivery)))));

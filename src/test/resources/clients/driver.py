"""Makes one call with the generated Python client. GeneratedClientsIT describes the arguments and the output."""

import json
import sys

from openapi_client import ApiClient, ApiException, Batch, BatchItem, Configuration, Confirmation, Problem, PublishingApi

url, key, call, exchange, queue = sys.argv[1:]
api = PublishingApi(ApiClient(Configuration(host=url, access_token=key)))

order = {"note": 'é <&> "☃"', "amount": 199.5, "lines": [1, {"gift": True}], "coupon": None, "extras": {}}
headers = {"tenant": "a&b=c +é%", "retries": 3, "ratio": 0.5, "urgent": True, "tags": ["a", 1]}
events = [{"id": "e-1", "kind": "created", "coupon": None}, {"id": 2, "kind": "paid"}]
batch = Batch(messages=[
    BatchItem(exchange=exchange, routing_key="created", message_id="b-1", json=order, headers=headers, persistent=False),
    BatchItem(queue=queue, message_id="b-2", base64="AP+A", content_type="image/png"),
    BatchItem(queue=queue, message_id="b-3", text="héllo"),
])

calls = {
    "message": lambda: api.publish_to_exchange(
        exchange, routing_key="a b+é", idempotency_key="m-1", headers=json.dumps(headers),
        priority=0, ttl_ms=315360000000, persistent=False, republish=False, body=order),
    "no-options": lambda: api.publish_to_queue(queue, body=order),
    "bytes": lambda: api.publish_to_queue(queue, body=b"\x00\xff\x80", _content_type="image/png"),
    "batch": lambda: api.publish_batch(batch),
    "batch-again": lambda: api.publish_batch(batch, republish=True),
    "events": lambda: api.publish_events_to_exchange(
        exchange, events, message_id_from="/id", routing_key_from="/kind", headers=json.dumps(headers)),
    "queue-events": lambda: api.publish_events_to_queue(queue, events, message_id_from="/id"),
}


def show(*values):
    print(json.dumps(values))


try:
    answer = calls[call]()
except ApiException as failure:
    answer = failure.data

if isinstance(answer, Problem):
    show(answer.status, answer.outcome, answer.retryable, answer.message_id)
elif isinstance(answer, Confirmation):
    show(answer.outcome, answer.message_id, answer.duplicate)
else:
    show(answer.outcome)
for result in answer.results or []:
    show(result.status, result.outcome, result.message_id, result.duplicate, result.retryable)

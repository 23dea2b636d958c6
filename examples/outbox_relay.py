#!/usr/bin/env python3
"""Relays the rows of a SQLite outbox (outbox.sql) to the gateway. Standard library only.

    examples/outbox_relay.py DATABASE GATEWAY_URL     CONFIRMGATE_KEY holds the API key, if one is needed.

It may be killed at any moment: a row keeps its id, and is sent again until its 202 has been recorded.
"""
import http.client
import json
import os
import sqlite3
import sys
import time
import urllib.error
import urllib.request

WAITING = """SELECT position, message_id, exchange, routing_key, body FROM outbox
             WHERE sent_at IS NULL AND refusal IS NULL ORDER BY position LIMIT 100"""


def post(gateway, rows):
    """Returns a result for each row (none if the whole batch must be repeated) and the seconds to wait."""
    messages = [
        {"messageId": id, "exchange": exchange, "routingKey": key, "text": body, "contentType": "application/json"}
        for _, id, exchange, key, body in rows
    ]
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("CONFIRMGATE_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    request = urllib.request.Request(f"{gateway}/v1/batches", json.dumps({"messages": messages}).encode(), headers)
    try:
        answer = urllib.request.urlopen(request, timeout=30)
    except urllib.error.HTTPError as failure:
        answer = failure  # a failed batch has results too
    with answer:
        verdict = json.load(answer)
    if answer.status != 202:
        print(answer.status, verdict.get("detail"), file=sys.stderr)
    if "results" not in verdict and answer.status < 500 and answer.status != 429:
        sys.exit(f"The batch from position {rows[0][0]} was refused whole. Fix it and start the relay again.")
    return verdict.get("results", []), int(answer.headers.get("Retry-After", answer.status >= 500))


def relay(db, gateway):
    while True:
        rows = db.execute(WAITING).fetchall()
        try:
            results, pause = post(gateway, rows) if rows else ([], 0.2)
        except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
            print("no answer:", error, file=sys.stderr)
            results, pause = [], 1
        with db:
            for (position, *_), result in zip(rows, results):
                if result["status"] == 202:
                    db.execute("UPDATE outbox SET sent_at = datetime('now') WHERE position = ?", [position])
                elif not result["retryable"]:
                    db.execute("UPDATE outbox SET refusal = ? WHERE position = ?", [result["detail"], position])
        time.sleep(pause)


if __name__ == "__main__":
    database, gateway = sys.argv[1:]
    relay(sqlite3.connect(database, timeout=30), gateway)

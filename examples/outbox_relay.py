#!/usr/bin/env python3
"""Relays the rows of an outbox to the gateway. SQLite needs only the standard library, and PostgreSQL needs psycopg 3.

    examples/outbox_relay.py DATABASE GATEWAY_URL     CONFIRMGATE_KEY holds the API key, if one is needed.

DATABASE is a SQLite file (outbox.sql) or a postgresql:// URI (outbox_postgresql.sql).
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

BATCH = 100
WAITING = """SELECT position, CAST(message_id AS TEXT), exchange, routing_key, CAST(body AS TEXT) FROM outbox
             WHERE sent_at IS NULL AND refusal IS NULL ORDER BY position LIMIT ?"""
SENT = "UPDATE outbox SET sent_at = CURRENT_TIMESTAMP, refusal = NULL WHERE position = ?"
SET_ASIDE = "UPDATE outbox SET refusal = ? WHERE position = ? AND sent_at IS NULL"


def post(gateway, rows):
    """Returns the status, the answer's body and the seconds to wait. No answer proves as little as a 504."""
    messages = [
        {"messageId": id, "exchange": exchange, "routingKey": key, "text": body, "contentType": "application/json"}
        for _, id, exchange, key, body in rows
    ]
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("CONFIRMGATE_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    request = urllib.request.Request(f"{gateway}/v1/batches", json.dumps({"messages": messages}).encode(), headers)
    try:
        try:
            answer = urllib.request.urlopen(request, timeout=30)
        except urllib.error.HTTPError as failure:
            answer = failure  # a failed batch has results too
        with answer:
            if answer.status == 413 and "Confirmgate-Outcome" not in answer.headers:
                return 413, {"detail": "Too large for a proxy in front of the gateway."}, 0
            return answer.status, json.load(answer), int(answer.headers.get("Retry-After", answer.status >= 500))
    except (OSError, http.client.HTTPException, ValueError) as error:
        return 504, {"detail": f"no answer: {error}"}, 1


def relay(db, execute, waiting, gateway):
    def set_aside(row, refusal):
        print(f"row {row[0]} is set aside: {refusal['detail']}", file=sys.stderr)
        execute(SET_ASIDE, [refusal["detail"], row[0]])

    size = BATCH
    while True:
        pause = 0.2
        if rows := execute(waiting, [size]).fetchall():
            status, verdict, pause = post(gateway, rows)
            if status >= 500 or status == 429:
                print("will retry:", verdict.get("detail"), file=sys.stderr)
            if "results" in verdict:
                size = min(size + 1, BATCH)
                for row, result in zip(rows, verdict["results"]):
                    if result["status"] == 202:
                        execute(SENT, [row[0]])
                    elif not result["retryable"]:
                        set_aside(row, result)
            elif "item" in verdict:  # nothing was published, so the other rows go in the next batch
                set_aside(rows[verdict["item"]], verdict)
            elif status == 413 and len(rows) == 1:
                set_aside(rows[0], verdict)
            elif status == 413 or verdict.get("reason") == "slow-upload":
                size = max(len(rows) // 2, 1)
            elif status < 500 and status != 429:  # such as a wrong key, which is no row's fault
                sys.exit(f"{status} {verdict.get('detail')}\nNo row was set aside. Fix it and start the relay again.")
        db.commit()
        time.sleep(pause)


def from_sqlite(file, gateway):
    db = sqlite3.connect(file, timeout=30)
    # Text that is not UTF-8 would fail the whole query. This way the gateway refuses just its row.
    db.text_factory = lambda text: text.decode(errors="surrogateescape")
    relay(db, db.execute, WAITING, gateway)


def from_postgresql(uri, gateway):
    import psycopg

    def execute(statement, values):
        return db.execute(statement.replace("?", "%s"), values)

    while True:
        try:
            with psycopg.connect(uri, connect_timeout=10) as db:
                # Other relays skip our rows until we commit or die. The timeout frees them if we hang.
                db.execute("SET idle_in_transaction_session_timeout = '60s'")
                relay(db, execute, WAITING + " FOR UPDATE SKIP LOCKED", gateway)
        except (psycopg.OperationalError, psycopg.errors.IdleInTransactionSessionTimeout) as error:
            print("reconnecting:", error, file=sys.stderr)
            time.sleep(1)


if __name__ == "__main__":
    database, gateway = sys.argv[1:]
    (from_postgresql if database.startswith(("postgresql://", "postgres://")) else from_sqlite)(database, gateway)

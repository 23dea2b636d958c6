#!/usr/bin/env python3
"""Processes each order once, however often it is delivered. Needs pika.

    examples/consumer.py DATABASE AMQP_URI QUEUE
"""
import json
import sqlite3
import sys
import time

import pika

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS seen (dedup_id TEXT PRIMARY KEY NOT NULL);
CREATE TABLE IF NOT EXISTS shipments (order_id TEXT NOT NULL);
"""


def dedup_id(properties):
    # message_id is not enough: two senders, routing keys or event sources may each use the same one.
    # It serves only for a message that has no stamp, such as one from an AMQP client.
    return (properties.headers or {}).get("x-confirmgate-dedup-id", properties.message_id)


def process(db, key, body):
    # The id and the effect commit together, so a crash leaves both or neither.
    with db:
        if db.execute("INSERT INTO seen VALUES (?) ON CONFLICT DO NOTHING", [key]).rowcount:
            db.execute("INSERT INTO shipments VALUES (?)", [json.loads(body)["orderId"]])


def consume(db, uri, queue):
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        channel.basic_qos(prefetch_count=100)
        for delivery, properties, body in channel.consume(queue):
            try:
                process(db, dedup_id(properties), body)
            except (ValueError, KeyError, TypeError, sqlite3.IntegrityError) as error:
                print(f"rejecting {properties.message_id}: {error!r}", file=sys.stderr)
                channel.basic_reject(delivery.delivery_tag, requeue=False)  # to the dead-letter exchange, if any
            else:
                channel.basic_ack(delivery.delivery_tag)  # only after the commit


if __name__ == "__main__":
    database, uri, queue = sys.argv[1:]
    db = sqlite3.connect(database, timeout=30)
    db.executescript(SCHEMA)
    while True:
        try:
            consume(db, uri, queue)
        except pika.exceptions.AMQPError as error:
            print(f"reconnecting: {error!r}", file=sys.stderr)
        time.sleep(1)

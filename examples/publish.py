#!/usr/bin/env python3
"""Publishes a JSON file, retrying under one id. Standard library only.

    examples/publish.py URL FILE [ID]        CONFIRMGATE_KEY holds the API key, if one is needed.
"""
import http.client
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
from pathlib import Path


class NotPublished(Exception):
    """No 202 came: the caller still owns the message."""


def publish(url, body, message_id, attempts=10):
    # The id is chosen before the first attempt, so a retry after a lost answer is recognised.
    headers = {"Content-Type": "application/json", "Idempotency-Key": message_id}
    if key := os.environ.get("CONFIRMGATE_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    pause = 0
    for _ in range(attempts):
        time.sleep(pause)
        try:
            with urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=30) as answer:
                return answer.read().decode()
        except urllib.error.HTTPError as answer:
            failure = f"{answer.code} {answer.read().decode()}"
            if answer.code < 500 and answer.code != 429:
                raise NotPublished(failure) from None
            pause = int(answer.headers.get("Retry-After", 1))
        except (OSError, http.client.HTTPException) as error:
            failure, pause = f"no answer: {error}", 1
        print(failure, file=sys.stderr)
    raise NotPublished(f"gave up on {message_id}; send it again under that id")


if __name__ == "__main__":
    url, file, *given_id = sys.argv[1:]
    try:
        print(publish(url, Path(file).read_bytes(), given_id[0] if given_id else str(uuid.uuid4())))
    except NotPublished as error:
        sys.exit(str(error))

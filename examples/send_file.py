#!/usr/bin/env python3
"""Sends a file with one JSON event a line, gzipped or not, in parallel batches. Standard library only.

URL ends in /v1/exchanges/NAME/batches or /v1/queues/NAME/batches, and may have a query.
CONFIRMGATE_KEY holds the API key, if one is needed. After a kill, run the same command again.
"""
import argparse
import gzip
import hashlib
import http.client
import json
import os
import queue
import re
import sqlite3
import sys
import threading
import time
import urllib.error
import urllib.request
import uuid
import zlib

BATCH_EVENTS, BATCH_CHARACTERS, LONGEST_LINE = 500, 500_000, 10 << 20

# The gateway derives each id from the batch's key and body, so a resumed run must repeat both exactly.
# That is why every change to a batch is written here before the changed batch is sent.
SCHEMA = """
CREATE TABLE IF NOT EXISTS job (one PRIMARY KEY, key, fingerprint, url);
CREATE TABLE IF NOT EXISTS batches (name PRIMARY KEY, state);
CREATE TABLE IF NOT EXISTS refused (line INTEGER PRIMARY KEY, why);
"""


class Stop(Exception):
    """A fault that is not one line's."""


def read_events(path):
    """Yields the number and text of each line that is not blank. The text is None for an overlong one."""
    with open(path, "rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
            if len(line) == LONGEST_LINE and not line.endswith("\n"):
                while line and not line.endswith("\n"):
                    line = file.readline(LONGEST_LINE)
                yield number, None
            elif text := line.strip():
                yield number, text


def read_batches(path):
    batch, size = [], 0
    for number, text in read_events(path):
        batch.append((number, text))
        size += len(text or "")
        if len(batch) == BATCH_EVENTS or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def fault_in(text):
    """Half a value or two values on a line would put the gateway's items out of step with our lines."""
    if text is None:
        return "The line is too long for a message."
    try:
        text.encode()
        json.loads(text, parse_int=str)
    except UnicodeError:
        return "The line is not UTF-8."
    except (ValueError, RecursionError) as error:
        return f"The line is not one JSON value: {getattr(error, 'msg', error)}."


def post(url, key, body):
    """Repeats the request until repeating cannot help. Returns the status and the answer's body."""
    headers = {"Content-Type": "application/x-ndjson", "Idempotency-Key": key}
    if api_key := os.environ.get("CONFIRMGATE_KEY"):
        headers["Authorization"] = f"Bearer {api_key}"
    while True:
        try:
            try:
                answer = urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=60)
            except urllib.error.HTTPError as failure:
                answer = failure  # a failed batch has results too
            with answer:
                ours = "Confirmgate-Outcome" in answer.headers
                verdict = json.load(answer) if ours else {"detail": "The answer is not the gateway's."}
            if answer.status < 500 and answer.status != 429:
                return answer.status, verdict
            trouble, pause = f"{answer.status} {verdict['detail']}", int(answer.headers.get("Retry-After", 1))
        except (OSError, http.client.HTTPException) as error:
            trouble, pause = f"no answer: {error}", 1
        say(f"will retry: {trouble}")
        time.sleep(pause)


class Job:
    def __init__(self, progress_file, fingerprint, url):
        self.url, self.lock = url, threading.Lock()
        self.db = sqlite3.connect(progress_file, check_same_thread=False)
        self.db.executescript(SCHEMA)
        self.sql("INSERT OR IGNORE INTO job VALUES (1, ?, ?, ?)", uuid.uuid4().hex, fingerprint, url)
        [(self.key, first_fingerprint, first_url)] = self.sql("SELECT key, fingerprint, url FROM job")
        if (first_fingerprint, first_url) != (fingerprint, url):
            other = f"another URL, {first_url}" if first_url != url else "a file with other content"
            raise Stop(f"{progress_file} was begun with {other}. Delete it to send every line as a new event.")

    def sql(self, statement, *values):
        with self.lock, self.db:
            return self.db.execute(statement, values).fetchall()

    def record(self, name, state, refusals=()):
        with self.lock, self.db:
            self.db.execute("REPLACE INTO batches VALUES (?, ?)", [name, state])
            self.db.executemany("REPLACE INTO refused VALUES (?, ?)", refusals)

    def send(self, name, batch):
        while (state := self.sql("SELECT max(state) FROM batches WHERE name = ?", name)[0][0]) is None:
            refused = dict(self.sql("SELECT * FROM refused WHERE line BETWEEN ? AND ?", batch[0][0], batch[-1][0]))
            self.record(name, *self.attempt(name, [event for event in batch if event[0] not in refused]))
        if state == "split":
            self.send(name + "a", batch[: len(batch) // 2])
            self.send(name + "b", batch[len(batch) // 2 :])

    def attempt(self, name, events):
        """Returns the batch's new state (None to try again) and the lines that were refused."""
        if not events:
            return "done", []
        if faults := [(number, fault) for number, text in events if (fault := fault_in(text))]:
            return None, faults
        status, verdict = post(self.url, f"{self.key}-{name}", "\n".join(text for _, text in events).encode())
        if "results" in verdict:
            results = zip(events, verdict["results"])
            return "done", [(number, self.why(result)) for (number, _), result in results if result["status"] != 202]
        if "item" in verdict:  # nothing was published, so the other lines may take new ids
            return None, [(events[verdict["item"]][0], self.why(verdict))]
        if status == 413:
            return ("split", []) if len(events) > 1 else ("done", [(events[0][0], verdict["detail"])])
        raise Stop(f"{status} {verdict['detail']}")

    def why(self, refusal):
        # The gateway counts items and lines within the batch, which would mislead here.
        detail = re.sub(r"^Item \d+[^:]*: | at line \d+, column \d+", "", refusal["detail"])
        if refusal["status"] == 404 or (refusal["status"] in (403, 422) and "routingKeyFrom=" not in self.url):
            raise Stop(f"{refusal['status']} {detail}")  # the destination is at fault, and every line shares it
        return detail


def say(text, end="\n"):
    sys.stderr.write(f"\r\033[K{text}{end}" if sys.stderr.isatty() else f"{text}\n")
    sys.stderr.flush()


def version_of(path):
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def send_file(path, url, progress_file, parallel):
    # Reading it all first also finds a damaged gzip file before anything is sent.
    version, digest, total = version_of(path), hashlib.sha256(), 0
    for batch in read_batches(path):
        digest.update(f"{[number for number, _ in batch]}".encode())
        digest.update("\n".join(text or "" for _, text in batch).encode(errors="surrogateescape"))
        total += len(batch)
    job = Job(progress_file, digest.hexdigest(), url)
    batches, reading, reports = read_batches(path), threading.Lock(), queue.SimpleQueue()

    def work():
        try:
            while True:
                with reading:
                    batch = next(batches, None)
                if version_of(path) != version:
                    raise Stop(f"{path} changed while it was being sent.")
                if not batch:
                    return
                job.send(str(batch[0][0]), batch)
                reports.put(len(batch))
        except Exception as error:
            reports.put(error)

    for _ in range(parallel):
        threading.Thread(target=work, daemon=True).start()
    done, shown = 0, 0
    try:
        while done < total:
            if isinstance(report := reports.get(), Exception):
                raise report
            done += report
            if time.monotonic() - shown >= 1:
                say(f"{done:,} of {total:,} events ({done / total:.0%})", end="")
                shown = time.monotonic()
    finally:
        job.lock.acquire()  # for good: threads that still run must not write while we report and exit
        refused = 0
        for refused, (line, why) in enumerate(job.db.execute("SELECT * FROM refused ORDER BY line"), 1):
            say(f"{path}:{line}: {why}")
    say(f"{total - refused:,} of {total:,} events confirmed, {refused:,} refused")
    return 1 if refused else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--progress", metavar="PATH", help="where to keep track; by default FILE.progress")
    parser.add_argument("--parallel", metavar="N", type=int, default=4, help="batches at once; by default 4")
    args = parser.parse_args()
    if not os.path.isfile(args.file):
        parser.error(f"{args.file} is not a regular file")
    if not re.fullmatch(r"https?://[^?]+/v1/(exchanges|queues)/[^/?]+/batches(\?.*)?", args.url):
        parser.error("URL must be http[s]://HOST/v1/exchanges/NAME/batches or http[s]://HOST/v1/queues/NAME/batches")
    if args.parallel < 1:
        parser.error("--parallel must be at least 1")
    try:
        sys.exit(send_file(args.file, args.url, args.progress or args.file + ".progress", args.parallel))
    except (Stop, OSError, EOFError, ValueError, zlib.error, sqlite3.Error, KeyboardInterrupt) as error:
        say(f"stopped: {str(error) or 'interrupted'}")
        sys.exit(2)

#!/usr/bin/env python3
"""worker.py QUEUE: a timerd worker to copy. Put your own work in `handle`."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import sys
import time
from dataclasses import dataclass
from typing import Any

SOCKET = os.environ.get("TIMERD_SOCKET") or "/run/timerd/timerd.sock"
JOBS_AT_ONCE = 4
LONGEST_LINE = 16 * 2**20  # asyncio's default is less than the largest payload
log = logging.getLogger("worker")


class GiveUp(Exception):
    """Fails the job for good. After any other exception it is tried again."""


async def handle(job: dict[str, Any]) -> object:
    """Does one job, and may see it twice. It is cancelled when it should stop."""
    payload = job.get("payload", {})
    if not isinstance(payload, dict):
        raise GiveUp("the payload is not an object")
    await asyncio.sleep(payload.get("seconds", 0))
    return {"characters": len(payload.get("text", ""))}


@dataclass
class Attempt:
    work: asyncio.Task[object]
    renewed_at: float
    is_stopping: bool = False

    def stop(self) -> None:
        if not self.is_stopping:  # a second cancel would cut the work's clean-up short
            self.is_stopping = True
            self.work.cancel()


class Worker:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        self.writer: asyncio.StreamWriter | None = None
        self.attempts: dict[str, Attempt] = {}
        self.carried: set[str] = set()  # the attempts that an earlier connection was given
        self.reports: dict[str, tuple[str, object]] = {}  # the outcomes not yet confirmed
        self.tasks: set[asyncio.Task[None]] = set()  # asyncio itself holds them only weakly

    def send(self, method: str, **params: object) -> None:
        """Waits for no reply: the id says what each is about."""
        request_id = f"{method} {params.get('job', '')}"
        request = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}
        if self.writer and not self.writer.is_closing():
            self.writer.write(json.dumps(request).encode() + b"\n")

    def take(self) -> None:
        self.send("job.take", queue=self.queue, prefetch=max(JOBS_AT_ONCE - len(self.carried), 0))

    async def tend(self, job: dict[str, Any], attempt: Attempt) -> None:
        """Keeps the lease alive until the work ends, and then reports."""
        key = job["job"]
        log.info("started %s", job["name"])
        while not (await asyncio.wait([attempt.work], timeout=job["lease"] / 3))[0]:
            if time.monotonic() - attempt.renewed_at >= job["lease"]:
                attempt.stop()  # another worker may have the job by now
            self.send("job.touch", job=key)
        try:
            method, result = "job.ack", attempt.work.result()
            json.dumps(result, allow_nan=False)
        except asyncio.CancelledError:
            method, result = "job.retry", "stopped"  # `timerctl kill` waits for an answer
        except Exception as error:
            method = "job.fail" if isinstance(error, GiveUp) else "job.retry"
            result = repr(error)[:1000]
        log.info("ended %s: %s %r", job["name"], method, result)
        del self.attempts[key]
        self.reports[key] = (method, result)
        self.send(method, job=key, result=result)
        if key in self.carried:
            self.carried.remove(key)
            self.take()

    def hear_reply(self, reply: dict[str, Any]) -> None:
        method, _, key = str(reply["id"]).partition(" ")
        if "error" in reply and not key:
            raise ConnectionError(reply["error"]["message"])
        # A fleet without its database refuses and hangs up, so a later connection reports again.
        is_put_off = "error" in reply and reply["error"]["data"]["kind"] == "store_unavailable"
        if method != "job.touch" and not is_put_off:
            self.reports.pop(key, None)
        if "error" in reply:
            log.error("%s: %s", method, reply["error"]["message"])
        elif key in self.attempts and reply["result"]["count"]:
            self.attempts[key].renewed_at = time.monotonic()
        elif key in self.attempts:
            self.attempts[key].stop()

    def hear(self, message: dict[str, Any]) -> None:
        params = message.get("params", {})
        if "id" in message:
            self.hear_reply(message)
        elif message["method"] == "job.assigned":
            attempt = Attempt(asyncio.create_task(handle(params)), time.monotonic())
            self.attempts[params["job"]] = attempt
            task = asyncio.create_task(self.tend(params, attempt))
            self.tasks.add(task)
            task.add_done_callback(self.tasks.discard)
        elif message["method"] == "job.revoked" and params["job"] in self.attempts:
            if params["reason"] in ("aborted", "lease_expired"):
                self.attempts[params["job"]].stop()

    async def serve_connection(self) -> None:
        reader, self.writer = await asyncio.open_unix_connection(SOCKET, limit=LONGEST_LINE)
        try:
            # A job's string outlasts the connection, and reporting on it twice does no harm.
            for key, (method, result) in self.reports.items():
                self.send(method, job=key, result=result)
            self.carried = set(self.attempts)
            for key in self.carried:
                self.send("job.touch", job=key)
            self.take()
            while (line := await reader.readline()).endswith(b"\n"):
                self.hear(json.loads(line))
            raise ConnectionError("timerd closed the connection")
        finally:
            self.writer.close()

    async def serve(self) -> None:
        complaint = ""
        while True:
            try:
                await self.serve_connection()
            except OSError as error:
                if str(error) != complaint:
                    log.warning("%s: %s; trying again", SOCKET, error)
                complaint = str(error)
            await asyncio.sleep(0.25)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    # A payload may nest 2,048 deep, and hold numbers of any length.
    sys.setrecursionlimit(4000)
    sys.set_int_max_str_digits(0)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    asyncio.run(Worker(sys.argv[1]).serve())

"""The worker, on asyncio.

The daemon counts the jobs that it has assigned over the present connection. A handler can outlast
its attempt, or the connection. The worker then asks for so many fewer, so that it never holds more
than its concurrency.
"""

from __future__ import annotations

import asyncio
import logging
import math
import os
import signal
import threading
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Awaitable, Callable, Coroutine, Iterable

from ._job import GiveUp, Job, Later, Skip
from ._link import LONGEST_WAIT, Link, Target, encode
from .errors import Denied, Error, InvalidParams, Limit, NotSaved

log = logging.getLogger("timerd")

TOUCHES_PER_LEASE = 3
LONGEST_TOUCH_GAP = 20.0
MOST_PREFETCH = 1000
LONGEST_ERROR = 1000
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


@dataclass
class Held:
    job: Job
    renewed: float  # on the loop's clock: when the latest touch that counted was sent
    alarm: asyncio.TimerHandle | None = None
    is_counted: bool = True  # by the daemon, toward the prefetch
    is_over: bool = False  # the daemon has ended this attempt
    is_touching: bool = False
    progress: list[Any] = field(default_factory=list)  # the latest that is unsent, if any


class Worker:
    """Runs `handler` for each job of a queue. What it returns is the job's result, and an exception
    fails the attempt. See also GiveUp, Later and Skip."""

    def __init__(self, queue: str, handler: Callable[[Job], Awaitable[Any]], *,
                 concurrency: int = 1, confirm: bool = False, labels: Iterable[str] = (),
                 socket: str | os.PathLike[str] | None = None, uid: int | None = None,
                 gid: int | None = None, timeout: float | timedelta = 30) -> None:
        if not 1 <= concurrency <= MOST_PREFETCH:
            raise ValueError(f"concurrency must be from 1 to {MOST_PREFETCH}")
        self._order = {"queue": queue, "confirm": confirm, "labels": [*labels] or None}
        self._handler = handler
        self._concurrency = concurrency
        self._target = Target.of(socket, uid, gid, timeout)
        self._slots = asyncio.Semaphore(concurrency)
        self._held: dict[str, Held] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._link: Link | None = None
        self._is_linked = asyncio.Event()
        self._stopping = asyncio.Event()
        self._has_ended = False
        self._serving: asyncio.Task[None] | None = None

    async def run(self) -> None:
        """Works until `stop`, SIGTERM or SIGINT, and then finishes the jobs that it has begun."""
        loop = asyncio.get_running_loop()
        is_main = threading.current_thread() is threading.main_thread()
        for number in STOP_SIGNALS if is_main else ():
            loop.add_signal_handler(number, self.stop)
        try:
            await self.serve()
        finally:
            for number in STOP_SIGNALS if is_main else ():
                loop.remove_signal_handler(number)

    async def serve(self) -> None:
        """As `run`, but leaves signals to the program."""
        self._loop = asyncio.get_running_loop()
        linking = asyncio.create_task(self._stay_linked())
        stopping = asyncio.create_task(self._stopping.wait())
        try:
            await asyncio.wait((linking, stopping), return_when=asyncio.FIRST_COMPLETED)
            self.stop()
            while self._tasks:
                await asyncio.wait(self._tasks)
            if linking.done():
                linking.result()
        finally:
            self._has_ended = True
            for task in (linking, stopping, *self._tasks):
                task.cancel()
            if self._link:
                self._link.close()

    def stop(self) -> None:
        """Takes no more jobs, and gives back those that it has not begun."""
        if not self._stopping.is_set():
            self._stopping.set()
            self._order_again()

    async def __aenter__(self) -> Worker:
        """Returns once the daemon knows of it."""
        self._serving = asyncio.create_task(self.serve())
        linked = asyncio.create_task(self._is_linked.wait())
        await asyncio.wait((self._serving, linked), timeout=self._target.timeout,
                           return_when=asyncio.FIRST_COMPLETED)
        linked.cancel()
        if self._serving.done():
            self._serving.result()
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.stop()
        if self._serving:
            await self._serving

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _take(self, link: Link) -> None:
        room = self._concurrency - sum(not held.is_counted for held in self._held.values())
        prefetch = 0 if self._stopping.is_set() else max(0, room)
        await link.request("job.take", {**self._order, "prefetch": prefetch}, self._target.timeout)

    def _order_again(self) -> None:
        async def take(link: Link) -> None:
            try:
                await self._take(link)
            except Error:
                link.close()

        if self._link and self._link.is_open:
            self._spawn(take(self._link))

    async def _stay_linked(self) -> None:
        while True:
            try:
                link = self._link = await Link.open(self._target, self._hear)
                await self._take(link)
                self._is_linked.set()
                for held in self._held.values():
                    if not held.is_counted:
                        self._touch_soon(held)
                await asyncio.shield(link.closed)
                log.warning("lost the connection to timerd; reconnecting")
            except (Denied, InvalidParams):
                raise
            except Error as error:
                log.warning("cannot take jobs yet: %s", error)
                await self._await_daemon()
            self._is_linked.clear()
            for held in self._held.values():
                held.is_counted = False

    async def _await_daemon(self) -> None:
        if self._link:
            self._link.close()
        await asyncio.sleep(LONGEST_WAIT / 10)
        (await Link.open_by(math.inf, Target(self._target.path, None, 0))).close()

    def _hear(self, method: str, params: dict[str, Any]) -> None:
        if method == "job.assigned":
            held = Held(Job(params, self._note_progress), self._loop.time())
            self._held[params["job"]] = held
            self._watch_lease(held)
            self._spawn(self._work(held))
        elif method == "job.revoked" and params["job"] in self._held:
            if params["reason"] == "lease_expired":
                self._lose(self._held[params["job"]])
            else:
                self._held[params["job"]].job._revoke(params["reason"])

    def _lose(self, held: Held) -> None:
        held.job._revoke("lease_expired")
        held.is_over = True
        if held.is_counted and held.job.job in self._held:
            held.is_counted = False
            self._order_again()

    def _watch_lease(self, held: Held) -> None:
        def look() -> None:
            # Cut off from the daemon, it must still stop before another worker begins.
            if self._loop.time() >= held.renewed + held.job.lease:
                held.job._revoke("lease_expired")
            self._touch_soon(held)
            self._watch_lease(held)

        gap = min(held.job.lease / TOUCHES_PER_LEASE, LONGEST_TOUCH_GAP)
        left = held.renewed + held.job.lease - self._loop.time()
        held.alarm = self._loop.call_later(min(gap, left) if left > 0 else gap, look)

    def _note_progress(self, job: Job, value: Any) -> None:
        def note() -> None:
            if job.job in self._held:
                self._held[job.job].progress = [value]
                self._touch_soon(self._held[job.job])

        encode(value)
        self._loop.call_soon_threadsafe(note)

    def _touch_soon(self, held: Held) -> None:
        async def touch() -> None:
            while await self._touch(held) and held.progress:
                continue
            held.is_touching = False

        if not held.is_touching and not held.is_over:
            held.is_touching = True
            self._spawn(touch())

    async def _touch(self, held: Held) -> bool:
        """True if the attempt is known to stand."""
        if not self._link:
            return False
        params = {"job": held.job.job, "progress": held.progress.pop() if held.progress else None}
        sent = self._loop.time()
        try:
            reply = await self._link.request("job.touch", params, self._target.timeout)
        except Error as error:
            log.debug("cannot renew %r: %s", held.job, error)
            return False
        if reply["count"]:
            held.renewed = sent
        elif held.job.job in self._held:
            self._lose(held)
        return bool(reply["count"])

    async def _may_begin(self, held: Held) -> bool:
        if self._stopping.is_set() or held.job.revoked:
            return False
        return await self._touch(held) if self._order["confirm"] else True

    async def _handle(self, job: Job) -> tuple[str, dict[str, Any]]:
        try:
            return "job.ack", {"result": await self._handler(job)}
        except Later as later:
            return "job.release", {"after": later.after}
        except Skip:
            return "job.skip", {}
        except GiveUp as giving_up:
            return "job.fail", {"result": giving_up.args[0] if giving_up.args else None}
        except BaseException as error:
            # A handler that awaits a cancelled task gets CancelledError, and has merely failed.
            if self._has_ended or isinstance(error, (KeyboardInterrupt, SystemExit)):
                raise
            log.exception("%r failed", job)
            return "job.retry", {"result": {"error": type(error).__name__,
                                            "message": str(error)[:LONGEST_ERROR]}}

    async def _work(self, held: Held) -> None:
        method, params = "job.release", dict[str, Any]()
        try:
            async with self._slots:
                if await self._may_begin(held):
                    method, params = await self._handle(held.job)
        finally:
            del self._held[held.job.job]
            if held.alarm:
                held.alarm.cancel()
        if not held.is_over:
            await self._answer(held.job, method, params)
        if not held.is_counted:
            self._order_again()

    async def _answer(self, job: Job, method: str, params: dict[str, Any]) -> None:
        """An answer is safe to repeat, so it is, for as long as the attempt could still stand."""
        deadline = self._loop.time() + max(job.lease, self._target.timeout)
        while self._link and self._loop.time() < deadline:
            try:
                await self._link.request(method, {"job": job.job, **params}, self._target.timeout)
                return
            except NotSaved:
                return
            except (TypeError, ValueError, Limit) as error:
                log.error("the answer to %r cannot be sent as it is: %s", job, error)
                if not params:
                    return
                method, params = "job.retry" if method == "job.release" else method, {}
            except Error:
                await asyncio.sleep(LONGEST_WAIT / 10)
        log.error("could not tell timerd how %r ended", job)

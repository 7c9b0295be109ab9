"""The client, on asyncio. The blocking one runs this in a thread."""

from __future__ import annotations

import asyncio
import itertools
import os
from datetime import timedelta
from typing import TYPE_CHECKING, Any, AsyncIterator, Generator, Iterable, Mapping

from ._link import Link, Target, give_up, seconds, wire_params
from ._subscription import Subscription
from .errors import BulkError, Error, JobFailed, NotFound, OutcomeUnknown, Unreachable
from .protocol import AsyncMethods, Instant, Timer, TimerListOptions, TimerSetOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Only these are sent again after a lost connection, because they change nothing.
READS = (".get", ".list", ".runs", ".preview", ".info", ".stats", ".export", ".discover")

SETS_AT_ONCE = 2000


class Client(AsyncMethods):
    """Any number of tasks may share it. It reconnects by itself."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._link: Link | None = None
        self._opening = asyncio.Lock()

    async def _linked(self, deadline: float) -> Link:
        if self._link and self._link.is_open:
            return self._link
        async with self._opening:
            if not (self._link and self._link.is_open):
                self._link = await Link.open_by(deadline, self._target)
            return self._link

    def _deadline(self) -> float:
        return asyncio.get_running_loop().time() + self._target.timeout

    async def call(self, method: str, /, **params: Any) -> Any:
        now, deadline = asyncio.get_running_loop().time, self._deadline()
        while True:
            link = await self._linked(deadline)
            try:
                return await link.request(method, wire_params(params), deadline - now())
            except OutcomeUnknown as error:
                if not method.endswith(READS):
                    raise
                if now() >= deadline or link.is_open:
                    raise Unreachable("timerd did not answer in time") from error
                await asyncio.sleep(0.02)

    async def _set_some(self, timers: list[Mapping[str, Any]]) -> list[Any]:
        link = await self._linked(self._deadline())
        replies = []
        for timer in timers:
            try:
                replies.append(link.send("timer.set", wire_params(timer)))
            except (TypeError, ValueError) as error:
                replies.append(asyncio.get_running_loop().create_future())
                replies[-1].set_exception(error)
        await asyncio.wait(replies, timeout=self._target.timeout)
        for reply in replies:
            give_up(reply)
        return [reply.exception() or reply.result() for reply in replies]

    async def set_many(self, timers: Iterable[Mapping[str, Any]]) -> list[Any]:
        """Sets timers, each with its `name`, without waiting for one before sending the next.

        Gives their results in order. If any fails, the others are still set: see BulkError.
        """
        outcomes: list[Any] = []
        left = iter(timers)
        while some := list(itertools.islice(left, SETS_AT_ONCE)):
            try:
                outcomes += await self._set_some(some)
            except Error as error:
                outcomes += [error for _ in itertools.chain(some, left)]
        if any(isinstance(outcome, Exception) for outcome in outcomes):
            raise BulkError(outcomes)
        return outcomes

    async def each(self, **filters: Unpack[TimerListOptions]) -> AsyncIterator[Timer]:
        """Every timer that `list` would give, over all its pages."""
        while True:
            page = await self.call("timer.list", **filters)
            for timer in page["timers"]:
                yield timer
            if not page.get("cursor"):
                return
            filters["cursor"] = page["cursor"]

    async def subscribe(self, match: str | Iterable[str] = "*", *, changes: bool = False,
                        runs: bool = False, since: Instant | None = None,
                        resume: int | None = None) -> Subscription:
        """Returns once the daemon has the subscription, so that nothing later is missed."""
        subscription = Subscription(self._target, wire_params({
            "match": match if isinstance(match, str) else [*match],
            "changes": changes, "runs": runs, "since": since, "resume": resume}))
        await subscription.open(self._deadline())
        return subscription

    async def result(self, name: str, *, timeout: float | timedelta) -> Any:
        """Waits for the timer's open or next job, and gives its result. See JobFailed.

        A timer that has already ended must have been retained.
        """
        async with await self.subscribe(name, changes=True, runs=True) as events:
            timer = await self.get(name)
            if timer["state"] in ("done", "failed"):
                return _result_in(timer, 0)
            seq = timer["job"]["seq"] if "job" in timer else timer["seq"] + 1
            return await _within(timeout, self._await_result(events, name, timer["id"], seq))

    async def run(self, name: str, *, timeout: float | timedelta,
                  **options: Unpack[TimerSetOptions]) -> Any:
        """Sets a timer that has a queue, and gives the result of its job. See JobFailed."""
        async with await self.subscribe(name, changes=True, runs=True) as events:
            reply = await self.call("timer.set", name=name, **options)
            if reply["outcome"] in ("kept", "updated"):
                return await self.result(name, timeout=timeout)
            return await _within(timeout, self._await_result(events, name, reply["id"], 1))

    async def _await_result(self, events: Subscription, name: str, timer_id: int, seq: int) -> Any:
        async for event in events:
            if event.method == "events.dropped":
                try:
                    timer = await self.get(name, id=timer_id)
                except NotFound as error:
                    raise OutcomeUnknown(
                        f"{name!r} ended while the connection was lost; give it a retain, so that "
                        "its result is kept") from error
                if timer["seq"] >= seq and ("job" not in timer or timer["job"]["seq"] > seq):
                    return _result_in(timer, seq)
            elif event.method == "timer.changed":
                is_replaced = event.change == "replaced" and event.id > timer_id
                if is_replaced or (event.id == timer_id and event.change in ("cancelled",
                                                                             "expired")):
                    raise JobFailed(name, event.change)
            elif event.id == timer_id and event.seq >= seq:
                if event.method == "job.skipped":
                    raise JobFailed(name, event.reason)
                if event.method == "job.ended" and event.final:
                    return _result_of(name, vars(event))

    async def close(self) -> None:
        if self._link:
            self._link.close()
            await self._link.closed

    async def _connected(self) -> Client:
        await self._linked(0)
        return self

    def __await__(self) -> Generator[Any, None, Client]:
        return self._connected().__await__()

    async def __aenter__(self) -> Client:
        return await self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _result_of(name: str, run: Mapping[str, Any]) -> Any:
    if not run["ok"]:
        raise JobFailed(name, run["failure"], run.get("result"))
    return run.get("result")


def _result_in(timer: Timer, seq: int) -> Any:
    """For a timer whose job has ended."""
    skip = timer.get("last_skip")
    if skip and skip["seq"] >= (seq or timer["seq"]):
        raise JobFailed(timer["name"], skip["reason"])
    if "last_run" not in timer:
        raise JobFailed(timer["name"], "expired")
    return _result_of(timer["name"], timer["last_run"])


async def _within(timeout: float | timedelta, waiting: Any) -> Any:
    try:
        return await asyncio.wait_for(waiting, seconds(timeout))
    except asyncio.TimeoutError:
        raise TimeoutError("the job did not end in time; it goes on") from None


def connect(socket: str | os.PathLike[str] | None = None, *, uid: int | None = None,
            gid: int | None = None, timeout: float | timedelta = 30) -> Client:
    """Await it, or use it in `async with`. `uid` or `gid` picks another namespace, and `timeout` is
    each call's limit."""
    return Client(Target.of(socket, uid, gid, timeout))

"""Notifications, over a connection of their own that resumes where it was lost."""

from __future__ import annotations

import asyncio
import logging
import math
from collections import deque
from types import SimpleNamespace
from typing import Any

from ._link import LONGEST_WAIT, Link, Target
from .errors import OutcomeUnknown, StoreUnavailable, Unreachable

log = logging.getLogger("timerd")

# Beyond this the socket is left unread, and the daemon says what it had to drop.
MOST_UNREAD = 1000


class Event(SimpleNamespace):
    """A notification. `method` names it, such as "timer.fired", and its members are attributes.

    An "events.dropped" whose `count` is None stands where a lost connection may have cost some.
    """

    method: str
    payload: Any = None


class Subscription:
    def __init__(self, target: Target, params: dict[str, Any]) -> None:
        self._target = target
        self._params = params
        self._events: deque[Event] = deque()
        self._changed = asyncio.Event()
        self._link: Link | None = None
        self._reopening: asyncio.Task[None] | None = None
        self._is_closed = False
        self.serial: int | None = params.get("resume")

    async def _try_to_open(self, deadline: float) -> None:
        link = await Link.open_by(deadline, self._target, self._hear)
        params = self._params if self.serial is None else {
            **self._params, "since": None, "resume": self.serial}
        unread = len(self._events)
        try:
            reply = await link.request("subscribe", params, self._target.timeout)
        except BaseException:
            link.close()
            raise
        # Only firings are remembered.
        is_resumed = self._link is not None
        if not reply.get("complete", True) or (
                is_resumed and (params.get("changes") or params.get("runs"))):
            self._events.insert(unread, Event(method="events.dropped", count=None))
        if self.serial is None and params.get("since") is None:
            self.serial = reply["serial"]
        self._link = link
        link.closed.add_done_callback(lambda _: self._changed.set())

    async def open(self, deadline: float) -> None:
        while True:
            try:
                return await self._try_to_open(deadline)
            except (Unreachable, OutcomeUnknown, StoreUnavailable) as error:
                if asyncio.get_running_loop().time() >= deadline:
                    raise Unreachable(f"cannot subscribe: {error}") from error
                log.debug("cannot subscribe yet: %s", error)
                await asyncio.sleep(LONGEST_WAIT / 10)

    def _hear(self, method: str, params: dict[str, Any]) -> None:
        if method == "timer.fired":
            self.serial = params["serial"]
        self._events.append(Event(method=method, **params))
        self._changed.set()
        if len(self._events) >= MOST_UNREAD and self._link and self._link.is_open:
            self._link.transport.pause_reading()

    def __aiter__(self) -> Subscription:
        return self

    async def __anext__(self) -> Event:
        while not self._events and not self._is_closed:
            if self._link and self._link.is_open:
                self._link.transport.resume_reading()
            elif not self._reopening:
                self._reopening = asyncio.create_task(self.open(math.inf))
                self._reopening.add_done_callback(lambda _: self._changed.set())
            self._changed.clear()
            await self._changed.wait()
            if self._reopening and self._reopening.done() and not self._is_closed:
                reopening, self._reopening = self._reopening, None
                reopening.result()
        if self._is_closed:
            raise StopAsyncIteration
        return self._events.popleft()

    async def close(self) -> None:
        self._is_closed = True
        self._changed.set()
        if self._reopening:
            self._reopening.cancel()
        if self._link:
            self._link.close()
            await self._link.closed

    async def __aenter__(self) -> Subscription:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

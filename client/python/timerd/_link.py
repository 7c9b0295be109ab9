"""One connection to the daemon: requests out, and replies and notifications in."""

from __future__ import annotations

import asyncio
import itertools
import json
import os
import socket
import weakref
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, Callable, Mapping, cast

from .errors import Error, OutcomeUnknown, Unreachable, from_reply

Listener = Callable[[str, dict[str, Any]], None]

FIRST_WAIT, LONGEST_WAIT = 0.02, 1.0


def socket_path() -> str:
    """$TIMERD_SOCKET, or else your own daemon's socket if you have one, or else the system's."""
    folder = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.geteuid()}"
    own = os.path.join(folder, "timerd.sock")
    has_own = os.geteuid() != 0 and os.path.exists(own)
    return os.environ.get("TIMERD_SOCKET") or (own if has_own else "/run/timerd/timerd.sock")


def seconds(time: float | timedelta) -> float:
    return time.total_seconds() if isinstance(time, timedelta) else time


def _plain(value: object) -> float | str:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, (datetime, date)):
        return value.isoformat()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_plain).encode


def wire_params(params: Mapping[str, Any]) -> dict[str, Any]:
    """A param that is a Python keyword is spelled with an underscore after it. A datetime with no
    zone is read in the request's `tz`, or else in this program's, which may not be the daemon's."""
    wire = {key.removesuffix("_"): value for key, value in params.items() if value is not None}
    for key, value in wire.items():
        if isinstance(value, datetime) and not (value.tzinfo or key == "payload" or "tz" in wire):
            wire[key] = value.astimezone()
    return wire


@dataclass(frozen=True)
class Target:
    path: str
    namespace: dict[str, int] | None
    timeout: float

    @staticmethod
    def of(path: str | os.PathLike[str] | None, uid: int | None, gid: int | None,
           timeout: float | timedelta) -> Target:
        namespace = wire_params({"uid": uid, "gid": gid})
        return Target(os.path.abspath(path or socket_path()), namespace or None, seconds(timeout))


_sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()


def _let_go_of_sockets() -> None:
    """A child that kept them would hide its parent's death from the daemon. The descriptors stay
    in use, because the parent's objects in this process still believe that they own them."""
    for inherited in _sockets:
        if inherited.fileno() >= 0:
            with socket.socket(socket.AF_UNIX) as unconnected:
                os.dup2(unconnected.fileno(), inherited.fileno(), inheritable=False)


os.register_at_fork(after_in_child=_let_go_of_sockets)


class Link(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self, listener: Listener | None) -> None:
        self._loop = asyncio.get_running_loop()
        self._listener = listener
        self._ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Any]] = {}
        self._unsent: list[str] = []
        self._unread = bytearray()
        self.closed: asyncio.Future[None] = self._loop.create_future()

    @staticmethod
    async def open(target: Target, listener: Listener | None = None) -> Link:
        connection = socket.socket(socket.AF_UNIX)
        _sockets.add(connection)
        try:
            # A Unix socket connects at once or not at all.
            connection.setblocking(False)
            connection.connect(target.path)
        except OSError as error:
            connection.close()
            raise Unreachable(f"cannot reach timerd at {target.path}: {error}") from error
        link = Link(listener)
        await link._loop.create_unix_connection(lambda: link, sock=connection)
        try:
            if target.namespace:
                await link.request("namespace.use", target.namespace, target.timeout)
        except BaseException as error:
            link.close()
            if isinstance(error, OutcomeUnknown):
                raise Unreachable(f"timerd at {target.path} did not answer") from error
            raise
        return link

    @staticmethod
    async def open_by(deadline: float, target: Target, listener: Listener | None = None) -> Link:
        """Tries until the loop's clock reads `deadline`, as while the daemon restarts."""
        wait = FIRST_WAIT
        while True:
            try:
                return await Link.open(target, listener)
            except Unreachable:
                left = deadline - asyncio.get_running_loop().time()
                if left <= 0:
                    raise
                await asyncio.sleep(min(wait, left))
                wait = min(2 * wait, LONGEST_WAIT)

    @property
    def is_open(self) -> bool:
        return not self.transport.is_closing()

    def close(self) -> None:
        self.transport.abort()

    def send(self, method: str, params: dict[str, Any]) -> asyncio.Future[Any]:
        """Requests that are made together are written together."""
        number = next(self._ids)
        line = encode({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        reply = self._loop.create_future()
        if not self.is_open:
            reply.set_exception(Unreachable("the connection to timerd was lost"))
            return reply
        if not self._unsent:
            self._loop.call_soon(self._flush)
        self._unsent.append(line)
        self._pending[number] = reply
        return reply

    async def request(self, method: str, params: dict[str, Any], timeout: float) -> Any:
        reply = self.send(method, params)
        alarm = self._loop.call_later(timeout, give_up, reply)
        try:
            return await reply
        finally:
            alarm.cancel()

    def _flush(self) -> None:
        lines, self._unsent = self._unsent, []
        if self.is_open:
            self.transport.write(("\n".join(lines) + "\n").encode())

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        whole, newline, rest = data.rpartition(b"\n")
        self._unread += whole
        if newline:
            lines, self._unread = self._unread.split(b"\n"), bytearray()
            for line in lines:
                self._dispatch(json.loads(line))
        self._unread += rest

    def _dispatch(self, message: dict[str, Any]) -> None:
        if "method" in message:
            if self._listener:
                self._listener(message["method"], message["params"])
        elif message["id"] is None:
            # The connection itself was refused, so none of its requests was read.
            self._fail_all(lambda: from_reply(message["error"]))
        elif not (reply := self._pending.pop(message["id"])).done():
            if "error" in message:
                reply.set_exception(from_reply(message["error"]))
            else:
                reply.set_result(message["result"])

    def _fail_all(self, error: Callable[[], Error]) -> None:
        pending, self._pending = self._pending, {}
        for reply in pending.values():
            if not reply.done():
                reply.set_exception(error())

    def connection_lost(self, exc: Exception | None) -> None:
        self._fail_all(lambda: OutcomeUnknown(
            "the connection to timerd was lost before it answered, so the outcome is unknown"))
        self.closed.set_result(None)


def give_up(reply: asyncio.Future[Any]) -> None:
    if not reply.done():
        reply.set_exception(
            OutcomeUnknown("timerd did not answer in time, so the outcome is unknown"))

"""A client's connection to one host. It never gives up by itself, so the host must close it."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Lost(Exception):
    """The connection closed, so the request is in doubt."""


class Refused(Lost):
    """No host is active, so the request changed nothing."""


class Link:
    def __init__(self, socket: Path, hear: Callable[["Link", str, Json], None] | None = None):
        self.socket = socket
        self.hear = hear
        self.last_id = 0
        self.replies: dict[int, asyncio.Future[Json]] = {}
        self.writer: asyncio.StreamWriter
        self.reading: asyncio.Task[None]

    async def __aenter__(self) -> "Link":
        try:
            reader, self.writer = await asyncio.open_unix_connection(self.socket, limit=1 << 22)
        except OSError as error:
            raise Refused from error
        self.reading = asyncio.create_task(self.read(reader))
        return self

    async def __aexit__(self, *_: object) -> None:
        self.writer.close()
        self.reading.cancel()

    async def read(self, reader: asyncio.StreamReader) -> None:
        try:
            while (line := await reader.readline()).endswith(b"\n"):
                message = json.loads(line)
                if "method" in message and self.hear:
                    self.hear(self, message["method"], message["params"])
                elif reply := self.replies.pop(message.get("id"), None):
                    reply.set_result(message)
        except OSError:
            pass
        finally:
            for reply in self.replies.values():
                if not reply.done():
                    reply.set_result({})

    async def call(self, method: str, /, **params: object) -> Json:
        if self.reading.done() or self.writer.is_closing():
            raise Refused
        self.last_id += 1
        reply = self.replies[self.last_id] = asyncio.get_running_loop().create_future()
        request = {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}
        self.writer.write(json.dumps(request).encode() + b"\n")
        message = await asyncio.shield(reply)
        if not message:
            raise Lost
        if "result" in message:
            return message["result"]
        if message["error"]["data"]["kind"] == "store_unavailable":
            raise Refused(message["error"]["message"])
        raise AssertionError(f"{request} got {message}")

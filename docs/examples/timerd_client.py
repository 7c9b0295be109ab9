#!/usr/bin/env python3
"""A timerd client in the standard library alone. Import it, or run it to boil an egg."""

from __future__ import annotations

import json
import os
import socket
from collections import deque
from typing import Any


class TimerdError(Exception):
    """The daemon refused a request. The arguments are the error's message and its data."""


class Timerd:
    def __init__(self, path: str | None = None) -> None:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(path or os.environ.get("TIMERD_SOCKET") or "/run/timerd/timerd.sock")
            self._stream = connection.makefile("rw", encoding="utf-8")
        self.events: deque[dict[str, Any]] = deque()

    def call(self, method: str, **params: Any) -> Any:
        """Makes a request. Notifications that come before its reply are kept in `events`."""
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self._stream, flush=True)
        while "id" not in (message := self._read()):
            self.events.append(message)
        if "error" in message:
            raise TimerdError(message["error"]["message"], message["error"].get("data"))
        return message["result"]

    def next_event(self) -> dict[str, Any]:
        """Waits for a notification."""
        return self.events.popleft() if self.events else self._read()

    def _read(self) -> dict[str, Any]:
        line = self._stream.readline()
        if not line:
            raise ConnectionError("timerd closed the connection")
        message: dict[str, Any] = json.loads(line)
        return message


if __name__ == "__main__":
    timerd = Timerd()
    timerd.call("subscribe", match="egg")
    timerd.call("timer.set", name="egg", after="0.5s", payload="soft")
    firing = timerd.next_event()["params"]
    print(f"The {firing['name']} is {firing['payload']}.")

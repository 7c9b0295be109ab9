"""A private daemon on fake time, for an application's own tests."""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
import tempfile
import time
from datetime import datetime

from ._blocking import connect
from .errors import Unreachable
from .protocol import Duration, Instant

USUAL_START = "2030-01-01T00:00:00Z"
PATIENCE = 30
ANSWER_PATIENCE = 5


class Daemon:
    """Its time stands still until `advance`. `socket` is its path, and `timers` a client.

    It runs the `timerd` on the PATH, or the program that $TIMERD_PROGRAM names.
    """

    def __init__(self, start: str | datetime = USUAL_START) -> None:
        self._folder = tempfile.mkdtemp(prefix="timerd-")
        self._process: subprocess.Popen[bytes] | None = None
        self.socket = os.path.join(self._folder, "socket")
        try:
            self._start(start if isinstance(start, str) else start.isoformat())
            self.timers = connect(self.socket, timeout=2 * PATIENCE)
        except BaseException:
            self._end()
            raise

    def _start(self, start: str) -> None:
        ready_path = os.path.join(self._folder, "ready")
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as ready:
            ready.bind(ready_path)
            ready.settimeout(0.1)
            self._process = subprocess.Popen(
                [os.environ.get("TIMERD_PROGRAM", "timerd"), "--fake-time", start, "--socket",
                 self.socket, "--state-dir", self._folder, "--log-level", "warning"],
                env={**os.environ, "NOTIFY_SOCKET": ready_path})
            for _ in range(10 * PATIENCE):
                try:
                    if b"READY=1" in ready.recv(4096):
                        return
                except TimeoutError:
                    if self._process.poll() is not None:
                        break
        raise Unreachable("timerd did not start; see what it printed")

    def advance(self, by: Duration | None = None, *, to: Instant | None = None) -> int:
        """Passes through each deadline in turn, and lets workers answer the jobs on the way.

        With neither argument it goes to the next deadline. Gives the number of firings.
        """
        fired: int = self.timers.call("daemon.advance", by=by, to=to)["fired"]
        # The daemon waits for answers only before it moves on, and so not at the last instant.
        deadline = time.monotonic() + ANSWER_PATIENCE
        while time.monotonic() < deadline and any(
                queue["assigned"] for queue in self.timers.queue_list()["queues"]):
            time.sleep(0.001)
        return fired

    def close(self) -> None:
        self.timers.close()
        self._end()

    def _end(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        shutil.rmtree(self._folder)

    def __enter__(self) -> Daemon:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

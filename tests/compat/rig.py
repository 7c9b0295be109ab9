"""What the checks share: a private daemon, connections to it, and programs that use it."""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from builds import Programs

PATIENCE = 60

# A check fails by raising. One that stands for many tests returns their counts.
Check = Callable[[], Counter[str] | None]


def expect(found: Any, wanted: Any, where: str = "value") -> None:
    """Objects may have members beyond those wanted, as the protocol allows."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key, value in wanted.items():
            expect(found.get(key, "(absent)"), value, f"{where}.{key}")
    elif found != wanted:
        raise AssertionError(f"{where} is {found!r}, not {wanted!r}")


def wait_until(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("it never happened")
        time.sleep(0.02)
    return result


class Connection:
    def __init__(self, path: Path) -> None:
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(PATIENCE)
            link.connect(str(path))
            self.stream = link.makefile("rw", encoding="utf-8")
        self.events: list[dict[str, Any]] = []

    def call(self, method: str, **params: Any) -> Any:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self.stream, flush=True)
        while "id" not in (message := json.loads(self.stream.readline())):
            self.events.append(message)
        expect(message.get("error"), None, f"the error of {request}")
        return message["result"]

    def take(self, queue: str) -> dict[str, Any]:
        """Waits for one job, and asks for no more."""
        self.call("job.take", queue=queue)
        event: dict[str, Any] = {}
        while event.get("method") != "job.assigned":
            event = self.events.pop(0) if self.events else json.loads(self.stream.readline())
        self.call("job.take", queue=queue, prefetch=0)
        expect(event, {"params": {"queue": queue}})
        return event["params"]

    def await_timer(self, name: str, condition: Callable[[dict[str, Any]], Any]) -> dict[str, Any]:
        wait_until(lambda: condition(self.call("timer.get", name=name)))
        return self.call("timer.get", name=name)


class Rig:
    """A folder with a socket and a store. All that is started in it ends with it."""

    daemon: subprocess.Popen[str]
    fleet = ""  # if it has a name, the daemon is a host of that fleet, on $TIMERD_DATABASE

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        # Not under $TMPDIR, which may be too long for a socket's path.
        folder = tempfile.TemporaryDirectory(prefix="timerd-compat-", dir="/tmp")
        self.folder = Path(stack.enter_context(folder))
        self.socket = self.folder / "timerd.sock"
        self.env = os.environ | {"TIMERD_SOCKET": str(self.socket), "TZ": "UTC"}

    def start(self, *command: str | Path, **options: Any) -> subprocess.Popen[str]:
        process = subprocess.Popen(command, env=self.env, cwd=self.folder, text=True, **options)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def run(self, *command: str | Path, status: int = 0, stdin: str = "") -> str:
        pipe = subprocess.PIPE
        process = self.start(*command, stdin=pipe, stdout=pipe, stderr=pipe)
        output, errors = process.communicate(stdin, PATIENCE)
        expect(process.returncode, status, f"{errors}\nthe status of {command}")
        return output

    def start_daemon(self, programs: Programs) -> Connection:
        command = ((programs.fleet, self.fleet, "--takeover-after", "1m") if self.fleet else
                   (programs.timerd, "--state-dir", self.folder / "state"))
        self.daemon = self.start(*command, "--socket", self.socket, "--log-level", "warning")

        def try_connect() -> Connection | None:
            expect(self.daemon.poll(), None, "the daemon's exit status")
            try:
                return self.connect()
            except (FileNotFoundError, ConnectionRefusedError):
                return None

        return wait_until(try_connect)

    def stop_daemon(self, signal: int) -> int:
        self.daemon.send_signal(signal)
        return self.daemon.wait(PATIENCE)

    def connect(self) -> Connection:
        connection = Connection(self.socket)
        self.stack.callback(connection.stream.close)
        return connection


@contextmanager
def new_rig() -> Iterator[Rig]:
    with ExitStack() as stack:
        yield Rig(stack)

"""Real daemons, and an agent in each language. `run` sets the environment up."""

import itertools
import json
import os
import queue
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

import timerd

HERE = Path(__file__).resolve().parent
PATIENCE = 60


def until(condition):
    """For a change that the daemon announces to nobody."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


class Daemon:
    def __init__(self, folder, name, command):
        self.socket = f"{folder}/{name}"
        self.command = [*command, "--socket", self.socket, "--log-level", "warning"]
        self.start()
        self.timers = timerd.connect(self.socket)

    def start(self):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as ready:
            ready.bind("")
            ready.settimeout(PATIENCE)
            address = "@" + ready.getsockname()[1:].decode()
            self.process = subprocess.Popen(self.command,
                                            env={**os.environ, "NOTIFY_SOCKET": address})
            while b"READY=1" not in ready.recv(4096):
                continue

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)


class World:
    """`daemon` is the one to connect to, and `upset` costs its clients their connections."""

    def __init__(self, is_fleet):
        self.folder = tempfile.mkdtemp()
        self.daemons = []
        if is_fleet:
            self.fleet = "t" + Path(self.folder).name.lower().replace("_", "")
            for name in ("active", "standby"):
                self.daemons.append(
                    Daemon(self.folder, name, [os.environ["TIMERD_FLEET_PROGRAM"], self.fleet]))
        else:
            self.daemons.append(Daemon(self.folder, "socket", [os.environ["TIMERD_PROGRAM"],
                                                               "--state-dir", self.folder]))
        self.daemon = self.daemons[-1]
        self.timers = self.daemon.timers

    def upset(self):
        """A restart of the one daemon, or a takeover in a fleet."""
        self.daemons[0].stop(signal.SIGTERM)
        if len(self.daemons) == 1:
            self.daemon.start()
        until(lambda: self.timers.daemon_info()["pid"] == self.daemon.process.pid)

    def queue(self, name="q"):
        return next((each for each in self.timers.queue_list()["queues"] if each["name"] == name),
                    {"workers": 0})

    def close(self):
        for daemon in self.daemons:
            daemon.timers.close()
            daemon.stop()
        shutil.rmtree(self.folder)


class Refused(Exception):
    pass


class Agent:
    def __init__(self, language, world):
        program = [sys.executable, HERE / "agent.py"] if language == "python" else [
            "node", HERE / "agent.js"]
        self.world = world
        self.process = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True,
                                        env={**os.environ, "TIMERD_SOCKET": world.daemon.socket})
        self.numbers = itertools.count()
        self.lines = queue.Queue()
        self.unclaimed = []
        threading.Thread(target=lambda: [*map(self.lines.put, self.process.stdout)],
                         daemon=True).start()
        self.ask("connect")

    def tell(self, do, **args):
        number = next(self.numbers)
        print(json.dumps([number, {"do": do, **args}]), file=self.process.stdin, flush=True)
        return number

    def hear(self, **wanted):
        """The first message with these members that has not been heard yet."""
        for i in itertools.count():
            if i == len(self.unclaimed):
                self.unclaimed.append(json.loads(self.lines.get(timeout=PATIENCE)))
            if wanted.items() <= self.unclaimed[i].items():
                return self.unclaimed.pop(i)

    def ask(self, do, **args):
        answer = self.hear(answers=self.tell(do, **args))
        if "kind" in answer:
            raise Refused(answer)
        return answer["result"]

    def refusal(self, do, **args):
        with pytest.raises(Refused) as refused:
            self.ask(do, **args)
        return refused.value.args[0]

    def call(self, method, **params):
        return self.ask("call", method=method, params=params)

    def work(self, **options):
        before = self.world.queue()["workers"]
        self.tell("work", queue="q", **options)
        until(lambda: self.world.queue()["workers"] > before)

    def has_begun(self):
        """The jobs whose beginning has not been heard, up to now."""
        self.ask("open", name="")
        return [message["began"] for message in self.unclaimed if "began" in message]


@pytest.fixture
def world(request):
    made = World(getattr(request, "param", None) == "fleet")
    yield made
    made.close()


@pytest.fixture(params=["python", "node"])
def agent(request, world):
    made = Agent(request.param, world)
    yield made
    made.process.kill()
    made.process.wait()


def pytest_terminal_summary(terminalreporter):
    passed, failed, errors, skipped = (len(terminalreporter.stats.get(outcome, []))
                                       for outcome in ("passed", "failed", "error", "skipped"))
    terminalreporter.write_line(
        f"# results: {passed} passed, {failed + errors} failed, {skipped} skipped")

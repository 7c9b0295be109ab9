"""A fleet's hosts and their runners, their database, and the network between them."""

import asyncio
import contextlib
import os
import signal
import struct
import subprocess
import time
from pathlib import Path

from link import Link, Lost
from processes import PATIENCE, TIED, Stuck, attempt, command, ended, until
from servers import Database

FLEET = "lab"
HUB_ADDRESS = "192.0.2.1"


class Host:
    """Change `build`, `uri`, `flags` or `takeover_after` before a start."""

    def __init__(self, world, number):
        self.world = world
        self.number = number
        self.name = f"host{number}"
        self.socket = world.folder / f"{self.name}.sock"
        self.build = world.build
        self.uri = None
        self.flags = []
        # So long that a busy machine causes no takeover.
        self.takeover_after = 60
        self.skew_file = world.folder / f"{self.name}.skew"
        self.skew_file.write_bytes(bytes(8))
        self.skew = 0
        self.wire = f"wire{number}"
        self.inside = []
        self.process = None
        self.runner = None

    async def plug_in(self):
        """Gives it a network and a name, which a sleeping process keeps through its restarts."""
        keeper = self.world.spawn(*TIED, "unshare", "--net", "--uts", "sleep", "infinity")
        namespaces = Path(f"/proc/{keeper.pid}/ns")
        await until("a network namespace",
                    lambda: os.readlink(namespaces / "uts") != os.readlink("/proc/self/ns/uts"))
        self.inside = ["nsenter", f"--net={namespaces}/net", f"--uts={namespaces}/uts"]
        await command("ip", "link", "add", "name", self.wire, "up", "master", "hub", "type", "veth",
                      "peer", "name", "eth0", "netns", keeper.pid)
        await command(*self.inside, "sh", "-c",
                      f"hostname {self.name} && ip address add 192.0.2.{10 + self.number}/24 "
                      "dev eth0 && ip link set eth0 up && ip link set lo up")

    def start(self):
        self.process = self.world.spawn(
            *self.inside, *TIED, "env",
            f"LD_PRELOAD={self.world.build}/tests/fleet/skewed_clock.so",
            f"TIMERD_TEST_SKEW={self.skew_file}", "ASAN_OPTIONS=verify_asan_link_order=0",
            f"TIMERD_DATABASE={self.uri or self.world.database.uri()}",
            self.build / "daemon/fleet/timerd-fleet", FLEET, "--socket", self.socket,
            "--takeover-after", self.takeover_after, *self.flags,
        )

    async def join(self):
        """Starts it, and waits until it serves."""
        self.start()
        await self.await_service()

    async def end(self, how=signal.SIGTERM):
        if self.process.poll() is not None:
            raise Stuck(f"{self.name} ended by itself, with {self.process.returncode}")
        self.process.send_signal(how)
        return await ended(self.process)

    def timerctl(self, *words):
        """The command line for that."""
        return [*self.inside, *TIED, "env", f"TIMERD_SOCKET={self.socket}",
                self.build / "client/cli/timerctl", *words]

    def start_runner(self, *flags):
        self.runner = self.world.spawn(*self.timerctl("runner", "--shared", *flags))

    async def run(self, *words, **options):
        """The output of a timerctl that must succeed."""
        return await command(*self.timerctl(*words), cwd=self.world.folder, **options)

    async def check(self):
        """What `timerctl check` complains of, or "" if it passes."""
        done = await attempt(*self.timerctl("check"))
        return done.stdout + done.stderr if done.returncode else ""

    async def call(self, method, /, **params):
        async with Link(self.socket) as link:
            return await asyncio.wait_for(link.call(method, **params), PATIENCE)

    async def insist(self, method, /, **params):
        """For a request that is safe to repeat until it is answered."""
        async def try_once():
            try:
                return await self.call(method, **params)
            except Lost:
                return None

        return await until(f"{self.name} to answer {method}", try_once)

    async def refusal(self):
        """Why a request is refused, or "" if it is not, or not with a reason."""
        try:
            await self.call("daemon.info")
        except Lost as lost:
            return str(lost)
        return ""

    async def await_service(self):
        """Gives daemon.info's `fleet`."""
        return (await self.insist("daemon.info"))["fleet"]

    async def set_connected(self, is_connected):
        """Packets vanish, and neither end is told."""
        await command("ip", "link", "set", self.wire,
                      *(["master", "hub"] if is_connected else ["nomaster"]))

    def set_skew(self, seconds):
        self.skew = seconds
        with self.skew_file.open("r+b") as file:
            file.write(struct.pack("q", seconds))


class World:
    def __init__(self, folder, build, has_network):
        self.folder = folder
        self.build = build.resolve()
        self.has_network = has_network
        self.schema = f"timerd_{FLEET}"
        self.log = (folder / "log").open("ab", buffering=0)
        self.processes = []
        self.groups = []
        self.database = Database(self, HUB_ADDRESS if has_network else "127.0.0.1")
        self.hosts = [Host(self, number) for number in range(3)]

    def note(self, text):
        self.log.write(f"--- {time.time():.3f} {text}\n".encode())

    def read_log(self):
        """What all the programs have said."""
        return (self.folder / "log").read_text(errors="replace")

    def spawn(self, *words, output=None, is_apart=False):
        """One that `is_apart` leads a process group, all of which is ended with the world."""
        process = subprocess.Popen([str(word) for word in words], stdin=subprocess.DEVNULL,
                                   stdout=output or self.log, stderr=output or self.log,
                                   cwd=self.folder, start_new_session=is_apart)
        if is_apart:
            self.groups.append(process.pid)
        self.processes = [each for each in self.processes if each.returncode is None] + [process]
        return process

    async def lay_network(self):
        if self.has_network:
            await command("sh", "-c", "ip link set lo up && "
                          "ip link add name hub up address 02:00:00:00:00:01 type bridge && "
                          f"ip address add {HUB_ADDRESS}/24 dev hub")
            await asyncio.gather(*(host.plug_in() for host in self.hosts))

    async def stop(self):
        """Gives what the sanitizers found, if the programs were built with them."""
        for index in list(self.database.servers):
            await self.database.end(index)
        for group in self.groups:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
        for process in reversed(self.processes):
            process.kill()
            await ended(process)
        lines = self.read_log().splitlines()
        return [line for line in lines if "Sanitizer" in line or "runtime error" in line]

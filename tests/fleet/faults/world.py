"""Three hosts, a database with a synchronous replica, and the network between them."""

import asyncio
import os
import random
import shutil
import signal
import struct
import subprocess
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

DATABASE_SCRIPT = Path(__file__).resolve().parent.parent / "database"
FLEET = "faults"
TAKEOVER_AFTER = 0.5
PATIENCE = 90
HUB_ADDRESS = "192.0.2.1"
# A test that is killed must leave nothing behind.
TIED = ("setpriv", "--pdeathsig", "KILL")


class Stuck(Exception):
    """Something that must happen did not."""


async def until(what: str, condition: Callable[[], Awaitable[object]]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not await condition():
        if time.monotonic() > deadline:
            raise Stuck(f"waited {PATIENCE} s for {what}")
        await asyncio.sleep(0.02)


async def command(*words: object) -> None:
    done = await asyncio.to_thread(
        subprocess.run, [str(word) for word in words], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise Stuck(f"{' '.join(map(str, words))} failed: {done.stderr}")


async def ended(process: subprocess.Popen[bytes]) -> int:
    await asyncio.to_thread(process.wait)
    return process.returncode


class Database:
    """Two servers, of which `primary` is the first one's index. They swap at each promotion."""

    def __init__(self, world: "World") -> None:
        self.world = world
        self.folders = [world.folder / "database" / name for name in "ab"]
        first_port = random.SystemRandom().randrange(20000, 30000)
        self.ports = [first_port, first_port + 1]
        self.address = HUB_ADDRESS if world.has_network else "127.0.0.1"
        self.servers: dict[int, subprocess.Popen[bytes]] = {}
        self.primary = 0
        self.uri = ""

    async def start(self) -> None:
        self.folders[0].parent.mkdir(mode=0o755)
        await command(DATABASE_SCRIPT, "init", self.folders[0])
        password = (self.folders[0] / "password").read_text().strip()
        servers = ",".join(f"{self.address}:{port}" for port in self.ports)
        self.uri = f"postgresql://timerd:{password}@{servers}/postgres?sslmode=disable"
        await self.serve(0)
        await self.copy_to(1)

    async def serve(self, index: int) -> None:
        settings = [
            f"listen_addresses={self.address}", f"port={self.ports[index]}", "fsync=off",
            "synchronous_standby_names=*", "wal_retrieve_retry_interval=50ms", "wal_keep_size=64MB",
            "shared_buffers=16MB", "max_wal_size=32MB", "log_min_messages=panic",
        ]
        server = self.servers[index] = self.world.spawn(
            DATABASE_SCRIPT, "serve", self.folders[index], *settings
        )
        pid_file = self.folders[index] / "data" / "postmaster.pid"

        async def is_ready() -> bool:
            lines = pid_file.read_text().split("\n") if pid_file.exists() else []
            return len(lines) > 7 and lines[0] == str(server.pid) and lines[7].strip() == "ready"

        await until("the database to start", is_ready)

    def login(self) -> list[object]:
        index = self.primary
        return ["--host", self.folders[index], "--port", self.ports[index], "--username", "admin"]

    async def copy_to(self, index: int) -> None:
        folder = self.folders[index]
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        owner = self.folders[self.primary].stat()
        os.chown(folder, owner.st_uid, owner.st_gid)
        await command(
            DATABASE_SCRIPT, "tool", "pg_basebackup", *self.login(), "--pgdata", folder / "data",
            "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest",
        )
        await self.serve(index)

    async def sql(self, text: str) -> None:
        await command(DATABASE_SCRIPT, "tool", "psql", "-X", *self.login(), "postgres", "-c", text)

    async def crash(self, index: int) -> None:
        """Every process ends at once with no checkpoint, so a restart must replay the log."""
        server = self.servers.pop(index)
        server.send_signal(signal.SIGQUIT)
        await ended(server)

    async def promote_replica(self) -> None:
        await self.crash(self.primary)
        self.primary = 1 - self.primary
        await self.sql("SELECT pg_promote()")
        await self.copy_to(1 - self.primary)

    async def remove_fence(self) -> None:
        await self.sql(
            f"CREATE OR REPLACE FUNCTION timerd_{FLEET}.check_fence(our_epoch bigint,"
            " our_token uuid) RETURNS void LANGUAGE sql AS ''"
        )


class Host:
    def __init__(self, world: "World", number: int) -> None:
        self.world = world
        self.number = number
        self.socket = world.folder / f"host{number}.sock"
        self.skew_file = world.folder / f"host{number}.skew"
        self.skew_file.write_bytes(bytes(8))
        self.skew = 0
        self.wire = f"wire{number}"
        self.inside: list[object] = []
        self.process: subprocess.Popen[bytes]

    async def plug_in(self) -> None:
        """Gives it a network namespace, which a sleeping process keeps through its restarts."""
        keeper = self.world.spawn(*TIED, "unshare", "--net", "sleep", "infinity")
        namespace = f"/proc/{keeper.pid}/ns/net"

        async def is_apart() -> bool:
            return os.readlink(namespace) != os.readlink("/proc/self/ns/net")

        await until("a network namespace", is_apart)
        self.inside = ["nsenter", f"--net={namespace}"]
        await command("ip", "link", "add", "name", self.wire, "up", "master", "hub", "type", "veth",
                      "peer", "name", "eth0", "netns", keeper.pid)
        await command(*self.inside, "sh", "-c",
                      f"ip address add 192.0.2.{10 + self.number}/24 dev eth0 && "
                      "ip link set eth0 up && ip link set lo up")

    def start(self) -> None:
        self.process = self.world.spawn(
            *self.inside, *TIED, "env", f"LD_PRELOAD={self.world.skewed_clock}",
            f"TIMERD_TEST_SKEW={self.skew_file}", f"TIMERD_DATABASE={self.world.database.uri}",
            "ASAN_OPTIONS=verify_asan_link_order=0", self.world.program, FLEET,
            "--socket", self.socket, "--takeover-after", TAKEOVER_AFTER,
        )

    async def end(self, how: signal.Signals) -> None:
        if self.process.poll() is not None:
            raise Stuck(f"host {self.number} ended by itself, with {self.process.returncode}")
        self.process.send_signal(how)
        await ended(self.process)

    async def set_connected(self, is_connected: bool) -> None:
        """Packets vanish, and neither end is told."""
        await command("ip", "link", "set", self.wire,
                      *(["master", "hub"] if is_connected else ["nomaster"]))

    def set_skew(self, seconds: int) -> None:
        self.skew = seconds
        with self.skew_file.open("r+b") as file:
            file.write(struct.pack("q", seconds))


class World:
    def __init__(self, folder: Path, program: Path, skewed_clock: Path, has_network: bool) -> None:
        self.folder = folder
        self.program = program.resolve()
        self.skewed_clock = skewed_clock.resolve()
        self.has_network = has_network
        self.log = (folder / "log").open("ab", buffering=0)
        self.processes: list[subprocess.Popen[bytes]] = []
        self.database = Database(self)
        self.hosts = [Host(self, number) for number in range(3)]

    @staticmethod
    def can_run() -> bool:
        words = [str(DATABASE_SCRIPT), "tool", "postgres", "--version"]
        return subprocess.run(words, stdout=subprocess.DEVNULL, check=False).returncode == 0

    def note(self, text: str) -> None:
        self.log.write(f"--- {time.time():.3f} {text}\n".encode())

    def spawn(self, *words: object) -> subprocess.Popen[bytes]:
        process = subprocess.Popen([str(word) for word in words], stdout=self.log, stderr=self.log)
        self.processes = [each for each in self.processes if each.returncode is None] + [process]
        return process

    async def start(self) -> None:
        if self.has_network:
            await command("sh", "-c", "ip link set lo up && "
                          "ip link add name hub up address 02:00:00:00:00:01 type bridge && "
                          f"ip address add {HUB_ADDRESS}/24 dev hub")
            await asyncio.gather(*(host.plug_in() for host in self.hosts))
        await self.database.start()
        for host in self.hosts:
            host.start()

    async def stop(self) -> list[str]:
        """Gives what the sanitizers found, if the hosts were built with them."""
        for index in list(self.database.servers):
            await self.database.crash(index)
        for process in self.processes:
            process.kill()
            await ended(process)
        lines = (self.folder / "log").read_text(errors="replace").splitlines()
        return [line for line in lines if "Sanitizer" in line or "runtime error" in line]

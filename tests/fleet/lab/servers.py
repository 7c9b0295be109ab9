"""A private PostgreSQL, which may have a synchronous replica."""

import os
import random
import shutil
import signal
import subprocess
from pathlib import Path

from processes import command, ended, until

SCRIPT = Path(__file__).resolve().parent.parent / "database"


def is_installed():
    words = [str(SCRIPT), "tool", "postgres", "--version"]
    return subprocess.run(words, stdout=subprocess.DEVNULL, check=False).returncode == 0


class Database:
    """Up to two servers, of which `primary` is the first one's index. They swap at a promotion."""

    def __init__(self, world, address):
        self.world = world
        self.folders = [world.folder / "database" / name for name in "ab"]
        first_port = random.SystemRandom().randrange(20000, 30000)
        self.ports = [first_port, first_port + 1]
        self.address = address
        self.settings = []
        self.servers = {}
        self.primary = 0
        self.password = ""
        self.places = [f"{address}:{first_port}"]

    def uri(self, places=None, query="sslmode=disable", name="postgres"):
        places = ",".join(places or self.places)
        return f"postgresql://timerd:{self.password}@{places}/{name}?{query}"

    async def start(self, has_replica=False, template=None):
        """A template is a folder from `database init`, which is quicker to copy than to make."""
        self.folders[0].parent.mkdir(mode=0o755)
        await (command("cp", "--archive", template, self.folders[0]) if template
               else command(SCRIPT, "init", self.folders[0]))
        self.password = (self.folders[0] / "password").read_text().strip()
        if has_replica:
            self.settings.append("synchronous_standby_names=*")
            self.places.append(f"{self.address}:{self.ports[1]}")
        await self.serve(0)
        if has_replica:
            await self.copy_to(1)

    async def serve(self, index):
        server = self.servers[index] = self.world.spawn(
            SCRIPT, "serve", self.folders[index], f"listen_addresses={self.address}",
            f"port={self.ports[index]}", "fsync=off", "wal_retrieve_retry_interval=50ms",
            "wal_keep_size=64MB", "shared_buffers=16MB", "max_wal_size=32MB",
            "log_min_messages=panic", *self.settings,
        )
        pid_file = self.folders[index] / "data" / "postmaster.pid"

        def is_ready():
            lines = pid_file.read_text().split("\n") if pid_file.exists() else []
            return len(lines) > 7 and lines[0] == str(server.pid) and lines[7].strip() == "ready"

        await until("the database to start", is_ready)

    def give_away(self, path):
        """Makes a file the server's."""
        owner = self.folders[self.primary].stat()
        os.chown(path, owner.st_uid, owner.st_gid)

    async def tool(self, program, *words, user="admin", **options):
        index = self.primary
        return await command(SCRIPT, "tool", program, "--host", self.folders[index], "--port",
                             self.ports[index], "--username", user, *words, **options)

    async def copy_to(self, index):
        folder = self.folders[index]
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        self.give_away(folder)
        await self.tool("pg_basebackup", "--pgdata", folder / "data", "--write-recovery-conf",
                        "--checkpoint=fast", "--no-sync", "--no-manifest")
        await self.serve(index)

    async def sql(self, text, name="postgres", user="admin"):
        """Plain names mean those of the fleet's schema."""
        output = await self.tool("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", name, user=user,
                                 input=f"SET search_path = {self.world.schema};\n{text}")
        return output.strip()

    async def end(self, index, how=signal.SIGQUIT):
        """After SIGQUIT, which is a crash, a restart must replay the log. SIGINT is a stop."""
        server = self.servers.pop(index)
        server.send_signal(how)
        await ended(server)

    async def promote_replica(self):
        await self.end(self.primary)
        self.primary = 1 - self.primary
        await self.sql("SELECT pg_promote()")
        await self.copy_to(1 - self.primary)

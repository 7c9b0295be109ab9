"""The kinds of fault. Each mends what it broke before it returns."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from functools import partial
from random import Random

from link import Json, Link, Lost
from world import PATIENCE, TAKEOVER_AFTER, Host, Stuck, World, until

HOUR = 3600
Fault = Callable[[World, Random], Awaitable[None]]


async def await_service(world: World) -> Json:
    """Waits until a commit succeeds through every host, and gives their `fleet`."""
    seen: list[Json] = []

    async def ask(host: Host) -> Json:
        async with Link(host.socket) as link:
            await link.call("timer.set", name="probe", after="1d")
            return (await link.call("daemon.info"))["fleet"]

    async def all_agree() -> bool:
        try:
            seen[:] = [await asyncio.wait_for(ask(host), PATIENCE) for host in world.hosts]
        except (Lost, asyncio.TimeoutError) as error:
            if "is damaged" in str(error):
                raise Stuck(str(error)) from error
            return False
        return len({fleet["epoch"] for fleet in seen}) == 1

    await until("every host to serve", all_agree)
    return seen[0]


async def choose(world: World, chance: Random, is_active: bool) -> Host:
    pid = (await await_service(world))["active"]["pid"]
    hosts = [host for host in world.hosts if (host.process.pid == pid) == is_active]
    if not hosts:
        raise Stuck(f"the active host, {pid}, is none of ours")
    return hosts[int(chance.random() * len(hosts))]


async def linger(chance: Random) -> None:
    """Mostly long enough for a takeover, and sometimes just short of one."""
    await asyncio.sleep(TAKEOVER_AFTER * chance.uniform(0.7, 2.2))


async def end(how: signal.Signals, is_active: bool, world: World, chance: Random) -> None:
    host = await choose(world, chance, is_active)
    await host.end(how)
    await asyncio.sleep(chance.uniform(0, 0.1))
    host.start()


async def freeze(is_active: bool, world: World, chance: Random) -> None:
    host = await choose(world, chance, is_active)
    host.process.send_signal(signal.SIGSTOP)
    await linger(chance)
    host.process.send_signal(signal.SIGCONT)


async def cut(is_active: bool, world: World, chance: Random) -> None:
    host = await choose(world, chance, is_active)
    await host.set_connected(False)
    await linger(chance)
    await host.set_connected(True)


async def crash_database(world: World, chance: Random) -> None:
    await world.database.crash(world.database.primary)
    await asyncio.sleep(chance.uniform(0, 0.2))
    await world.database.serve(world.database.primary)


async def promote_replica(world: World, _: Random) -> None:
    await world.database.promote_replica()


async def skew(is_active: bool, world: World, chance: Random) -> None:
    """The clock stays wrong through later faults, until this strikes the same host again."""
    host = await choose(world, chance, is_active)
    host.set_skew(chance.choice([s for s in (-HOUR, 0, HOUR) if abs(s - host.skew) == HOUR]))


async def freeze_active_and_crash_database(world: World, chance: Random) -> None:
    """The host loses its lock without hearing of it, well before its own deadline."""
    host = await choose(world, chance, True)
    host.process.send_signal(signal.SIGSTOP)
    await crash_database(world, chance)
    await asyncio.sleep(chance.uniform(0, TAKEOVER_AFTER))
    host.process.send_signal(signal.SIGCONT)


kill_active: Fault = partial(end, signal.SIGKILL, True)

FAULTS: dict[str, Fault] = {
    "kill-active": kill_active,
    "kill-standby": partial(end, signal.SIGKILL, False),
    "stop-active": partial(end, signal.SIGTERM, True),
    "freeze-active": partial(freeze, True),
    "freeze-standby": partial(freeze, False),
    "cut-active": partial(cut, True),
    "cut-standby": partial(cut, False),
    "crash-database": crash_database,
    "promote-replica": promote_replica,
    "skew-active": partial(skew, True),
    "skew-standby": partial(skew, False),
    "freeze-and-crash": freeze_active_and_crash_database,
}

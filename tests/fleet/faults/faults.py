"""The kinds of fault. Each mends what it broke before it returns."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from functools import partial
from random import Random

from books import LEASE
from link import Json, Link, Lost
from processes import PATIENCE, Stuck, ended, until
from world import Host, World

HOUR = 3600
TAKEOVER_AFTER = 0.5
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


async def kill(is_active: bool, world: World, chance: Random) -> None:
    host = await choose(world, chance, is_active)
    await host.end(signal.SIGKILL)
    await asyncio.sleep(chance.uniform(0, 0.1))
    host.start()


async def stop(is_active: bool, world: World, chance: Random) -> None:
    host = await choose(world, chance, is_active)
    async with world.books.costing_no_run(chance):
        await host.end()
        await asyncio.sleep(chance.uniform(0, 0.1))
        host.start()


async def restart_in_turn(world: World, chance: Random) -> None:
    """Each host stops its runner and then its daemon, as its units do."""
    for host in chance.sample(world.hosts, len(world.hosts)):
        async with world.books.costing_no_run(chance):
            host.runner.terminate()
            await ended(host.runner)
            await host.end()
            await host.join()
            host.start_runner()


async def kill_runner(world: World, chance: Random) -> None:
    host = chance.choice(world.hosts)
    host.runner.kill()
    await ended(host.runner)
    await asyncio.sleep(chance.uniform(0, 0.3))
    host.start_runner()


async def kill_host(world: World, chance: Random) -> None:
    host = chance.choice(world.hosts)
    host.runner.kill()
    await host.end(signal.SIGKILL)
    await ended(host.runner)
    await host.join()
    host.start_runner()


async def freeze_standby_past_a_lease(world: World, chance: Random) -> None:
    """Its runner freezes too, or else goes on with no word from the fleet."""
    host = await choose(world, chance, False)
    frozen = [host.process, host.runner][:chance.randint(1, 2)]
    for process in frozen:
        process.send_signal(signal.SIGSTOP)
    await asyncio.sleep(LEASE * chance.uniform(1, 1.5))
    for process in frozen:
        process.send_signal(signal.SIGCONT)


async def restart_database(world: World, _: Random) -> None:
    async with world.books.outlasted_by_a_run():
        await world.database.end(world.database.primary, signal.SIGINT)
        await asyncio.sleep(world.outage)
        await world.database.serve(world.database.primary)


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
    await world.database.end(world.database.primary)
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


kill_active: Fault = partial(kill, True)

FAULTS: dict[str, Fault] = {
    "kill-active": kill_active,
    "kill-standby": partial(kill, False),
    "kill-runner": kill_runner,
    "kill-host": kill_host,
    "stop-active": partial(stop, True),
    "stop-standby": partial(stop, False),
    "rolling-restart": restart_in_turn,
    "freeze-active": partial(freeze, True),
    "freeze-standby": partial(freeze, False),
    "freeze-standby-long": freeze_standby_past_a_lease,
    "cut-active": partial(cut, True),
    "cut-standby": partial(cut, False),
    "crash-database": crash_database,
    "restart-database": restart_database,
    "promote-replica": promote_replica,
    "skew-active": partial(skew, True),
    "skew-standby": partial(skew, False),
    "freeze-and-crash": freeze_active_and_crash_database,
}
RARE = {"restart-database"}

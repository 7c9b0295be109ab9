"""The runbooks of docs/fleets.md, step by step."""

import asyncio
import signal

from cases import (Skipped, await_health, await_refusal, is_active, names, start_database,
                   start_fleet, test)
from commands import AWAIT_GO, await_runs, start_runners
from ledger import Ledger
from processes import TIED, ended, freeze, until
from world import Host


async def begin_long_run(world, host):
    ledger = Ledger(world)
    await host.run("set", "long", "0", "--", *ledger.argv(AWAIT_GO))
    await until("a start", lambda: ledger.story("long"))
    return ledger


async def expect_long_run_to_succeed(world, host, ledger):
    (world.folder / "go").touch()
    assert [run["ok"] for run in await await_runs(host, ledger, "long")] == [True]


@test
async def upgrade_a_live_fleet(world):
    if not world.options.release:
        raise Skipped("this needs the last release's programs, so ./dev compat runs it")
    for host in world.hosts:
        host.build = world.options.release.resolve()
    active, second, last = await start_fleet(world)
    await start_runners([second])
    await active.run("set", "report", "--cron", "0 6 * * *", "--", "true")
    await active.run("set", "brief", "1d", "--lease", "10s", "--", "true")
    await active.run("set", "order", "1d", "--queue", "q")
    ledger = await begin_long_run(world, active)

    async def upgrade(host):
        assert await host.end() == 0
        host.build = world.build
        host.start()

    await upgrade(second)
    await await_refusal(second, "runs an older timerd-fleet")
    await last.run("set", "meanwhile", "1d")
    assert await world.database.sql("SELECT version FROM version") == "1"

    # The runbook has the standbys go first. One that was forgotten does no harm.
    freeze(last.process)
    await upgrade(active)
    await await_health(second, 2)
    last.process.send_signal(signal.SIGCONT)
    await until("the old host to object", lambda: "install a newer" in world.read_log())
    await upgrade(last)
    await await_health(last, 3)

    assert await names(last) == ["brief", "long", "meanwhile", "order", "report"]
    leases = [(await last.call("timer.get", name=name))["lease"]
              for name in ("report", "brief", "order")]
    assert leases == [300, 10, 30], leases
    await expect_long_run_to_succeed(world, last, ledger)


@test
async def back_up_and_restore(world):
    database = world.database
    hosts = await start_fleet(world, 2)
    await hosts[1].run("set", "before", "1d")
    dump = database.folders[0] / "shop.sql"
    await database.tool("pg_dump", "--schema", world.schema, "--file", dump, "postgres",
                        user="timerd")
    last_id = (await hosts[1].call("timer.set", name="after", after="1d"))["id"]

    # A host that starts in the middle must not begin an empty fleet.
    restoring = asyncio.create_task(database.tool(
        "psql", "--single-transaction", "--set", "ON_ERROR_STOP=1",
        "--command", f"DROP SCHEMA IF EXISTS {world.schema} CASCADE", "--file", dump,
        "--command", "SELECT pg_sleep(2)", "postgres", user="timerd"))
    await until("the restore", lambda: database.sql(
        "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
    world.hosts[2].start()
    await restoring

    async def has_gone_back():
        return await names(hosts[1]) == ["before"]

    await until("the timers of the backup", has_gone_back)
    await await_health(world.hosts[2], 3)
    assert (await hosts[1].call("timer.set", name="next", after="1d"))["id"] > last_id


@test
async def change_the_password(world):
    hosts = await start_fleet(world)
    await start_runners(hosts)
    ledger = await begin_long_run(world, hosts[0])
    await world.database.sql("ALTER ROLE timerd PASSWORD 'changed'")
    world.database.password = "changed"
    for host in reversed(hosts):
        await hosts[0].run("set", host.name, "1d")
        assert await host.end() == 0
        await host.join()
    await await_health(hosts[0], 3)
    assert (await hosts[0].await_service())["epoch"] == 2
    await expect_long_run_to_succeed(world, hosts[0], ledger)


@test
async def add_and_retire_a_host(world):
    old, other = await start_fleet(world, 2)
    await start_runners([old])
    ledger = await begin_long_run(world, old)
    new = world.hosts[2]
    await new.join()
    await start_runners([new])
    await await_health(new, 3)

    old.runner.terminate()
    await expect_long_run_to_succeed(world, new, ledger)
    assert await ended(old.runner) == 0 and await is_active(old)
    assert await old.end() == 0
    await await_health(new, 2)

    # One that died cannot leave by itself.
    await other.end(signal.SIGKILL)
    await world.database.sql(f"DELETE FROM members WHERE pid = {other.process.pid}", user="timerd")
    await await_health(new, 1)


@test
async def move_from_one_machine_to_a_fleet_and_back(world):
    await start_database(world)
    fleet, = await start_fleet(world, 1)
    machine = Host(world, 9)
    world.spawn(*TIED, world.build / "daemon/timerd", "--socket", machine.socket, "--state-dir",
                world.folder / "state")
    await machine.insist("daemon.info")
    for place in machine, fleet:
        await start_runners([place])
    await machine.run("set", "report", "--cron", "0 6 29 2 *", "--tz", "Asia/Tokyo", "--", "true")
    await machine.run("set", "order", "--at", "2040-01-01T00:00:00Z", "--queue", "q")

    async def describe(place):
        timers = (await place.call("timer.list"))["timers"]
        return sorted((each["name"], each["due"], each["queue"]) for each in timers)

    expected = await describe(machine)
    ledger = Ledger(world)
    for source, target in (machine, fleet), (fleet, machine):
        await source.run("queue", "pause", "run")
        # It comes due in the middle of the move, and runs once, on the other side.
        name = f"from-{source.name}"
        await source.run("set", name, "0", "--", *ledger.argv("true"))
        export = await source.run("export", "--full")
        await source.run("cancel", "*")
        await source.run("queue", "resume", "run")
        await target.run("import", "--allow-commands", "-", input=export)
        assert (await target.call("timer.get", name=name))["job"]["held_by"] == "paused"
        await target.run("queue", "resume", "run")
        assert [run["ok"] for run in await await_runs(target, ledger, name)] == [True]
        await target.run("cancel", name)
        assert await describe(target) == expected and await describe(source) == []

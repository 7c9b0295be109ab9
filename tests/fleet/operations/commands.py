"""Commands, while their hosts and the database come and go."""

import asyncio
import os
import signal
import time

from cases import is_active, need_network, start_database, start_fleet, test, test_each
from ledger import Ledger
from processes import ended, freeze, until

AWAIT_GO = "until [ -e go ]; do sleep 0.05; done"


async def start_runners(hosts, *flags):
    async def count_workers():
        queues = (await hosts[0].insist("queue.list"))["queues"]
        return sum(queue["workers"] for queue in queues if queue["name"] == "run")

    wanted = await count_workers() + len(hosts)
    for host in hosts:
        host.start_runner(*flags)

    async def have_joined():
        return await count_workers() == wanted

    await until("the runners", have_joined)


async def await_runs(host, ledger, name):
    """Waits until the timer has finished, audits it, and gives its runs."""
    async def finished():
        timer = await host.insist("timer.get", name=name)
        return timer["state"] in ("done", "failed") and timer

    timer = await until(f"{name} to finish", finished)
    history = await host.insist("timer.runs", name=name)
    faults = ledger.audit(timer, history)
    assert not faults, faults
    return history["runs"]


async def strike_when_due(host, ledger, prefix, strike, delay, **params):
    """Sets 30 commands, strikes that long after they are due, and gives their names."""
    names = [f"{prefix}{number}" for number in range(30)]
    due = round(time.time() + 1, 3)
    await asyncio.gather(*(host.call("timer.set", name=name, at=due, **ledger.params(":"), **params)
                           for name in names))
    await asyncio.sleep(due + delay - time.time())
    await strike()
    return names


@test_each("standby", "active")
async def a_clean_stop_costs_no_run(world, role):
    hosts = await start_fleet(world)
    ledger = Ledger(world)
    await start_runners(hosts)
    for turn, delay in enumerate([-0.002, 0.002, 0.01, 0.02, 0.05]):
        victim = [host for host in hosts if await is_active(host) == (role == "active")][0]
        witness = next(host for host in hosts if host is not victim)
        names = await strike_when_due(witness, ledger, f"r{turn}-", victim.end, delay)
        assert victim.process.returncode == 0
        await victim.join()
        for name in names:
            assert [run["ok"] for run in await await_runs(witness, ledger, name)] == [True]
            assert ledger.story(name) == ["start", "end"]


@test_each("frozen standby", "dead standby", "dead active host")
async def each_command_runs_once_or_is_reported_as_lost_after_a(world, fault):
    hosts = await start_fleet(world)
    ledger = Ledger(world)
    await start_runners(hosts)
    victim = hosts[0 if "active" in fault else 1]

    async def strike():
        if "frozen" in fault:
            freeze(victim.process)
        else:
            victim.process.kill()

    if "frozen" in fault:
        await strike()
    for name in await strike_when_due(hosts[2], ledger, "c", strike, 0.005, lease=8):
        run, = await await_runs(hosts[2], ledger, name)
        # Nothing can have begun on a host that froze before they were due.
        assert run["ok"] or "frozen" not in fault, run


@test
async def a_run_outlasts_the_database_and_its_duration_leaves_out_the_wait(world):
    hosts = await start_fleet(world, 2)
    ledger = Ledger(world)
    await start_runners(hosts[1:])
    began = time.time()
    for name, work in ("long", AWAIT_GO), ("short", AWAIT_GO.replace("go", "soon")):
        await hosts[0].run("set", name, "0", "--", *ledger.argv(work))
        await until("a start", lambda: ledger.story(name))
    assert (await hosts[0].call("timer.get", name="long"))["lease"] == 300

    await world.database.end(0, signal.SIGINT)
    (world.folder / "soon").touch()
    await until("an end", lambda: "end" in ledger.story("short"))
    longest = time.time() - began
    await asyncio.sleep(world.options.outage)
    await world.database.serve(0)
    await hosts[0].await_service()
    (world.folder / "go").touch()
    (long,), (short,) = [await await_runs(hosts[0], ledger, name) for name in ("long", "short")]
    assert long["ok"] and short["ok"], (long, short)
    assert short["ended"] - short["started"] < longest + world.options.outage / 2, short


@test_each("standby", "active")
async def a_run_fails_when_its_host_is_killed(world, role):
    hosts = await start_fleet(world, 2)
    victim, witness = hosts if role == "active" else reversed(hosts)
    ledger = Ledger(world)
    await start_runners([victim])
    await witness.call("timer.set", name="a", after=0, lease=3, **ledger.params(AWAIT_GO))
    await until("a start", lambda: ledger.story("a"))
    await victim.end(signal.SIGKILL)
    victim.runner.kill()
    witness.start_runner()
    run, = await await_runs(witness, ledger, "a")
    assert not run["ok"] and ledger.story("a") == ["start"]


@test
async def work_ends_its_job_by_the_end_of_the_lease_when_its_host_stops(world):
    active, standby = await start_fleet(world, 2)
    ledger = Ledger(world)
    work = ["work", "q", "--", *ledger.argv(f'[ "$TIMERD_ATTEMPT" = 2 ] || {AWAIT_GO}')]
    world.spawn(*standby.timerctl(*work))
    await active.run("set", "a", "0", "--queue", "q", "--lease", "3s", "--backoff", "0")
    await until("a start", lambda: ledger.story("a"))
    await standby.end()
    world.spawn(*active.timerctl(*work))
    await until("the second attempt", lambda: "end" in ledger.story("a"))
    assert ledger.story("a") == ["start", "start", "end"]


@test
async def a_converted_crontab_runs_in_the_home_of_the_runner(world):
    host, = await start_fleet(world, 1)
    home = world.folder / "home"
    home.mkdir()
    schedule = await host.run("convert", "-", input="0 3 * * * touch here\n",
                              env=os.environ | {"HOME": "/root"})
    await host.run("apply", "-", input=schedule, env=os.environ | {"HOME": "/root"})
    host.inside = [*host.inside, "env", f"HOME={home}"]
    await start_runners([host])
    timer, = (await host.call("timer.list"))["timers"]
    await host.run("run", timer["name"])
    assert (home / "here").exists()


@test
async def following_runs_across_a_takeover_repeats_nothing_and_warns_of_nothing(world):
    active, standby = await start_fleet(world, 2)
    await start_runners([standby])
    await active.run("set", "a", "--every", "0.3s", "--times", "12", "--missed", "all", "--shell",
                     'echo "begin-$TIMERD_SEQ."; sleep 0.2; echo "finish-$TIMERD_SEQ."')
    path = world.folder / "followed"
    follower = world.spawn(*standby.timerctl("runs", "a", "--follow", "--output"),
                           output=path.open("wb"))
    await until("a run in progress", lambda: "begin-4." in path.read_text())
    await active.end(signal.SIGKILL)
    await until("the last run", lambda: "finish-12." in path.read_text())
    follower.terminate()
    await ended(follower)
    text = path.read_text()
    for seq in range(1, 13):
        assert text.count(f"begin-{seq}.") == text.count(f"finish-{seq}.") == 1, text
    assert "missed" not in text and "warning" not in text, text


@test
async def runs_on_chooses_the_runner_and_locks_and_pauses_still_hold(world):
    need_network(world)
    await start_database(world)
    first, second, third = await start_fleet(world)
    ledger = Ledger(world)
    await start_runners([first, second])

    async def set_command(name, place, work=":", *flags):
        await first.run("set", name, "0", "--runs-on", place, *flags, "--", *ledger.argv(work))

    await set_command("labelled", "db", AWAIT_GO, "--lock", "one")
    for name in "abcd":
        await set_command(name, "host1")
        assert [run["host"] for run in await await_runs(first, ledger, name)] == ["host1"]
        assert ledger.entries(name)[0].host == "host1"
    assert not ledger.story("labelled")

    await first.end(signal.SIGKILL)
    first = second
    await first.insist("queue.pause", queue="run")
    await start_runners([third], "--label", "db")
    assert (await first.call("timer.get", name="labelled"))["job"]["held_by"] == "paused"
    await first.run("queue", "resume", "run")
    await until("a start", lambda: ledger.story("labelled"))
    await set_command("locked", "host1", ":", "--lock", "one")
    assert (await first.call("timer.get", name="locked"))["job"]["held_by"] == "key"
    (world.folder / "go").touch()
    assert (await await_runs(first, ledger, "labelled"))[0]["host"] == "host2"
    assert (await await_runs(first, ledger, "locked"))[0]["ok"]

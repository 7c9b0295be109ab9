"""Today's programs open what each release stored, with every kind of state in it."""

import os
import shutil
import signal
import subprocess
from bisect import bisect_left
from functools import partial
from typing import Any

from builds import Programs
from rig import PATIENCE, Check, Connection, Rig, expect, new_rig

# Dates are far off, so that nothing fires between two looks at the store.
TIMERS: dict[str, dict[str, Any]] = {
    "plain": {"after": "1d"},
    "é'\"; --": {"after": "1d", "payload": {"k": [1.0, "\0é", 2**63 - 1]}},
    "large": {"after": "1d", "payload": "x" * 60000},
    "dated": {"at": "2150-01-01", "missed": "all", "priority": -128},
    "frozen": {"after": "1d", "clock": "monotonic", "paused": True, "priority": 127},
    "awake": {"every": "1d", "clock": "monotonic"},
    "shifted": {"every": "1d"},
    "triggered": {"every": "1d", "times": 5},
    "bounded": {"at": "2150-01-01", "every": 7, "times": 9, "until": "2160-01-01",
                "missed": "skip", "grace": 2, "jitter": 3, "retain": 1},
    "cron": {"cron": "30 2 29 2 *", "tz": "Europe/Berlin", "jitter": "1h"},
    "calendar": {"calendar": "2150-*-1..7 09:00", "tz": "Asia/Tokyo", "paused": True},
    "held/timer": {"after": "1d"},
    "done": {"after": 0, "retain": "1d"},
    "scaled": {"after": "1d", "clock": "slow"},
    "stopped": {"after": "1d", "clock": "still"},
    "ticked": {"every": 2, "clock": "game"},
    "dropping": {"every": 3, "clock": "game", "missed": "skip", "grace": 0.5},
    "ready": {"after": 0, "queue": "ready", "payload": "work"},
    "assigned": {"after": 0, "queue": "assigned", "lease": "1d", "retain": "1d"},
    "withdrawn": {"after": 0, "queue": "withdrawn", "lease": "1d"},
    "backoff": {"after": 0, "queue": "backoff", "backoff": "1h", "attempts": 0},
    "failed": {"after": 0, "queue": "failed", "attempts": 1},
    "expired": {"after": 0, "queue": "expired", "attempts": 1, "lease": "10ms"},
    "lost": {"after": 0, "queue": "lost", "backoff": "1h"},
    "acked": {"after": 0, "every": "1d", "queue": "acked"},
}
# What 1.0.0 did not have.
LATER_TIMERS: dict[str, dict[str, Any]] = {
    "booting": {"boot": "3650d"},
    "odd": {"after": "1d", "queue": "run", "lease": 60, "payload": {"argv": ["true"], "Cwd": "/"}},
    "trailing": {"cron": "0 3 29 2 *\n", "tz": "UTC"},
    "resting": {"after": 0, "rest": "1d", "queue": "resting", "history": 5, "retry_jitter": 5,
                "failure_queue": "reports"},
}
OTHER_NAMESPACE = {"gid": os.getgid()}
# In seconds. Off the wall clock, `due` is worked out anew at each look.
TOLERANCE = 1.0


def fill(rig: Rig, daemon: Connection) -> dict[str, Any]:
    """Returns the job that is left assigned."""
    daemon.call("clock.create", name="game", manual=True, scale=0.5)
    daemon.call("clock.create", name="slow", scale=0.001)
    daemon.call("clock.create", name="still", paused=True)
    for name, params in TIMERS.items():
        daemon.call("timer.set", name=name, **params)
    daemon.call("timer.shift", name="shifted", by="5m")
    daemon.call("timer.trigger", name="triggered")
    daemon.call("clock.tick", name="game", delta=10, frame=7)
    daemon.call("group.pause", group="held")
    daemon.call("group.pause", group="empty")

    assigned = daemon.take("assigned")
    daemon.take("withdrawn")
    daemon.call("timer.set", name="withdrawn", after="1d")
    daemon.call("job.retry", job=daemon.take("backoff")["job"], result="no")
    daemon.call("job.retry", job=daemon.take("failed")["job"], result={"exit": 1})
    daemon.call("job.ack", job=daemon.take("acked")["job"], result={"exit": 0})
    for name in ("expired", "lost"):
        worker = rig.connect()
        worker.take(name)
        if name == "lost":
            worker.stream.close()
        daemon.await_timer(name, lambda timer: "last_run" in timer)

    # Its reply also says that all before it is on disk.
    other = rig.connect()
    if not rig.fleet:
        other.call("namespace.use", **OTHER_NAMESPACE)
    other.call("timer.set", name="other", after="2d", payload="the last")
    return assigned


def set_longest_alert(daemon: Connection) -> None:
    """Loading checks that an alert fits in a report, and a report may have grown."""
    def is_refused(length: int) -> bool:
        payload = {"argv": ["true"], "env": {"A": "b"}, "on_failure": "x" * length}
        try:
            daemon.call("timer.set", name="alerting", after="1d", queue="run", payload=payload,
                        failure_queue="run-failures", lease=60)
        except AssertionError:
            return True
        return False

    longest = bisect_left(range(65536), True, key=is_refused) - 1
    expect(longest > 60000 and not is_refused(longest), True, "a long alert being set")


def add_later_state(rig: Rig, daemon: Connection) -> None:
    set_longest_alert(daemon)
    for name, params in LATER_TIMERS.items():
        # A fleet has no boot of its own.
        if not (rig.fleet and "boot" in params):
            daemon.call("timer.set", name=name, **params)
    for run, answer in enumerate(("job.ack", "job.fail", "job.ack")):
        if run > 0:
            daemon.call("timer.trigger", name="resting")
        daemon.call(answer, job=daemon.take("resting")["job"], result=run)


def look(rig: Rig) -> dict[str, dict[str, Any]]:
    found = {}
    for space in ("own",) if rig.fleet else ("own", "other"):
        daemon = rig.connect()
        if space == "other":
            daemon.call("namespace.use", **OTHER_NAMESPACE)
        for kind in ("timer", "clock", "group", "queue"):
            for item in daemon.call(f"{kind}.list")[f"{kind}s"]:
                found[f"{space} {kind} {item['name']}"] = item
                if item.get("history"):
                    runs = daemon.call("timer.runs", name=item["name"])["runs"]
                    for index, run in enumerate(runs):
                        found[f"{space} run {index} of {item['name']}"] = run
    return found


def expect_same(found: dict[str, dict[str, Any]], wanted: dict[str, dict[str, Any]],
                renewed: tuple[str, ...] = ()) -> None:
    expect(sorted(found), sorted(wanted), "what is there")
    for name, item in wanted.items():
        moving: set[str] = {"workers", "oldest"}
        if " run " in name:
            expect(found[name], item, name)
            continue
        if item.get("state") == "running" and item["clock"] not in ("game", "still"):
            moving = {"remaining", "elapsed"}
        elif item.get("state") == "paused" and item["clock"] == "realtime":
            moving = {"remaining", "elapsed"}
        elif "now" in item and not item["manual"] and not item["paused"]:
            moving = {"now"}
        if item.get("due") and item["clock"] in ("boottime", "monotonic"):
            moving.add("due")
            off = abs(found[name]["due"] - item["due"])
            # Monotonic stands still while a fleet has no host.
            allowed = PATIENCE if item["clock"] == "monotonic" else TOLERANCE
            expect(off < allowed, True, f"{name} being on time, {off} s off,")
        lasting = {key: item[key] for key in item.keys() - {*moving, *renewed}}
        if "next_attempt" in lasting.get("job", {}):
            # So does a backoff.
            lasting["job"] = dict(item["job"])
            off = abs(found[name]["job"]["next_attempt"] - lasting["job"].pop("next_attempt"))
            expect(off < PATIENCE, True, f"the backoff of {name} being kept, {off} s off,")
        expect(found[name], lasting, name)


def carry_on(daemon: Connection, assigned: dict[str, Any], highest_id: int) -> None:
    expect(daemon.call("job.ack", job=assigned["job"]), {"count": 1})
    expect(daemon.take("ready"), {"name": "ready", "attempt": 1, "payload": "work"})
    daemon.call("timer.trigger", name="failed")
    expect(daemon.take("failed"), {"name": "failed", "attempt": 1})
    expect(daemon.call("clock.tick", name="game", delta=2, frame=7), {"duplicate": True})
    expect(daemon.call("clock.tick", name="game", delta=2), {"now": 6, "frame": 8, "fired": 2})
    expect(daemon.call("group.resume", group="held"), {"count": 1})
    expect(daemon.call("timer.set", name="new", after="1d")["id"] > highest_id, True, "a new id")


def populate(rig: Rig, released: Programs) -> dict[str, Any]:
    daemon = rig.start_daemon(released)
    if released.label != "1.0.0":
        add_later_state(rig, daemon)
    return fill(rig, daemon)


def upgrade(released: Programs, today: Programs, stop: signal.Signals) -> None:
    with new_rig() as rig, new_rig() as control:
        assigned = populate(rig, released)
        written = look(rig)
        expect(rig.stop_daemon(stop), 0 if stop == signal.SIGTERM else -stop)

        # What a restart does to the state is for the released daemon to say, on a copy.
        shutil.copytree(rig.folder / "state", control.folder / "state")
        control.start_daemon(released)
        wanted = look(control)
        timers = {name for name in wanted if " timer " in name}
        expect(timers, {name for name in written if " timer " in name})
        expect(len(timers) > len(TIMERS), True, "every timer being there")

        # The second start reads what the first one's migration wrote.
        rig.start_daemon(today)
        expect_same(look(rig), wanted)
        rig.stop_daemon(stop)
        daemon = rig.start_daemon(today)
        expect_same(look(rig), wanted)
        carry_on(daemon, assigned, max(wanted[name]["id"] for name in timers))
        expect(rig.stop_daemon(signal.SIGTERM), 0)


def upgrade_fleet(released: Programs, today: Programs) -> None:
    with new_rig() as rig:
        rig.fleet = "compat"
        assigned = populate(rig, released)
        rig.stop_daemon(signal.SIGTERM)
        rig.start_daemon(released)
        wanted = look(rig)
        for _ in range(2):
            expect(rig.stop_daemon(signal.SIGTERM), 0)
            daemon = rig.start_daemon(today)
            expect_same(look(rig), wanted)
        carry_on(daemon, assigned, max(item.get("id", 0) for item in wanted.values()))


def upgrade_hosts_in_turn(released: Programs, today: Programs) -> None:
    """The fleet's own test of that runbook, which brings its own database."""
    command = [today.source / "tests/fleet/operations/run", today.folder, "upgrade",
               "--release", released.folder]
    env = {key: value for key, value in os.environ.items() if not key.startswith("TIMERD_")}
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, timeout=600)
    expect(done.returncode, 0, f"{done.stdout}\nthe exit status")
    expect(done.stdout.count(" 0 failed, 0 skipped"), 1, f"{done.stdout}\nits clean results")


def import_export(released: Programs, today: Programs) -> None:
    with new_rig() as source, new_rig() as control, new_rig() as rig:
        populate(source, released)
        exported = source.run(released.timerctl, "export", "--full")
        for target, programs in ((control, released), (rig, today)):
            target.start_daemon(programs)
            target.run(programs.timerctl, "import", "-", "--allow-commands", stdin=exported)
        wanted = look(control)
        expect(sum(" timer " in name for name in wanted) > len(TIMERS), True, "all being imported")
        expect_same(look(rig), wanted, renewed=("id", "job"))


def checks(first: Programs, released: Programs, today: Programs) -> dict[str, Check]:
    found: dict[str, Check] = {
        f"full export of {released.label}": partial(import_export, released, today),
        f"fleet schema of {released.label}": partial(upgrade_fleet, released, today),
        f"fleet upgrade from {released.label}": partial(upgrade_hosts_in_turn, released, today),
    }
    for release in (first, released):
        for how, stop in (("a clean stop", signal.SIGTERM), ("a kill", signal.SIGKILL)):
            found[f"store of {release.label}, after {how}"] = partial(upgrade, release, today, stop)
    return found

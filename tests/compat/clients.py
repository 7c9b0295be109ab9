"""The released timerctl, runner and examples, on today's daemon and library."""

import json
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from builds import Programs
from rig import PATIENCE, Check, Rig, expect, new_rig, wait_until


class Scene:
    def __init__(self, rig: Rig, client: Programs, daemon: Programs) -> None:
        self.rig, self.client, self.daemon = rig, client, daemon
        self.connection = rig.start_daemon(daemon)
        self.ctl = partial(rig.run, client.timerctl)

    def json(self, *arguments: str) -> list[Any]:
        return [json.loads(line) for line in self.ctl("--json", *arguments).splitlines()]

    def expect_timer(self, name: str, **members: Any) -> None:
        expect(self.json("get", name)[0], members, name)

    def start_worker(self, *arguments: str) -> subprocess.Popen[str]:
        with open(self.rig.folder / "worker.log", "w") as log:
            return self.rig.start(self.client.timerctl, *arguments, stdout=log, stderr=log)

    def last_run(self, name: str) -> dict[str, Any]:
        return self.connection.await_timer(name, lambda timer: "last_run" in timer)["last_run"]


def timers_are_set_and_changed(scene: Scene) -> None:
    scene.ctl("set", "a/tea", "1h", "--payload", "green", "--paused")
    scene.ctl("set", "a/cron", "--cron", "0 3 * * *", "--tz", "Europe/Berlin", "--jitter", "1m")
    scene.ctl("set", "a/tea", "1h", "--if-exists", "error", status=6)
    scene.ctl("shift", "a/tea", "+30m")
    scene.expect_timer("a/tea", state="paused", remaining=5400, payload="green")
    scene.expect_timer("a/cron", cron="0 3 * * *", tz="Europe/Berlin", jitter=60)
    scene.ctl("restart", "a/tea")
    expect(scene.ctl("get", "a/tea", "--format", "{state} {remaining}"), "paused 1:00:00\n")
    scene.ctl("resume", "a/*")
    scene.ctl("group", "pause", "a")
    scene.expect_timer("a/tea", paused=False, group_paused=True)
    expect(sorted(timer["name"] for timer in scene.json("list")), ["a/cron", "a/tea"])
    for command in (["list"], ["get", "a/tea"], ["group", "list"]):
        expect("a" in scene.ctl(*command), True, f"a name in the output of {command}")
    scene.ctl("cancel", "a/*")
    expect(scene.json("list"), [])


def firings_are_heard(scene: Scene) -> None:
    scene.ctl("set", "soon", "10ms", "--wait")
    scene.ctl("set", "pulse", "--every", "20ms", "--payload", "beat")
    firings = scene.json("watch", "pulse", "--count", "2")
    expect([firing["payload"] for firing in firings], ["beat", "beat"])
    expect([firing["name"] for firing in scene.json("log", "soon")], ["soon"])


def clocks_tick(scene: Scene) -> None:
    scene.ctl("clock", "create", "game", "--manual")
    scene.ctl("set", "spawn", "--every", "2s", "--clock", "game")
    scene.ctl("clock", "tick", "game", "5s")
    scene.expect_timer("spawn", seq=2, remaining=1)


def a_wait_outlasts_a_crash(scene: Scene) -> None:
    waiter = scene.rig.start(scene.client.timerctl, "set", "tea", "1h", "--wait",
                             stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    expect("tea" in waiter.stdout.readline(), True, "the timer being set")
    scene.rig.stop_daemon(signal.SIGKILL)
    scene.rig.start_daemon(scene.daemon).call("timer.trigger", name="tea")
    expect(waiter.wait(PATIENCE), 0, "the exit status")


def status_and_dates_are_shown(scene: Scene) -> None:
    scene.ctl("set", "job", "1h", "--", "true")
    expect(scene.connection.call("daemon.info")["version"] in scene.ctl("status"), True)
    expect("\ntimerd_timers" in scene.ctl("status", "--prometheus"), True)
    expect("2030-01-02" in scene.ctl("preview", "0 3 2 * *", "--from", "2030-01-01 00:00"), True)


def an_export_is_imported(scene: Scene) -> None:
    scene.ctl("set", "tea", "1h", "--paused", "--payload-json", '{"cups":2}')
    scene.ctl("set", "job", "--every", "1h", "--", "echo", "hello")
    payload = scene.json("get", "job")[0]["payload"]
    exported = scene.ctl("export")
    scene.ctl("cancel", "tea", "job")
    scene.ctl("import", "-", "--allow-commands", stdin=exported)
    scene.expect_timer("tea", paused=True, remaining=3600, payload={"cups": 2})
    scene.expect_timer("job", every=3600, queue="run", payload=payload)


def the_runner_runs_commands(scene: Scene) -> None:
    runner = scene.start_worker("runner")
    scene.ctl("set", "good", "0", "--env", "WORD=hi", "--", "sh", "-c", "echo $WORD $TIMERD_NAME")
    scene.ctl("set", "bad", "0", "--", "sh", "-c", "exit 3")
    expect(scene.last_run("good"), {"ok": True, "result": {"exit": 0, "output": "hi good\n"}})
    expect(scene.last_run("bad"), {"ok": False, "result": {"exit": 3}})
    scene.expect_timer("bad", state="failed")
    runner.terminate()
    expect(runner.wait(PATIENCE), 0, "the runner's exit status")


def a_long_command_keeps_its_lease(scene: Scene) -> None:
    scene.start_worker("work", "slow", "--", "sh", "-c", "echo begun; sleep 4")
    scene.ctl("set", "long", "0", "--queue", "slow", "--lease", "3s", "--retain", "1h")
    expect(scene.last_run("long"), {"ok": True, "result": {"output": "begun\n"}})


def the_runner_outlasts_a_change_of_daemon(scene: Scene) -> None:
    """From the released daemon to today's, as in an upgrade."""
    scene.rig.stop_daemon(signal.SIGTERM)
    shutil.rmtree(scene.rig.folder / "state")
    scene.rig.start_daemon(scene.client)
    scene.start_worker("runner")
    script = "echo once >>begun; for _ in $(seq 600); do [ -e go ] && exit; sleep 0.1; done; false"
    scene.ctl("set", "job", "0", "--", "sh", "-c", script)
    wait_until((scene.rig.folder / "begun").exists)
    expect(scene.rig.stop_daemon(signal.SIGTERM), 0)
    scene.connection = scene.rig.start_daemon(scene.daemon)
    (scene.rig.folder / "go").touch()
    expect(scene.last_run("job"), {"ok": True})
    expect((scene.rig.folder / "begun").read_text(), "once\n")


SCENARIOS = (
    timers_are_set_and_changed,
    firings_are_heard,
    clocks_tick,
    a_wait_outlasts_a_crash,
    status_and_dates_are_shown,
    an_export_is_imported,
    the_runner_runs_commands,
    a_long_command_keeps_its_lease,
    the_runner_outlasts_a_change_of_daemon,
)


def play(scenario: Callable[[Scene], None], client: Programs, daemon: Programs) -> None:
    with new_rig() as rig:
        scenario(Scene(rig, client, daemon))


def run_examples(released: Programs, today: Programs) -> None:
    examples = released.source / "docs/examples"
    with new_rig() as rig:
        rig.start_daemon(today)
        for name in ("countdown", "idle"):
            rig.run("cc", examples / f"{name}.c", "-I", released.header.parent, released.library,
                    "-o", name)
        rig.env["LD_LIBRARY_PATH"] = str(today.library.parent)
        expect(str(today.library) in rig.run("ldd", "./countdown"), True, "today's library in use")
        expect(rig.run("./countdown"), "3\n2\n1\n")

        output = rig.folder / "idle.out"
        with output.open("w") as file:
            idle = rig.start("./idle", stdin=subprocess.PIPE, stdout=file)
        print("typing", file=idle.stdin, flush=True)
        expect(wait_until(output.read_text), "idle\n")
        idle.communicate(timeout=PATIENCE)
        expect(idle.returncode, 0)

        expect(rig.run(sys.executable, examples / "timerd_client.py"), "The egg is soft.\n")
        expect(rig.run(sys.executable, examples / "game_loop.py"),
               "game/draw 150\ngame/physics 50\ngame/spawn 3\n")


def checks(released: Programs, today: Programs) -> dict[str, Check]:
    found: dict[str, Check] = {"released examples": partial(run_examples, released, today)}
    for scenario in SCENARIOS:
        found[f"released timerctl: {scenario.__name__}"] = partial(play, scenario, released, today)
    return found

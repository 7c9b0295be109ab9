"""The recipe of docs/containers.md, as the page gives it."""

import os
import re
import signal
from pathlib import Path

from cases import Skipped, test
from processes import TIED, attempt, command, ended, until

PAGE = Path(__file__).resolve().parents[3] / "docs/containers.md"


@test
async def the_container_recipe_runs_a_command_and_outlasts_its_daemon(world):
    probe = await attempt("sh", "-c", "bwrap --unshare-all --ro-bind / / --proc /proc true")
    if probe.returncode != 0:
        raise Skipped("this needs bwrap and the right to make namespaces")
    definitions, steps = re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.S)
    path = f"PATH={world.build}/daemon:{world.build}/client/cli:{os.environ['PATH']}"

    def shell(text):
        return [*TIED, "env", path, "sh", "-ec", definitions + text]

    async def follow(text, mark):
        script = world.spawn(*shell(f"{text}touch {mark}; wait"), is_apart=True)
        await until("the steps", (world.folder / mark).exists)
        return script

    script = await follow(steps, "first")
    assert (world.folder / "work/greetings").read_text() == "hello\n"
    refused = await attempt(*shell("app runner"), cwd=world.folder)
    assert refused.returncode != 0 and "--shared" in refused.stderr, refused

    os.killpg(script.pid, signal.SIGKILL)
    await ended(script)
    await follow(steps.replace("greet ", "again "), "second")
    assert (world.folder / "work/greetings").read_text() == "hello\n" * 2
    assert "hello" in await command(*shell("app runs greet --output"), cwd=world.folder)

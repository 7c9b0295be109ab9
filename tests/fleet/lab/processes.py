"""Other programs, waiting for things, and a network of one's own."""

import asyncio
import inspect
import os
import signal
import subprocess
import sys
import time

PATIENCE = 90
# A test that is killed must leave nothing behind.
TIED = ("setpriv", "--pdeathsig", "KILL")
INSIDE = "TIMERD_TEST_HAS_NETWORK"


class Stuck(Exception):
    """Something that must happen did not."""


async def until(what, condition, patience=PATIENCE):
    """Gives the condition's first true value. It may be a coroutine function."""
    deadline = time.monotonic() + patience
    pause = 0.02
    while True:
        value = condition()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        if time.monotonic() > deadline:
            raise Stuck(f"waited {patience} s for {what}")
        await asyncio.sleep(pause)
        pause = min(pause * 1.1, 0.25)


async def attempt(*words, **options):
    return await asyncio.to_thread(
        subprocess.run, [str(word) for word in words], capture_output=True, text=True, check=False,
        timeout=PATIENCE, **({"input": ""} | options)
    )


async def command(*words, **options):
    """Gives the output of one that must succeed."""
    done = await attempt(*words, **options)
    if done.returncode != 0:
        raise Stuck(f"{' '.join(map(str, words))} failed: {done.stdout}{done.stderr}")
    return done.stdout


async def ended(process):
    await until(f"{process.args} to end", lambda: process.poll() is not None)
    return process.returncode


def freeze(process):
    """Waits until it has stopped, since on a busy machine its other threads go on for a while."""
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)


def enter_own_network():
    """Runs this program again with a network and mounts of its own. False if the machine allows
    neither."""
    if INSIDE in os.environ:
        return True
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    unshare = ["unshare", "--net", "--mount", *as_user]
    probe = "ip link add name hub type bridge && ip link add name near type veth peer name far"
    tried = subprocess.run([*unshare, "sh", "-c", probe], capture_output=True, check=False)
    if tried.returncode == 0:
        os.execvpe(unshare[0], [*unshare, sys.executable, *sys.argv], {**os.environ, INSIDE: "1"})
    return False

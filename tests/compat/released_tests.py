"""Runs the released tests on today's daemon, library and timerctl."""

import os
import re
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from builds import RELEASED_BUILD, Programs, released_test_programs
from rig import Check

EXCEPTIONS = Path(__file__).with_name("exceptions.txt")
EXCEPTION = re.compile(r"(\S+) (\w+(?:\[\d+\])?|\w+ unrun): \S.*")
FAILURE = re.compile(r"^\S+:\d+:[FE]:all:(\w+):(\d+): ", re.MULTILINE)
RESULTS = re.compile(r"^# results: (\d+) passed, (\d+) failed, (\d+) skipped$", re.MULTILINE)


def read_exceptions(programs: list[str]) -> dict[str, set[str]]:
    exceptions: dict[str, set[str]] = {name: set() for name in programs}
    for number, line in enumerate(EXCEPTIONS.read_text().splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        match = EXCEPTION.fullmatch(line)
        if not match or match[1] not in exceptions:
            sys.exit(f"{EXCEPTIONS}:{number}: expected `FOLDER/PROGRAM TEST: the reason`, "
                     f"for one of {', '.join(programs)}")
        exceptions[match[1]].add(match[2])
    return exceptions


def run_program(path: Path, exceptions: set[str]) -> Counter[str]:
    env = {key: value for key, value in os.environ.items() if key != "TIMERD_TEST_ONLY"}
    unrun = {name.split()[0] for name in exceptions if " " in name}
    exceptions = {name for name in exceptions if " " not in name}
    env |= {"CK_VERBOSITY": "normal", "TIMERD_TEST_EXCEPT": " ".join(unrun)}
    done = subprocess.run([path], cwd=RELEASED_BUILD, env=env, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace", timeout=600)
    results = RESULTS.findall(done.stdout)
    if not results:
        raise AssertionError(f"it ended with {done.returncode} and no results:\n{done.stdout}")
    passed, failed, skipped = map(int, results[-1])

    failures = [{test, f"{test}[{index}]"} for test, index in FAILURE.findall(done.stdout)]
    excepted = sum(bool(names & exceptions) for names in failures)
    needless = exceptions.difference(*failures)
    if failed > excepted:
        print(done.stdout)
    for test in sorted(needless):
        print(f"{EXCEPTIONS.name} lists {test}, but no such test of {path.name} failed")
    return Counter(passed=passed, failed=failed - excepted + len(needless), skipped=skipped,
                   excepted=excepted + len(unrun))


def put_in_place(programs: Programs, path: Path) -> None:
    """The tests have the paths in their own build folder compiled in."""
    link = RELEASED_BUILD / path.relative_to(programs.folder)
    link.unlink(missing_ok=True)
    link.symlink_to(path)


def checks(today: Programs) -> dict[str, Check]:
    for path in (today.timerd, today.library, today.timerctl):
        put_in_place(today, path)
    tests = {f"{path.parent.name}/{path.name}": path for path in released_test_programs()}
    exceptions = read_exceptions(list(tests))
    return {f"released tests: {name}": partial(run_program, path, exceptions[name])
            for name, path in tests.items()}

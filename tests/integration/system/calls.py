#!/usr/bin/env python3
"""Holds the product's calls to one direction, by its object files' symbols: calls.py BUILD.

A module is a source file. It calls another if it uses a symbol, of a function or of data, that the
other defines. No program or library may have a circle of those, or a call up a floor of the core.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

FLOORS = ["daemon/core/state/", "daemon/core/lifecycle/", "daemon/core/requests/"]
MOST_MODULES_IN_A_FOLDER = 24
# Of the functions whose calls are planted.
HEADERS = {"retire_remove": "daemon/core/lifecycle/retire.h",
           "job_reconsider": "daemon/core/state/jobs/job.h"}

TOP = Path(__file__).resolve().parents[3]
BUILD = Path(sys.argv[1]).resolve()
COMMANDS = {c["output"]: c for c in json.loads((BUILD / "compile_commands.json").read_bytes())}


def module_of(output):
    source = (BUILD / COMMANDS[output]["file"]).resolve()
    return str(source.relative_to(BUILD if BUILD in source.parents else TOP))


def linked_targets():
    """For each program and shared library of the product, the object file of each module."""
    rules = re.findall(r"^build (\S+): (c_LINKER|STATIC_LINKER)\S* (.*)",
                       (BUILD / "build.ninja").read_text(), re.MULTILINE)
    inputs = {target: words.split() for target, _, words in rules}

    def objects(target):
        for word in inputs[target]:
            if word in COMMANDS:
                yield word
            elif word.endswith(".a") and word in inputs:
                yield from objects(word)

    return {target: {module_of(output): BUILD / output for output in objects(target)}
            for target, rule, _ in rules if rule == "c_LINKER" and not target.startswith("tests/")}


@lru_cache(maxsize=None)
def symbols(object_file):
    """Those that it defines, and those that it uses."""
    listing = subprocess.check_output(["nm", "--extern-only", "--portability", object_file])
    rows = [line.split()[:2] for line in listing.decode().splitlines()]
    return ({name for name, kind in rows if kind in "TDRBC"},
            {name for name, kind in rows if kind == "U"})


def floor_of(module):
    return next((i for i, floor in enumerate(FLOORS) if module.startswith(floor)), None)


def breaches(modules):
    homes = {name: module for module, file in modules.items() for name in symbols(file)[0]}
    calls = {module: {homes[name]: name for name in sorted(symbols(file)[1]) if name in homes}
             for module, file in modules.items()}
    for caller, callees in calls.items():
        for callee, name in callees.items():
            if None not in (floor_of(caller), floor_of(callee)):
                if floor_of(callee) > floor_of(caller):
                    yield f"up a floor: {caller} uses {name} of {callee}"
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        steps = [f"{one} uses {calls[one][other]}" for one, other in zip(circle, circle[1:])]
        yield "a circle: " + ", and ".join(steps)


def notices_planted_call(modules, module, function, kind):
    """Compiles the module again with a call added, and checks the program with that in it."""
    command = COMMANDS[str(modules[module].relative_to(BUILD))]
    words = shlex.split(command["command"])
    with tempfile.TemporaryDirectory() as folder:
        source, planted = Path(folder, "planted.c"), Path(folder, "planted.o")
        source.write_text(f'#include "{module}"\nvoid planted(void) {{ {function}(0); }}\n')
        subprocess.run([*words[:words.index("-MD")], "-w", "-include", HEADERS[function],
                        "-c", source, "-o", planted], cwd=BUILD, check=True)
        return any(breach.startswith(kind) and function in breach
                   for breach in breaches({**modules, module: planted}))


def crowded_folders():
    modules = {file.with_suffix("") for top in ("proto", "daemon", "client")
               for file in (TOP / top).rglob("*.[ch]")}
    for folder, count in Counter(module.parent for module in modules).items():
        if count > MOST_MODULES_IN_A_FOLDER:
            yield f"{folder.relative_to(TOP)} holds {count} modules"


def main():
    targets = linked_targets()
    daemon = targets["daemon/timerd"]
    checks = {target: list(breaches(modules)) for target, modules in targets.items()}
    checks["folders"] = list(crowded_folders())
    for module, function, kind in (("timer.c", "retire_remove", "up a floor"),
                                   ("jobs/queue.c", "job_reconsider", "a circle")):
        is_noticed = notices_planted_call(daemon, FLOORS[0] + module, function, kind)
        checks[f"planted, {kind}"] = [] if is_noticed else ["it was not noticed"]

    for name, problems in checks.items():
        print(f"{name}:", "\n    ".join(problems) or "ok")
    failed = sum(map(bool, checks.values()))
    print(f"# results: {len(checks) - failed} passed, {failed} failed, 0 skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

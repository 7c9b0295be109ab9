#!/usr/bin/env python3
"""Sums up the last `meson test` in a build folder: tally.py BUILD.

Each Check test counts as one. So does any other test program, and one that crashed or never ran
counts as failed. Exits 1 unless something passed and nothing failed.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

RESULTS = re.compile(r"^# results: (\d+) passed, (\d+) failed, (\d+) skipped$", re.MULTILINE)
SKIP_REASON = re.compile(r"^skipped: .*$", re.MULTILINE)


def count(program: dict[str, Any]) -> tuple[int, int, int]:
    """How many of one program's tests passed, failed and were skipped."""
    broke = program["result"] not in ("OK", "SKIP")
    found = RESULTS.findall(program.get("stdout") or "")
    if not found:
        return int(program["result"] == "OK"), int(broke), int(program["result"] == "SKIP")
    passed, failed, skipped = map(int, found[-1])
    return passed, max(failed, int(broke)), skipped


def main(build: Path) -> int:
    log = build / "meson-logs" / "testlog.json"
    programs = [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []
    expected = json.loads((build / "meson-info" / "intro-tests.json").read_bytes())

    passed, failed, skipped = map(sum, zip((0, 0, 0), *map(count, programs)))
    missing = len(expected) - len(programs)
    if missing > 0:
        print(f"{missing} test programs did not run")
        failed += missing
    for program in programs:
        for reason, times in Counter(SKIP_REASON.findall(program.get("stdout") or "")).items():
            print(f"{program['name']}: {times} {reason}")
    if skipped:
        print(f"{skipped} skipped")
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)

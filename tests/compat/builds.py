"""Builds the release from the repository's history, and today's programs."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

RELEASE = "6bcf5824ad1dabf10b394ac05d92288f22efdc00"
ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build-compat"
RELEASED_SOURCE = FOLDER / "source"
RELEASED_BUILD = FOLDER / "build"

# The released tests that drive the real programs. The others link the daemon's own code, or test
# the manuals and the installation.
TEST_FOLDERS = ("calendar", "client", "daemon", "store")
UNWANTED_TESTS = ("method_table", "soak")
PRELOADS = ("daemon/failing_malloc.so", "store/bad-disk.so")

# These expect the daemon to give the version that they were compiled with.
VERSION_TESTS = ("integration/daemon/program.c", "integration/client/timers_test.c")

# Edits that make a test accept both versions: the file, its text, and what takes its place. An
# exception would lose many tests in the first case, and take a minute to fail in the others.
LOOSENINGS = (
    # Clients are told to pass over notifications that they do not know.
    ("support/client.c", "    return true;\n}\n\njson_t *next_message(",
     '    return !memmem(client->line.bytes, client->line.length, ":\\"job.revoked\\",", 15) ||\n'
     "           next_line(client);\n}\n\njson_t *next_message("),
    # Tables say "scheduled" for "running".
    ("integration/client/terminal_test.c", "[32mrunning", "[32m"),
    # A short import draws no bar, so it has none to clear.
    ("integration/client/terminal_test.c", r"\r\033[KImported", "Imported"),
    # The runner takes the queue run-failures too.
    ("integration/client/work_test.c", '"queues")) == 1', '"queues")) >= 1'),
)


@dataclass(frozen=True)
class Programs:
    """One version's programs, laid out as in a build folder."""

    label: str
    source: Path
    folder: Path

    @property
    def timerd(self) -> Path:
        return self.folder / "daemon/timerd"

    @property
    def timerctl(self) -> Path:
        return self.folder / "client/cli/timerctl"

    @property
    def library(self) -> Path:
        return self.folder / "client/lib/libtimerd.so.1"

    @property
    def header(self) -> Path:
        return self.source / "client/lib/timerd.h"


def quietly(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}\n{' '.join(map(str, command))} failed")


def has_history() -> bool:
    command = ["git", "-C", str(ROOT), "cat-file", "-e", RELEASE]
    return (ROOT / ".git").exists() and subprocess.run(command).returncode == 0


def released_test_programs() -> list[Path]:
    tests = json.loads((RELEASED_BUILD / "meson-info/intro-tests.json").read_bytes())
    folders = [RELEASED_BUILD / "tests/integration" / name for name in TEST_FOLDERS]
    programs = [Path(test["cmd"][0]) for test in tests]
    return [path for path in programs if path.parent in folders and path.name not in UNWANTED_TESTS]


def build_release() -> Programs:
    """Keeps copies of the programs, since today's take their place beside the released tests."""
    released = Programs("released", RELEASED_SOURCE, FOLDER / "released")
    version = re.findall(r"\bversion: '(.*?)'", (ROOT / "meson.build").read_text())[0]
    stamp = FOLDER / "stamp"
    recipe = f"{ROOT} {version}\n{Path(__file__).read_text()}"
    if stamp.exists() and stamp.read_text() == recipe:
        return released

    print(f"Building {RELEASE[:7]} in {FOLDER.name}/", flush=True)
    shutil.rmtree(FOLDER, ignore_errors=True)
    RELEASED_SOURCE.mkdir(parents=True)
    quietly("git", "-C", ROOT, "archive", "--output", FOLDER / "source.tar", RELEASE)
    quietly("tar", "-xf", FOLDER / "source.tar", "-C", RELEASED_SOURCE)
    # The tests look for their optional data beside the source.
    (FOLDER / "shared").symlink_to(ROOT.parent / "shared")
    versions = [(name, "TIMERD_VERSION", f'"{version}"') for name in VERSION_TESTS]
    for name, old, new in (*versions, *LOOSENINGS):
        path = RELEASED_SOURCE / "tests" / name
        path.write_text(path.read_text().replace(old, new))

    quietly("meson", "setup", RELEASED_BUILD, RELEASED_SOURCE, "--buildtype=debug")
    targets = [str(path.relative_to(RELEASED_BUILD)) for path in released_test_programs()]
    targets += [f"tests/integration/{name}" for name in PRELOADS]
    quietly("ninja", "-C", RELEASED_BUILD, "daemon/timerd", "client/cli/timerctl", *targets)
    for copy in (released.timerd, released.timerctl, released.library):
        copy.parent.mkdir(parents=True)
        shutil.copy(RELEASED_BUILD / copy.relative_to(released.folder), copy)
    stamp.write_text(recipe)
    return released


def build_today(folder: Path) -> Programs:
    targets = ("timerd:executable", "timerctl:executable", "timerd:shared_library",
               "reconnect_test:executable")
    quietly("meson", "compile", "-C", folder, *targets)
    return Programs("today's", ROOT, folder)


def build_debug_library() -> Programs:
    """Today's library with the debugging information that abidiff reads types from."""
    folder = FOLDER / "debug"
    if not (folder / "build.ninja").exists():
        quietly("meson", "setup", folder, ROOT, "--buildtype=debug", "-Dtests=false")
    quietly("ninja", "-C", folder, "build.ninja")
    quietly("meson", "compile", "-C", folder, "timerd:shared_library")
    return Programs("today's", ROOT, folder)

"""Builds the releases from the repository's history, and today's programs."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# Programs are held to the last release. What any release has stored must open.
FIRST_RELEASE = "6bcf5824ad1dabf10b394ac05d92288f22efdc00"
RELEASE = "a3f07bde85c02c1c1315eae2c83a5466623956a1"
ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build-compat"
RELEASED_SOURCE = FOLDER / "source"
RELEASED_BUILD = FOLDER / "build"

# The released tests that drive the real programs. The others link the daemon's own code, or test
# the manuals and the installation.
TEST_FOLDERS = ("calendar", "client", "daemon", "library", "runner", "runs", "scheduler",
                "schedules", "service", "store")
UNWANTED_TESTS = ("enabling_test", "method_table", "other_daemons_test", "soak", "surroundings")
PRELOADS = ("daemon/failing_malloc.so", "store/bad-disk.so")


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
    def fleet(self) -> Path:
        return self.folder / "daemon/fleet/timerd-fleet"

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


def unpack(commit: str, folder: Path) -> None:
    archive = FOLDER / "source.tar"
    folder.mkdir(parents=True)
    command = ["git", "-C", str(ROOT), "archive", "--output", str(archive), commit]
    if not shutil.which("git") or subprocess.run(command).returncode:
        sys.exit(f"cannot get the release {commit[:7]} from this copy's history. Use a whole "
                 "clone, or run `git fetch --unshallow`")
    quietly("tar", "-xf", archive, "-C", folder)


def check_refusal_without_history() -> None:
    """A shallow clone must not pass by checking nothing, least of all under CI."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        shutil.copytree(ROOT / "tests/compat", copy / "tests/compat")
        shutil.copy(ROOT / "meson.build", copy)
        quietly("git", "init", copy)
        done = subprocess.run([sys.executable, str(copy / "tests/compat/run"), "--build", folder],
                              env=os.environ | {"CI": "true"}, capture_output=True, text=True)
    assert done.returncode == 1 and "git fetch --unshallow" in done.stderr, done.stderr


def released_test_programs() -> list[Path]:
    tests = json.loads((RELEASED_BUILD / "meson-info/intro-tests.json").read_bytes())
    folders = [RELEASED_BUILD / "tests/integration" / name for name in TEST_FOLDERS]
    programs = [Path(test["cmd"][0]) for test in tests]
    return [path for path in programs if path.parent in folders and path.name not in UNWANTED_TESTS]


def build_releases() -> tuple[Programs, Programs]:
    """Gives the first, of which only the daemon is built, and the last.

    Keeps copies of the last one's programs, since today's take their place beside its tests.
    """
    first = Programs("1.0.0", FOLDER / "first", FOLDER / "first/build")
    released = Programs("1.1.0", RELEASED_SOURCE, FOLDER / "released")
    version = re.findall(r"\bversion: '(.*?)'", (ROOT / "meson.build").read_text())[0]
    stamp = FOLDER / "stamp"
    recipe = f"{ROOT} {version}\n{Path(__file__).read_text()}"
    if stamp.exists() and stamp.read_text() == recipe:
        return first, released

    shutil.rmtree(FOLDER, ignore_errors=True)
    unpack(FIRST_RELEASE, first.source)
    unpack(RELEASE, released.source)
    print(f"Building {first.label} and {released.label} in {FOLDER.name}/", flush=True)
    quietly("meson", "setup", first.folder, first.source, "--buildtype=plain", "-Dtests=false")
    quietly("ninja", "-C", first.folder, "daemon/timerd")

    # Some tests expect the programs to give the version that they were compiled with.
    for path in (RELEASED_SOURCE / "tests/integration").rglob("*.c"):
        path.write_text(re.sub(r"\bTIMERD_VERSION\b", f'"{version}"', path.read_text()))
    quietly("meson", "setup", RELEASED_BUILD, RELEASED_SOURCE, "--buildtype=debug")
    targets = [str(path.relative_to(RELEASED_BUILD)) for path in released_test_programs()]
    targets += [f"tests/integration/{name}" for name in PRELOADS]
    quietly("ninja", "-C", RELEASED_BUILD, "daemon/timerd", "daemon/fleet/timerd-fleet",
            "client/cli/timerctl", *targets)
    for copy in (released.timerd, released.fleet, released.timerctl, released.library):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(RELEASED_BUILD / copy.relative_to(released.folder), copy)
    stamp.write_text(recipe)
    return first, released


def build_today(folder: Path) -> Programs:
    targets = ("timerd:executable", "timerctl:executable", "timerd:shared_library",
               "timerd-fleet:executable", "skewed_clock:shared_module")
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

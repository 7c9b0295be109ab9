"""Each package installs outside the checkout, with no network, and runs a job there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
CLIENT = HERE.parents[1] / "client"

MAKE_TARBALL = "import sys, setuptools.build_meta as m; m.build_sdist(sys.argv[1])"
PYTHON_JOB = """
import importlib.metadata, importlib.resources, timerd, timerd.testing
assert importlib.resources.files("timerd").joinpath("py.typed").is_file()
assert importlib.metadata.entry_points(group="pytest11", name="timerd")
with timerd.testing.Daemon() as daemon:
    with timerd.Worker("q", lambda job: job.payload * 2, socket=daemon.socket):
        print(daemon.timers.run("a", after=0, queue="q", payload=21, timeout=60))
"""
NODE_JOB = """
import { Worker } from "timerd";
import { startDaemon } from "timerd/testing";
const daemon = await startDaemon();
const worker = new Worker("q", (job) => job.payload * 2, { socket: daemon.socket });
console.log(await daemon.timers.run("a", { after: 0, queue: "q", payload: 21, timeout: 60 }));
await worker.close();
await daemon.close();
"""


def run(*command, cwd, **env):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True,
                          timeout=120, env={**os.environ, "PYTHONPATH": "", **env}).stdout


@pytest.fixture
def repository(tmp_path):
    """The packages as they are now, committed, whether or not this is a git checkout."""
    top = tmp_path / "repository"
    for language in ("python", "node"):
        shutil.copytree(CLIENT / language, top / "client" / language)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "The packages"]):
        run(*git, *words, cwd=top)
    return top


@pytest.mark.parametrize("source", ["wheel", "tarball", "git"])
def test_python_package(repository, tmp_path, source):
    pip = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    offline = ("--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir")
    package = f"git+file://{repository}#subdirectory=client/python"
    if source == "wheel":
        run(*pip, "wheel", *offline, repository / "client/python", cwd=tmp_path)
        package, = tmp_path.glob("*.whl")
    elif source == "tarball":
        run(sys.executable, "-c", MAKE_TARBALL, tmp_path, cwd=repository / "client/python")
        package, = tmp_path.glob("*.tar.gz")
    run(*pip, "install", *offline, "--target", "site", package, cwd=tmp_path)
    assert run(sys.executable, "-c", PYTHON_JOB, cwd=tmp_path, PYTHONPATH="site") == "42\n"


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_node_package(repository, tmp_path, source):
    (tmp_path / "package.json").write_text("{}")
    if source == "tarball":
        name = run("npm", "pack", "--silent", repository / "client/node", cwd=tmp_path).strip()
        run("npm", "install", "--silent", "--offline", "--no-audit", name, cwd=tmp_path)
    else:
        pnpm = run(HERE / "node-tools", cwd=tmp_path).strip() + "/.bin/pnpm"
        run(pnpm, "add", "--store-dir", tmp_path / "store",
            f"git+file://{repository}#path:/client/node", cwd=tmp_path)
    assert run("node", "--input-type=module", "-e", NODE_JOB, cwd=tmp_path) == "42\n"


def test_the_types_are_those_of_the_protocol():
    run(CLIENT / "describe-protocol", "--check", cwd=CLIENT)


def test_what_is_particular_to_node():
    assert "# fail 0" in run("node", "--test-reporter=tap", HERE / "node_test.js", cwd=HERE)

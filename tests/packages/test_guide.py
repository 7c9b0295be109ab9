"""Runs the examples of docs/applications.md."""

import re
import subprocess
from pathlib import Path

import timerd

TOP = Path(__file__).resolve().parents[2]


def examples(language):
    page = (TOP / "docs/applications.md").read_text()
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL))


def test_the_python_examples(timerd_daemon):
    statuses = [429, 500, 410]
    guide = {"post": lambda customer, event: statuses.pop(0)}
    exec(examples("python"), guide)
    guide["test_an_order_expires_after_30_days"](timerd_daemon)

    guide["place_order"](1)
    guide["place_order"](2)
    guide["pay"](1)
    guide["send_later"]("acme", 7)
    with timerd.Worker("expiry", guide["expire"]), timerd.Worker("hooks", guide["deliver"]):
        with guide["timers"].subscribe("order/*", runs=True) as events:
            timerd_daemon.advance("1h")
            assert next(each.result for each in events if each.method == "job.ended") == "expired 2"
    hook = guide["timers"].get("hook/7")
    assert (hook["attempt"], hook["last_run"]["result"]) == (2, "the endpoint is gone")
    assert len(guide["timers"].list(queue="dead-hooks")["timers"]) == 1


def test_the_node_example():
    # A package can import itself by name.
    script = examples("js") + "console.log(expired)"
    assert subprocess.check_output(["node", "--input-type=module", "-e", script], text=True,
                                   cwd=TOP / "client/node", timeout=120) == "[ 1042 ]\n"

"""What both packages must do alike."""

import os
import signal

import pytest
from conftest import until

also_in_a_fleet = pytest.mark.parametrize(
    "world", ["alone", pytest.param("fleet", marks=pytest.mark.skipif(
        "TIMERD_FLEET_PROGRAM" not in os.environ, reason="no fleet was built"))], indirect=True)


def set_job(world, name, payload=None, **params):
    world.timers.set(name, **{"after": 0, "queue": "q", "retain": "1h", "history": 9, "backoff": 0,
                              "payload": payload, **params})


def outcomes(world, name):
    until(lambda: world.timers.get(name)["state"] in ("done", "failed"))
    return [(run.get("failure", "ok"), run["result"])
            for run in reversed(world.timers.runs(name)["runs"])]


def test_an_error_has_its_kind_and_its_param(agent):
    assert agent.call("timer.set", name="tea \N{TEACUP WITHOUT HANDLE}", after="3m")["id"] > 0
    refusal = agent.refusal("call", method="timer.set", params={"name": "a", "after": "soon"})
    assert (refusal["kind"], refusal["param"]) == ("invalid_params", "after")
    assert agent.refusal("call", method="timer.get", params={"name": "a"})["kind"] == "not_found"


def test_bulk_sets_keep_their_order_and_say_which_failed(agent):
    timers = [{"name": f"t/{i}", "after": "1h", "lifetime": "memory"} for i in range(4500)]
    ids = [result["id"] for result in agent.ask("set_many", timers=timers)]
    assert ids == sorted(set(ids)) and len(ids) == 4500
    assert sorted(agent.ask("names", limit=1000)) == sorted(timer["name"] for timer in timers)
    timers[1]["if_exists"] = "error"
    assert agent.refusal("set_many", timers=timers[:3])["outcomes"] == ["ok", "exists", "ok"]


def test_a_lost_change_is_not_repeated_but_a_lost_read_is(agent, world):
    world.daemon.freeze()
    change = agent.tell("call", method="timer.set", params={"name": "a", "after": "1h"})
    read = agent.tell("call", method="timer.list", params={})
    agent.ask("connect", timeout=0.3)
    assert agent.refusal("call", method="timer.trigger",
                         params={"name": "a"})["kind"] == "outcome_unknown"
    assert agent.refusal("call", method="timer.list", params={})["kind"] == "unreachable"
    world.daemon.stop()
    assert agent.hear(answers=change)["kind"] == "outcome_unknown"
    world.daemon.start()
    assert agent.hear(answers=read)["result"]["timers"] == []


@also_in_a_fleet
def test_a_subscription_resumes_and_says_what_may_be_missing(agent, world):
    agent.ask("subscribe", match="a*")
    world.timers.set("a1", after=0)
    agent.hear(event="timer.fired", name="a1")
    world.upset()
    world.timers.set("a2", after=0)
    agent.hear(event="timer.fired", name="a2")
    assert agent.unclaimed == [{"event": "events.dropped", "name": None, "count": None}]


@pytest.mark.parametrize("confirm", [False, True])
def test_each_way_in_which_a_handler_ends(agent, world, confirm):
    agent.work(concurrency=4, confirm=confirm)
    for name, payload in {"ok": {"result": [1]}, "error": {"raise": "no luck"},
                          "give_up": {"raise": "give_up", "result": 7}, "later": {"raise": "later"},
                          "skip": {"raise": "skip"}, "huge": {"return": "huge"},
                          "unsendable": {"return": "unsendable"}}.items():
        set_job(world, name, payload, key="k")
    assert agent.hear(began="ok") == {"began": "ok", "attempt": 1, "seq": 1, "key": "k"}
    assert outcomes(world, "ok") == [("ok", [1])]
    (failure, result), second = outcomes(world, "error")
    assert (failure, result["message"], second) == ("retry", "no luck", ("ok", None))
    assert outcomes(world, "give_up") == [("failed", 7)]
    assert outcomes(world, "huge") == outcomes(world, "unsendable") == [("ok", None)]
    assert outcomes(world, "skip") == []
    assert world.timers.get("skip")["last_skip"]["reason"] == "declined"
    until(lambda: world.timers.get("later")["job"]["state"] == "backoff")
    assert world.timers.get("later")["attempt"] == 0


def test_waiting_for_a_result(agent, world):
    agent.work()
    job = {"after": 0, "queue": "q", "timeout": 60}
    assert agent.ask("run", name="a", payload={"raise": "once", "result": 5}, backoff=0, **job) == 5
    assert agent.refusal("run", name="b", payload={"raise": "give_up", "result": 1},
                         **job)["reason"] == "failed"
    assert agent.refusal("result", name="b", timeout=60)["reason"] == "failed"
    assert agent.refusal("run", name="c", payload={"raise": "skip"}, **job)["reason"] == "declined"
    set_job(world, "d", after="1h")
    assert agent.refusal("result", name="d", timeout=0.05)["kind"] == "timeout"


def test_a_lease_is_kept_alive_and_progress_is_shown(agent, world):
    agent.work()
    set_job(world, "a", {"until": "opened", "progress": {"done": 3}}, lease=1.5)
    until(lambda: world.timers.get("a").get("job", {}).get("progress") == {"done": 3})
    with world.timers.subscribe("past the lease") as events:
        world.timers.set("past the lease", after=2)
        events.next()
    agent.ask("open", name="a")
    assert outcomes(world, "a") == [("ok", None)]


@pytest.mark.parametrize("method, reason", [("timer.abort", "aborted"),
                                            ("timer.cancel", "cancelled")])
def test_a_handler_is_told_of_a_revocation(agent, world, method, reason):
    agent.work()
    set_job(world, "a", {"until": "revoked"})
    agent.hear(began="a")
    world.timers.call(method, name="a")
    assert agent.hear(revoked="a")["reason"] == reason


def test_a_worker_that_is_cut_off_stops_by_its_leases_end(agent, world):
    agent.work()
    set_job(world, "a", {"until": "revoked"}, lease=0.3)
    agent.hear(began="a")
    world.daemon.freeze()
    assert agent.hear(revoked="a")["reason"] == "lease_expired"


def test_a_handler_that_outlasts_its_lease_still_counts_toward_the_concurrency(agent, world):
    agent.work()
    set_job(world, "a", {"until": "revoked"}, lease=0.3, attempts=1)
    agent.hear(began="a")
    agent.process.send_signal(signal.SIGSTOP)
    assert outcomes(world, "a") == [("lease_expired", None)]
    set_job(world, "b")
    agent.process.send_signal(signal.SIGCONT)
    agent.hear(revoked="a")
    until(lambda: world.queue()["workers"] == 0)
    assert agent.has_begun() == []
    agent.ask("open", name="a")
    assert outcomes(world, "b") == [("ok", None)]


@also_in_a_fleet
@pytest.mark.parametrize("confirm", [False, True])
def test_a_job_runs_once_through_the_loss_of_its_daemon(agent, world, confirm):
    agent.work(confirm=confirm)
    set_job(world, "a", {"until": "opened", "result": 1})
    set_job(world, "b")
    waiting = agent.tell("result", name="a", timeout=60)
    agent.hear(began="a")
    world.upset()
    assert agent.has_begun() == []
    agent.ask("open", name="a")
    assert outcomes(world, "a") == [("ok", 1)]
    assert outcomes(world, "b") == [("ok", None)]
    assert agent.hear(answers=waiting)["result"] == 1


def test_on_sigterm_it_finishes_what_it_has_and_takes_no_more(agent, world):
    agent.work(concurrency=2)
    for name in "abc":
        set_job(world, name, {"until": "opened"})
    agent.hear(began="a")
    agent.hear(began="b")
    agent.process.send_signal(signal.SIGTERM)
    until(lambda: world.queue()["workers"] == 0)
    agent.tell("open", name="a")
    agent.tell("open", name="b")
    assert agent.process.wait(60) == 0
    assert outcomes(world, "a") == outcomes(world, "b") == [("ok", None)]
    assert world.timers.get("c")["attempt"] == 0

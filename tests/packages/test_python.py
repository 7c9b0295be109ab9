"""What is particular to the Python package."""

import asyncio
import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from conftest import until

import timerd
import timerd.aio


def test_a_month_passes_on_fake_time(timerd_daemon):
    expired = []
    with timerd.connect() as timers, timerd.Worker("expiry", lambda job: expired.append(job.name)):
        timers.set("order/1", after=timedelta(days=30), queue="expiry")
        timerd_daemon.advance("29d")
        assert expired == []
        timerd_daemon.advance(timedelta(days=1))
        assert expired == ["order/1"]


def test_dates_keep_their_zone_or_take_the_requests(timerd_daemon):
    timers = timerd_daemon.timers
    noon = datetime(2030, 6, 1, 12, tzinfo=timezone.utc)
    timers.set("aware", at=noon)
    timers.set("naive", at=datetime(2030, 6, 1, 14), tz="Europe/Berlin")
    assert timers.get("aware")["due"] == timers.get("naive")["due"] == noon.timestamp()
    assert timers.schedule_preview(cron="0 13 * * *", tz="UTC", from_=noon,
                                   count=1)["times"] == [noon.timestamp() + 3600]


def test_a_date_with_no_zone_is_in_the_programs_own(timerd_daemon, monkeypatch):
    timers = timerd_daemon.timers
    noon = datetime(2030, 6, 1, 12, tzinfo=timezone.utc).timestamp()
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Kathmandu")
        time.tzset()
        naive = datetime.fromtimestamp(noon)
        timers.set("one", at=naive, payload=naive)
        timers.set_many([{"name": "many", "at": naive}])
    time.tzset()
    assert timers.get("one")["due"] == timers.get("many")["due"] == noon
    assert timers.get("one")["payload"] == "2030-06-01T17:45:00"


def test_errors_are_exceptions_of_their_kind(timerd_daemon, tmp_path):
    with pytest.raises(timerd.NotFound):
        timerd_daemon.timers.get("none")
    with pytest.raises(TypeError, match="set cannot be sent"):
        timerd_daemon.timers.set("a", after=1, payload={1})
    with pytest.raises(timerd.Unreachable, match="cannot reach timerd at"):
        timerd.connect(tmp_path / "none")
    with pytest.raises(timerd.InvalidParams):
        timerd.Worker("no*name", print).run()


def test_threads_share_a_client(timerd_daemon):
    timers = timerd_daemon.timers

    def set_and_get(number):
        timers.set(f"t{number}", after=1, payload=number)
        return timers.get(f"t{number}")["payload"]

    with ThreadPoolExecutor(16) as threads:
        assert [*threads.map(set_and_get, range(300))] == [*range(300)]


def test_a_forked_child_has_its_own_connection_and_does_not_hold_its_parents(timerd_daemon):
    timers = timerd.connect()
    timers.set("parents", after="1h", lifetime="connection")
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            timers.set("childs", after="1h")
            os.close(writing)
            os.read(reading, 1)
        finally:
            os._exit(0)
    until(lambda: timers.list(match="childs")["timers"])
    timers.close()
    until(lambda: not timerd_daemon.timers.list(match="parents")["timers"])
    os.close(writing)
    os.waitpid(child, 0)


def test_a_subscription_can_be_read_with_a_time_limit(timerd_daemon):
    with timerd_daemon.timers.subscribe() as events:
        assert events.next(0.01) is None
        timerd_daemon.timers.set_many({"name": f"t{i}", "after": 1} for i in range(3000))
        timerd_daemon.advance(1)
        assert [events.next(60).name for _ in range(3000)] == [f"t{i}" for i in range(3000)]


def test_a_failure_is_logged_and_a_coroutine_is_awaited(timerd_daemon, caplog):
    async def handle(job):
        raise KeyError(job.payload)

    with timerd.Worker("q", handle), pytest.raises(timerd.JobFailed) as failed:
        timerd_daemon.timers.run("a", after=0, queue="q", attempts=1, payload=7, timeout=60)
    assert failed.value.result == {"error": "KeyError", "message": "7"}
    assert "KeyError: 7" in caplog.text


@pytest.mark.parametrize("kind", [asyncio.CancelledError, KeyboardInterrupt, SystemExit,
                                  BaseException])
def test_whatever_a_handler_raises_fails_only_its_attempt(timerd_daemon, kind):
    async def handle(job):
        if job.attempt == 1:
            raise kind
        return job.attempt

    with timerd.Worker("q", handle):
        assert timerd_daemon.timers.run("a", after=0, queue="q", backoff=0, timeout=20) == 2


def test_asyncio(timerd_daemon):
    async def handle(job):
        if job.payload is None:
            await job.until_revoked()
        return job.payload or job.revoked

    async def main():
        async with timerd.aio.connect() as timers, timerd.aio.Worker("q", handle, concurrency=2):
            assert await timers.run("a", after=0, queue="q", payload=3, timeout=60) == 3
            async with await timers.subscribe("b", runs=True) as events:
                await timers.set("b", after=0, queue="q")
                async for event in events:
                    if event.method == "job.started":
                        await timers.cancel("b")
                    elif event.method == "job.ended":
                        return event.result

    assert asyncio.run(main()) == "cancelled"

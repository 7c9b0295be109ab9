"""The client and the worker for programs without asyncio. Each runs its twin in a thread."""

from __future__ import annotations

import asyncio
import inspect
import os
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Awaitable, Callable, Iterable, Iterator, Mapping, TypeVar

from . import _client, _subscription, _worker
from ._job import Job
from ._link import Target, seconds
from ._subscription import Event
from .protocol import Instant, Methods, Timer, TimerListOptions, TimerSetOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class Background:
    """One event loop for the process, in a thread that starts when it is first needed."""

    # Those of ancestors are kept, because closing one here would unhook it there too.
    loops: dict[int, asyncio.AbstractEventLoop] = {}

    @classmethod
    def start(cls, work: Awaitable[T]) -> Future[T]:
        async def awaited() -> T:
            return await work

        if os.getpid() not in cls.loops:
            loop = asyncio.new_event_loop()
            if cls.loops.setdefault(os.getpid(), loop) is loop:
                threading.Thread(target=loop.run_forever, name="timerd", daemon=True).start()
            else:
                loop.close()
        return asyncio.run_coroutine_threadsafe(awaited(), cls.loops[os.getpid()])

    @classmethod
    def wait(cls, work: Awaitable[T]) -> T:
        future = cls.start(work)
        try:
            return future.result()
        finally:
            future.cancel()


class Subscription:
    """Iterate over it for each Event. It resumes by itself after a lost connection."""

    def __init__(self, twin: _subscription.Subscription) -> None:
        self._twin = twin
        self._pid = os.getpid()

    @property
    def serial(self) -> int | None:
        """Of the latest firing that was received."""
        return self._twin.serial

    def next(self, timeout: float | timedelta | None = None) -> Event | None:
        """None if none comes in time, or once it is closed."""
        async def receive() -> Event | None:
            receiving = asyncio.ensure_future(anext(self._twin, None))
            try:
                limit = None if timeout is None else seconds(timeout)
                await asyncio.wait([receiving], timeout=limit)
                return receiving.result() if receiving.done() else None
            finally:
                receiving.cancel()

        if os.getpid() != self._pid:
            raise RuntimeError("a subscription belongs to the process that made it")
        return Background.wait(receive())

    def __iter__(self) -> Iterator[Event]:
        return iter(self.next, None)

    def close(self) -> None:
        if os.getpid() == self._pid:
            Background.wait(self._twin.close())

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Client(Methods):
    """Any number of threads may share it. It reconnects by itself, and after a fork."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._twins: dict[int, _client.Client] = {}

    @property
    def _twin(self) -> _client.Client:
        return (self._twins.get(os.getpid())
                or self._twins.setdefault(os.getpid(), _client.Client(self._target)))

    def call(self, method: str, /, **params: Any) -> Any:
        return Background.wait(self._twin.call(method, **params))

    def set_many(self, timers: Iterable[Mapping[str, Any]]) -> list[Any]:
        """Sets timers, each with its `name`, without waiting for one before sending the next.

        Gives their results in order. If any fails, the others are still set: see BulkError.
        """
        # Read here, since a generator may use this thread's database connection, or this client.
        return Background.wait(self._twin.set_many([*timers]))

    def each(self, **filters: Unpack[TimerListOptions]) -> Iterator[Timer]:
        """Every timer that `list` would give, over all its pages."""
        while True:
            page = self.call("timer.list", **filters)
            yield from page["timers"]
            if not page.get("cursor"):
                return
            filters["cursor"] = page["cursor"]

    def subscribe(self, match: str | Iterable[str] = "*", *, changes: bool = False,
                  runs: bool = False, since: Instant | None = None,
                  resume: int | None = None) -> Subscription:
        """Returns once the daemon has the subscription, so that nothing later is missed."""
        return Subscription(Background.wait(
            self._twin.subscribe(match, changes=changes, runs=runs, since=since, resume=resume)))

    def result(self, name: str, *, timeout: float | timedelta) -> Any:
        """Waits for the timer's open or next job, and gives its result. See JobFailed.

        A timer that has already ended must have been retained.
        """
        return Background.wait(self._twin.result(name, timeout=timeout))

    def run(self, name: str, *, timeout: float | timedelta,
            **options: Unpack[TimerSetOptions]) -> Any:
        """Sets a timer that has a queue, and gives the result of its job. See JobFailed."""
        return Background.wait(self._twin.run(name, timeout=timeout, **options))

    def close(self) -> None:
        Background.wait(self._twin.close())

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(socket: str | os.PathLike[str] | None = None, *, uid: int | None = None,
            gid: int | None = None, timeout: float | timedelta = 30) -> Client:
    """`uid` or `gid` picks another namespace, and `timeout` is each call's limit."""
    client = Client(Target.of(socket, uid, gid, timeout))
    Background.wait(client._twin)
    return client


class Worker:
    """Runs `handler` in a thread for each job of a queue. What it returns is the job's result, and
    an exception fails the attempt. See also GiveUp, Later and Skip.

    Call `run`, or use it in `with` to have it work in the background.
    """

    def __init__(self, queue: str, handler: Callable[[Job], Any], *, concurrency: int = 1,
                 confirm: bool = False, labels: Iterable[str] = (),
                 socket: str | os.PathLike[str] | None = None, uid: int | None = None,
                 gid: int | None = None, timeout: float | timedelta = 30) -> None:
        def call(job: Job) -> Any:
            try:
                result = handler(job)
                # Otherwise the job would succeed with none of its work done.
                return asyncio.run(result) if inspect.iscoroutine(result) else result
            except (SystemExit, KeyboardInterrupt, StopIteration) as error:
                raise RuntimeError(f"the handler raised {error!r}") from error

        def handle(job: Job) -> Awaitable[Any]:
            return asyncio.get_running_loop().run_in_executor(self._threads, call, job)

        self._twin = _worker.Worker(queue, handle, concurrency=concurrency, confirm=confirm,
                                    labels=labels, socket=socket, uid=uid, gid=gid, timeout=timeout)
        self._threads = ThreadPoolExecutor(concurrency, f"timerd-{queue}")

    def run(self) -> None:
        """Works until `stop`, SIGTERM or SIGINT, and then finishes the jobs that it has begun."""
        is_main = threading.current_thread() is threading.main_thread()
        before = {number: signal.signal(number, lambda *_: self.stop())
                  for number in (_worker.STOP_SIGNALS if is_main else ())}
        try:
            Background.wait(self._twin.serve())
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
            self._threads.shutdown()

    def stop(self) -> None:
        """Takes no more jobs, and gives back those that it has not begun. Suits any thread."""
        async def stop() -> None:
            self._twin.stop()

        Background.start(stop())

    def __enter__(self) -> Worker:
        Background.wait(self._twin.__aenter__())
        return self

    def __exit__(self, *exception: object) -> None:
        Background.wait(self._twin.__aexit__())
        self._threads.shutdown()

"""The clients. Each host has one that sets and cancels, one that listens, and one that works."""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Coroutine
from random import Random

from link import Json, Link, Lost, Refused
from processes import PATIENCE, until
from records import CLOCK_DOUBT, LEASE, Records, Timer
from world import Host, World

# How often each kind of timer is set, and how many of the two lasting kinds a client keeps.
WEIGHTS = {"kept": 3, "plain": 3, "job": 5, "repeating": 1, "memory": 1}
MOST_LASTING = {"kept": 30, "repeating": 2}
JOB_TERMS: Json = {"queue": "q", "lease": LEASE, "attempts": 0, "backoff": 0}


class Load:
    def __init__(self, world: World, records: Records, seed: int) -> None:
        self.world = world
        self.records = records
        self.chance = Random(seed)
        self.numbers = itertools.count()
        self.tasks: set[asyncio.Task[None]] = set()
        self.is_finishing = False

    async def start(self) -> None:
        for host in self.world.hosts:
            for client in Setter(self), Listener(self), Worker(self):
                self.spawn(self.stay_connected(host, client.use, client.hear))

    def spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.reap)

    def reap(self, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        if not task.cancelled():
            self.records.expect(not task.exception(), f"a client failed: {task.exception()!r}")

    async def stay_connected(self, host: Host, use: Callable[[Link], Awaitable[None]],
                             hear: Callable[[Link, str, Json], None]) -> None:
        while True:
            try:
                async with Link(host.socket, hear) as link:
                    await use(link)
                    await link.reading
            except Refused:
                pass
            except Lost:
                self.records.counts["requests in doubt"] += 1
            await asyncio.sleep(0.05)

    async def audit(self) -> None:
        async def has_listed() -> bool:
            began = time.time()
            listed: dict[str, Json] = {}
            try:
                async with Link(self.chance.choice(self.world.hosts).socket) as link:
                    page: Json = {}
                    while not page or page["cursor"]:
                        asking = link.call("timer.list", match="t/*", cursor=page.get("cursor"))
                        page = await asyncio.wait_for(asking, PATIENCE)
                        listed |= {timer["name"]: timer for timer in page["timers"]}
            except (Lost, asyncio.TimeoutError):
                return False
            self.records.check_listing(listed, began)
            return True

        await until("a listing", has_listed)

    async def finish(self) -> None:
        async def all_have_run() -> bool:
            return not self.records.jobs_not_yet_run()

        self.is_finishing = True
        await until("every confirmed job to reach a worker", all_have_run)

    async def stop(self) -> None:
        tasks = list(self.tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Client:
    def __init__(self, load: Load) -> None:
        self.load = load
        self.records = load.records
        self.chance = load.chance

    def hear(self, link: Link, method: str, params: Json) -> None:
        self.records.expect(False, f"{link.socket} sent {method} unasked: {params}")


class Setter(Client):
    def __init__(self, load: Load) -> None:
        super().__init__(load)
        self.lasting: dict[str, list[str]] = {kind: [] for kind in MOST_LASTING}
        self.doomed: list[str] = []
        self.last_id = 0

    async def use(self, link: Link) -> None:
        while not self.load.is_finishing:
            await (self.cancel(link) if self.doomed else self.set(link))
            await asyncio.sleep(self.chance.uniform(0, 0.12))

    def schedule(self, timer: Timer) -> Json:
        wait = round(self.chance.uniform(0, 0.8), 3)
        terms = JOB_TERMS if timer.kind == "job" else {}
        if timer.kind == "kept":
            timer.earliest = float("inf")
            return {"after": "30d"}
        if timer.kind == "repeating":
            # A job that took in later occurrences would not match their announcements.
            return {"every": 0.4, "missed": "all", **self.chance.choice([{}, JOB_TERMS])}
        if timer.kind == "memory":
            terms = {"lifetime": "memory"}
        if self.chance.random() < 0.5:
            timer.earliest = round(time.time() + wait, 3)
            return {"at": timer.earliest, **terms}
        timer.earliest = time.time() + wait - CLOCK_DOUBT
        return {"after": wait, **terms}

    async def set(self, link: Link) -> None:
        (kind,) = self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
        name = f"t/{kind}/{next(self.load.numbers)}"
        timer = self.records.timers[name] = Timer(kind)
        params = self.schedule(timer)
        # One whose set is in doubt can never be cancelled for certain, so it must end by itself.
        if kind == "repeating":
            params |= {"times": 100, "retain": "1h"}
        result = await link.call("timer.set", name=name, payload=name, **params)
        self.records.note_set(name, result["id"])
        self.records.expect(result["id"] > self.last_id, f"the id of {name} did not rise")
        self.last_id = result["id"]
        if kind in self.lasting:
            names = self.lasting[kind]
            names.append(name)
            if len(names) > MOST_LASTING[kind]:
                self.doomed.append(names.pop(self.chance.randrange(len(names))))
        elif self.chance.random() < 0.25:
            self.doomed.append(name)

    async def cancel(self, link: Link) -> None:
        name = self.doomed[0]
        is_first_try = not self.records.timers[name].cancel_sent
        self.records.timers[name].cancel_sent = True
        result = await link.call("timer.cancel", name=name)
        self.records.note_cancel(self.doomed.pop(0), result["count"], is_first_try)


class Listener(Client):
    serial = 0

    async def use(self, link: Link) -> None:
        await link.call("subscribe", match="t/*", resume=self.serial)

    def hear(self, link: Link, method: str, params: Json) -> None:
        if method == "timer.fired":
            self.records.expect(params["serial"] > self.serial, f"serials did not rise: {params}")
            self.serial = params["serial"]
            self.records.note_firing(params)


class Worker(Client):
    link: Link

    async def use(self, link: Link) -> None:
        self.link = link
        await link.call("job.take", queue="q", prefetch=20)

    def hear(self, link: Link, method: str, params: Json) -> None:
        if method == "job.assigned":
            self.records.note_job(params)
            # Some are dropped, so that leases run out.
            if self.chance.random() > 0.05:
                self.load.spawn(self.acknowledge(params))

    async def acknowledge(self, job: Json) -> None:
        """It may go through a later connection, and so to a later active host."""
        await asyncio.sleep(self.chance.uniform(0, 0.2))
        try:
            if (await self.link.call("job.ack", job=job["job"]))["count"]:
                self.records.note_ack(job)
        except Lost:
            pass

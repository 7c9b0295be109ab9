"""Real commands, run by the three hosts' runners. Each timer has a fixed number of occurrences.
Once it has finished, each of them must have succeeded, been given up or been skipped, and the
ledger that its commands wrote must agree. The commands also note it if they pass their queue's
limit or share a lock, and a follower must have a job for just the successes of its head."""

import asyncio
import contextlib
import itertools
import time
from random import Random

from ledger import Ledger
from processes import until

LEASE = 3
REPEATING = 4
TIMES = 10
BATCH = 6
CONCURRENCY = 5


def holding(lock, slots, descriptor):
    """Shell text that takes one of so many locks until the run's last process has ended."""
    return (f'for slot in $(seq {slots}) none; do exec {descriptor}>>"ledger/{lock}.$slot"; '
            f'[ $slot != none ] || note overlap; ! flock -n {descriptor} || break; done; ')


class Books:
    def __init__(self, world, records, seed):
        self.world = world
        self.records = records
        self.chance = Random(seed)
        self.ledger = Ledger(world)
        self.numbers = itertools.count()
        self.open = set()
        self.must_succeed = set()
        self.heads = {}  # by follower
        self.successes = {}  # the occurrences, by timer
        self.jobs = {}

    async def call(self, method, **params):
        return await self.chance.choice(self.world.hosts).insist(method, **params)

    async def set(self, work, name=None, **params):
        name = name or f"c{next(self.numbers)}"
        if "key" in params:
            work = holding(params["key"], 1, 8) + work
        work = holding("queue", CONCURRENCY, 7) + work
        await self.call("timer.set", name=name, if_exists="keep",
                        **(self.ledger.params(work) | params))
        self.open.add(name)
        return name

    async def settle(self, name):
        """Audits it if it has finished, and says whether it has."""
        timer = await self.call("timer.get", name=name)
        if timer["state"] not in ("done", "failed"):
            return False
        history = await self.call("timer.runs", name=name)
        if name in self.heads:
            timer["times"] = TIMES
        for fault in self.ledger.audit(timer, history):
            self.records.expect(False, fault)
        self.successes[name] = {run["seq"] for run in history["runs"] if run["ok"]}
        self.jobs[name] = {run["seq"] for run in history["runs"]}
        outcomes = [run["ok"] for run in history["runs"]]
        self.records.expect(name not in self.must_succeed or outcomes == [True],
                            f"{name} had no excuse for failing: {history}")
        counts = self.records.counts
        counts["occurrences of commands"] += timer.get("times", 1)
        counts["runs that succeeded"] += outcomes.count(True)
        counts["runs that failed"] += outcomes.count(False)
        counts["skipped occurrences"] += sum(skip["count"] for skip in history["skips"])
        counts["runs that had to succeed"] += name in self.must_succeed
        await self.call("timer.cancel", name=name)
        self.open.remove(name)
        return True

    async def settle_all(self, names):
        async def have_finished():
            return all([await self.settle(name) for name in sorted(self.open & set(names))])

        await until(f"{names} to finish", have_finished)

    async def renew(self):
        """Audits the timers that have finished, and sets others in their place."""
        for name in sorted(self.open):
            await self.settle(name)
        while len(self.open) < REPEATING:
            await (self.set_repeating() if self.heads.keys() & self.open else self.set_chain())

    async def set_repeating(self):
        params = self.chance.choice([{"missed": "all"}, {"missed": "coalesce"},
                                     {"missed": "skip", "grace": 0.5}])
        seconds = self.chance.choice([0, 0.2, 0.7])
        if seconds == 0.2:
            params["key"] = "lock"
        await self.set(f"sleep {seconds}", every=0.6, times=TIMES, lease=LEASE,
                       attempts=self.chance.randint(1, 3), backoff=0, **params)

    async def set_chain(self):
        """Every fourth job of the head fails. The two share a lock, for which they compete."""
        head = f"c{next(self.numbers)}"
        params = {"missed": "all", "key": "lock", "lease": LEASE}
        self.heads[await self.set("sleep 0.1", follows=head, **params)] = head
        await self.set("sleep 0.1; [ $((TIMERD_SEQ % 4)) != 0 ] || exit 1", head, every=0.3,
                       times=TIMES, **params)

    async def begin(self):
        await self.call("queue.set", queue="run", concurrency=CONCURRENCY)
        await self.renew()

    async def close(self):
        await self.settle_all(set(self.open))
        for follower, head in self.heads.items():
            self.records.expect(self.jobs[follower] == self.successes[head],
                                f"{follower} had jobs for {self.jobs[follower]}, but its head "
                                f"{head} succeeded at {self.successes[head]}")
            self.records.counts["jobs of followers"] += len(self.jobs[follower])
        self.records.expect(self.records.counts["runs that succeeded"] > 0, "no command ran")

    @contextlib.asynccontextmanager
    async def costing_no_run(self, chance):
        """Commands come due just as the block begins, and each must then run once and succeed."""
        due = round(time.time() + 0.3, 3)
        names = await asyncio.gather(*(self.set(f"sleep 0.{number % 3}", at=due)
                                       for number in range(BATCH)))
        self.must_succeed.update(names)
        await asyncio.sleep(due - time.time() + chance.uniform(-0.01, 0.06))
        yield
        await self.settle_all(names)

    @contextlib.asynccontextmanager
    async def outlasted_by_a_run(self):
        """A command with the default lease runs all through the block, and must then succeed."""
        gate = self.world.folder / f"gate{next(self.numbers)}"
        name = await self.set(f"until [ -e {gate.name} ]; do sleep 0.2; done", after=0)
        self.must_succeed.add(name)
        await until("a long command to start", lambda: self.ledger.story(name))
        yield
        gate.touch()
        await self.settle_all([name])

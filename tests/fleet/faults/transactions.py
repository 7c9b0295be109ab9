"""An application that sets timers in SQL, and commits or rolls back. A second effect of a request
would be refused, since the timer then exists, and so would show."""

import asyncio
import contextlib
import itertools
import json
from random import Random

from processes import Stuck, until


class Transactions:
    def __init__(self, world, records, seed):
        self.database = world.database
        self.records = records
        self.chance = Random(seed)
        self.committed = set()
        self.in_doubt = set()
        self.is_finishing = False

    async def run(self):
        for number in itertools.count():
            if self.is_finishing:
                return
            names = {f"sql/{number}/{each}" for each in range(self.chance.randint(1, 3))}
            commits = self.chance.random() < 0.7
            calls = "".join(
                "SELECT request('timer.set', '%s');"
                % json.dumps({"name": name, "after": "30d", "if_exists": "error"})
                for name in names)
            if commits:
                self.in_doubt |= names
            with contextlib.suppress(Stuck):
                await self.database.sql(f"BEGIN; {calls} {'COMMIT' if commits else 'ROLLBACK'}")
                self.in_doubt -= names
                self.committed |= names if commits else set()
            await asyncio.sleep(self.chance.uniform(0, 0.8))

    async def audit(self):
        async def are_applied():
            return not await self.database.sql("SELECT id FROM requests")

        await until("every request in SQL to be applied", are_applied)
        found = set((await self.database.sql(
            "SELECT name FROM overview WHERE name LIKE 'sql/%'")).split())
        refused = await self.database.sql("TABLE refused")
        expect = self.records.expect
        expect(not refused, f"requests in SQL were refused: {refused}")
        expect(self.committed <= found, f"committed, and lost: {self.committed - found}")
        strays = found - self.committed - self.in_doubt
        expect(not strays, f"rolled back, and applied: {strays}")
        self.records.counts["committed requests in SQL"] = len(self.committed)

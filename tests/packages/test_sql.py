"""The helpers that make requests through the application's own connection to PostgreSQL."""

import asyncio
import os
import subprocess
from datetime import timedelta

import psycopg
import pytest
from conftest import HERE, until

import timerd.sql

pytestmark = [pytest.mark.skipif("TIMERD_FLEET_PROGRAM" not in os.environ, reason="no fleet"),
              pytest.mark.parametrize("world", ["fleet"], indirect=True)]

NAME = "it's \"100%\" $1"


def in_python(fleet):
    with psycopg.connect(os.environ["TIMERD_DATABASE"]) as connection:
        for name, end in (("undone", connection.rollback), (NAME, connection.commit)):
            timerd.sql.request(connection, fleet, "timer.set", name=name, after=timedelta(hours=1))
            end()


def in_asyncio(fleet):
    async def main():
        async with await psycopg.AsyncConnection.connect(
                os.environ["TIMERD_DATABASE"], row_factory=psycopg.rows.dict_row) as connection:
            for name, end in (("undone", connection.rollback), (NAME, connection.commit)):
                await timerd.sql.request_async(connection, fleet, "timer.set", name=name,
                                               after=3600)
                await end()

    asyncio.run(main())


def in_node(fleet):
    script = """(async ([fleet, kept]) => {
      const database = new (require('pg').Client)(process.env.TIMERD_DATABASE);
      await database.connect();
      for (const [name, end] of [['undone', 'ROLLBACK'], [kept, 'COMMIT']]) {
        await database.query('BEGIN');
        await require('../../client/node').sqlRequest(database, fleet, 'timer.set',
                                                      { name, after: '1h' });
        await database.query(end);
      }
      await database.end();
    })(process.argv.slice(1))"""
    tools = subprocess.check_output([HERE / "node-tools"], text=True).strip()
    subprocess.run(["node", "-e", script, fleet, NAME], cwd=HERE, check=True, timeout=120,
                   env={**os.environ, "NODE_PATH": tools})


@pytest.mark.parametrize("make_requests", [in_python, in_asyncio, in_node])
def test_only_a_committed_request_takes_effect(world, make_requests):
    make_requests(world.fleet)
    timers = until(lambda: world.timers.list()["timers"])
    assert [(timer["name"], timer["after"]) for timer in timers] == [(NAME, 3600)]


def test_a_fleets_name_cannot_reach_the_statement(world):
    with pytest.raises(ValueError, match="name of a fleet"):
        timerd.sql.request(None, world.fleet + '"; --', "timer.cancel", name="a")

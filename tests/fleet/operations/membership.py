"""Who is a member, who is ready, and who gets the seat."""

import asyncio
import contextlib
import re
import signal

from cases import (await_complaint, await_health, await_refusal, is_active, need_network,
                   start_database, start_fleet, test, test_each)
from processes import freeze, until

# It leads nowhere, on the test's own network.
UNREACHABLE = ["--listen", "127.0.0.1:7400", "--advertise", "192.0.2.1:7400"]
# For so many seconds, a caller waits for its answer.
HANDSHAKE_TIME = 3


@test
async def a_standby_says_which_address_it_tried_and_why_that_failed(world):
    need_network(world)
    await start_database(world)
    for host in world.hosts:
        host.flags = UNREACHABLE
    await world.hosts[0].join()
    world.hosts[1].start()
    await await_refusal(world.hosts[1], "host0 at 192.0.2.1:7400: Connection refused")


@test
async def a_handshake_that_is_slow_to_end_loses_no_request(world):
    """A standby is through once it is answered, and sends its last message with the request."""
    need_network(world)
    await start_database(world)
    active, standby = world.hosts[:2]

    async def copy(reader, writer, after_each):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(65536):
                writer.write(data)
                await after_each(data)

    async def carry(reader, writer):
        async def hold_up_the_rest(data):
            if b"timerd-fleet 2" in data:
                await asyncio.sleep(HANDSHAKE_TIME + 1)

        far_reader, far_writer = await asyncio.open_connection("192.0.2.10", 7400)
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(copy(reader, far_writer, hold_up_the_rest),
                                 copy(far_reader, writer, lambda _: asyncio.sleep(0)))

    await asyncio.start_server(carry, "192.0.2.1", 7400)
    active.flags = ["--listen", "0.0.0.0:7400", "--advertise", "192.0.2.1:7400"]
    await active.join()
    standby.start()
    await until("the standby to join", lambda: "a standby for" in world.read_log())
    await standby.call("timer.set", name="a", after="1d")


@test_each("cannot reach it at 192.0.2.1:7400", "password authentication failed", "--max-memory")
async def a_standby_that_could_not_take_over_fails_check_and_yields(world, problem):
    need_network(world)
    active, unready, ready = world.hosts
    # It checks its login ten times as seldom as this.
    unready.takeover_after = 0.2
    unready.flags = {"c": UNREACHABLE, "p": [], "-": ["--max-memory", "1M"]}[problem[0]]
    await start_fleet(world, 2)
    for number in range(40):
        await active.call("timer.set", name=f"t{number}", after="1d", payload="x" * 30000)
    if "password" in problem:
        await world.database.sql("ALTER ROLE timerd PASSWORD 'new'")
        world.database.password = "new"
    await ready.join()
    await await_complaint(ready, "host1", problem)

    async def look():
        return await world.database.sql("SELECT seen FROM members WHERE host = 'host1'")

    async def await_looks(count):
        for _ in range(count):
            last = await look()

            async def has_looked_again():
                return await look() != last

            await until("another look", has_looked_again)

    if unready.flags == UNREACHABLE:
        await until("the third host to try it", lambda: world.database.sql(
            "SELECT key FROM members WHERE host = 'host2' AND unreached != '{}'"))
    await await_looks(1)
    # With this head start, it would win if it stood.
    freeze(ready.process)
    await active.end()
    await await_looks(3)
    ready.process.send_signal(signal.SIGCONT)
    assert await is_active(ready)
    assert (await ready.await_service())["epoch"] == 2


@test
async def a_host_that_is_not_ready_takes_over_if_none_is(world):
    need_network(world)
    world.hosts[1].flags = UNREACHABLE
    active, standby = await start_fleet(world, 2)
    await await_complaint(active, "cannot reach it")
    await active.end(signal.SIGKILL)
    assert await is_active(standby)


@test
async def an_active_host_that_others_cannot_reach_hands_over(world):
    need_network(world)
    world.hosts[0].flags = UNREACHABLE
    first, second = await start_fleet(world, 2)
    assert await is_active(second)
    await await_complaint(first, "host0", "cannot reach it")
    assert (await first.await_service())["epoch"] == 2


@test
async def a_host_that_vanishes_fails_check_until_it_is_back_or_an_hour_has_passed(world):
    active, second, third = await start_fleet(world)
    await await_health(active, 3)
    await second.end(signal.SIGKILL)
    await await_complaint(active, str(second.process.pid), "vanished without a clean stop")
    await second.join()
    await await_health(active, 3)

    await third.end(signal.SIGKILL)
    await await_complaint(active, "vanished")
    await world.database.sql("UPDATE members SET seen = seen - interval '1 hour'"
                             f" WHERE pid = {third.process.pid}")
    await await_health(active, 2)


@test
async def a_frozen_standby_is_not_ready(world):
    world.hosts[1].takeover_after = 1
    active, standby = await start_fleet(world, 2)
    freeze(standby.process)
    await await_complaint(active, "silent since")
    metrics = await active.run("status", "--prometheus")
    assert re.findall(r"^timerd_fleet_members(\w*){.*} (\d+)", metrics, re.M) == [
        ("", "2"), ("_ready", "1")]
    assert "silent since" in await active.run("status")
    standby.process.send_signal(signal.SIGCONT)
    await await_health(active, 2)

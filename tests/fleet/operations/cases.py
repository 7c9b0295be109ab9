"""What the tests share. Each is a coroutine function that is given a world with nothing running."""

from processes import Stuck, until

TESTS = {}


class Skipped(Exception):
    pass


def test(function):
    TESTS[function.__name__] = function
    return function


def test_each(*values):
    """One test for each value, which it gets after the world."""
    def register(function):
        for value in values:
            TESTS[f"{function.__name__}[{value}]"] = lambda world, v=value: function(world, v)
    return register


def need_network(world):
    if not world.has_network:
        raise Skipped("this needs ip and the right to make network and mount namespaces")


async def start_database(world, **options):
    await world.database.start(template=world.template, **options)


async def start_fleet(world, count=3):
    """Gives the hosts, of which the first is active."""
    if not world.database.servers:
        await start_database(world)
    for host in world.hosts[:count]:
        await host.join()
    return world.hosts[:count]


async def await_refusal(host, cause):
    async def is_refused():
        return cause in await host.refusal()

    await until(f"{host.name} to refuse with: {cause}", is_refused)


async def await_complaint(host, *parts):
    async def complains():
        complaint = await host.check()
        return all(part in complaint for part in parts)

    await until(f"check to fail with: {parts}", complains)


async def await_health(host, count):
    """Waits until the fleet has that many members, and `check` passes."""
    async def is_well():
        members = (await host.await_service())["members"]
        return [each["ready"] for each in members] == [True] * count and not await host.check()

    try:
        await until(f"{count} ready members", is_well)
    except Stuck as stuck:
        raise Stuck(f"{stuck}: {await host.await_service()}\n{await host.check()}") from None


async def names(host):
    return sorted(timer["name"] for timer in (await host.insist("timer.list"))["timers"])


async def is_active(host):
    return (await host.await_service())["active"]["pid"] == host.process.pid

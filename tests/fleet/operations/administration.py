"""What a database's administrator does, and what stands between a host and its database."""

import asyncio
import contextlib
import re
import signal
from pathlib import Path

from cases import (await_complaint, await_health, await_refusal, is_active, names, need_network,
                   start_database, start_fleet, test, test_each)
from link import Link, Lost
from processes import attempt, command, ended, until

OLD_DUMP = Path(__file__).resolve().parent.parent / "schema-1.sql"


@test
async def a_slow_load_is_not_blamed_on_the_firewall(world):
    first, second, third = await start_fleet(world)
    # The lock and the trigger are each within what one statement may take.
    await world.database.sql("""
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM pg_sleep(9.5); RETURN NULL; END';
        CREATE TRIGGER slow AFTER INSERT ON anchor EXECUTE FUNCTION dawdle()""")
    lock = asyncio.create_task(world.database.sql("BEGIN; LOCK clocks; SELECT pg_sleep(4.5)"))
    await until("the lock", lambda: world.database.sql(
        "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
    await first.end(signal.SIGKILL)
    for refusal in await asyncio.gather(second.refusal(), third.refusal()):
        assert "is still loading the timers" in refusal, refusal
    await lock


@test
async def a_full_tablespace_is_named_and_causes_no_storm(world):
    need_network(world)
    space = world.folder / "space"
    space.mkdir()
    await command("mount", "-t", "tmpfs", "-o", "size=1500k,mode=700", "space", space)
    await start_database(world)
    world.database.give_away(space)
    await world.database.sql(f"""CREATE TABLESPACE small OWNER timerd LOCATION '{space}';
                                 ALTER ROLE timerd SET default_tablespace = small""")
    hosts = await start_fleet(world)

    confirmed = []

    async def fill():
        while True:
            with contextlib.suppress(Lost):
                async with Link(hosts[1].socket) as link:
                    while True:
                        name = f"t{len(confirmed):04}"
                        await link.call("timer.set", name=name, after="1d", payload="x" * 1500)
                        confirmed.append(name)
            await asyncio.sleep(0.1)

    filling = asyncio.create_task(fill())
    for host in hosts:
        await await_refusal(host, "its disk is full")
    for host in hosts * 3:
        assert "its disk is full" in await host.check()
        await asyncio.sleep(0.3)
    assert await world.database.sql("SELECT epoch FROM fence") == "1"
    filling.cancel()

    await command("mount", "-o", "remount,size=20m", space)
    await await_health(hosts[2], 3)
    assert (await hosts[2].await_service())["epoch"] == 2
    kept = await world.database.sql("SELECT name FROM overview ORDER BY 1")
    assert kept.split()[:len(confirmed)] == confirmed


@test_each("new", "migrated")
async def a_publication_of_all_tables_stops_no_election(world, schema):
    await start_database(world)
    if schema == "migrated":
        await world.database.sql(f"{OLD_DUMP.read_text()}; TRUNCATE timerd_dump.timers,"
                                 " timerd_dump.terms, timerd_dump.progress, timerd_dump.jobs,"
                                 " timerd_dump.last_runs, timerd_dump.runs;"
                                 f" ALTER SCHEMA timerd_dump RENAME TO {world.schema}",
                                 user="timerd")
    await world.database.sql("CREATE PUBLICATION p FOR ALL TABLES")
    first, second = await start_fleet(world, 2)
    await second.call("timer.set", name="a", after="1d")
    assert await first.end() == 0
    await await_health(second, 1)
    assert (await second.call("timer.cancel", name="a"))["count"] == 1


async def is_let_in(world, private, as_key):
    """Whether a caller with that private key, who gives that public one, gets through."""
    address, theirs = (await world.database.sql("SELECT address, key FROM active")).split("|")
    token = await world.database.sql("SELECT token FROM fence")
    (world.folder / "ours").write_bytes(bytes.fromhex("302e020100300506032b656e04220420" + private))
    (world.folder / "theirs").write_bytes(bytes.fromhex("302a300506032b656e032100" + theirs))
    await command("openssl", "pkeyutl", "-derive", "-keyform", "DER", "-inkey", "ours", "-peerform",
                  "DER", "-peerkey", "theirs", "-out", "shared", cwd=world.folder)
    with (world.folder / "shared").open("ab") as material:
        material.write((as_key + theirs).encode())
    shared = (await command("sha256sum", world.folder / "shared")).split()[0]
    done = await attempt("openssl", "s_client", "-connect", address, "-psk", shared,
                         "-psk_identity", f"timerd-fleet 2 {as_key} {token}")
    return "Reused, TLSv1.3" in done.stdout


@test
async def a_reader_can_dump_everything_and_finds_no_key_that_lets_it_in(world):
    await start_fleet(world, 2)
    await world.database.sql("CREATE ROLE backup LOGIN IN ROLE pg_read_all_data")
    dump = await world.database.tool("pg_dump", "postgres", user="backup")
    found = set(re.findall(r"\b[0-9A-Fa-f]{64}\b", dump))
    members = (await world.database.sql("SELECT key FROM members")).split()
    assert found == set(members) and len(members) == 2
    for private in found:
        assert not await is_let_in(world, private, members[0])

    # A key of RFC 7748 gets in once it is a member's, so the way of trying is sound.
    private = "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"
    public = "8520F0098930A754748B7DDCB43EF75A0DBF3A0D26381AF4EBA4A98EAA9B4E6A"
    assert not await is_let_in(world, private, public)
    await world.database.sql(f"INSERT INTO members (key, seen) VALUES ('{public}', now())")
    assert await is_let_in(world, private, public)


@test_each("SCHEMA", "DATABASE")
async def hosts_refuse_when_theirs_is_dropped_and_go_on_after_a_restore(world, what):
    database = world.database
    await start_database(world)
    await database.sql("CREATE DATABASE shop OWNER timerd")
    for host in world.hosts:
        host.uri = database.uri(name="shop")
    hosts = await start_fleet(world, 2)
    await hosts[1].call("timer.set", name="kept", after="1d")
    parts = [await database.tool("pg_dump", "--section", section, "shop")
             for section in ("pre-data", "data", "post-data")]

    if what == "SCHEMA":
        await database.sql(f"DROP SCHEMA {world.schema} CASCADE", "shop")
    else:
        await database.sql("DROP DATABASE shop (FORCE)")
        await await_refusal(hosts[0], '"shop" does not exist')
        await database.sql("CREATE DATABASE shop OWNER timerd")
    for host in hosts:
        await await_complaint(host, "is gone; restore it")
    assert await database.sql("SELECT current_schema()", "shop") == ""

    await database.sql(parts[0] + parts[1], "shop")
    await await_refusal(hosts[1], "in the middle of a restore")
    await database.sql(parts[2], "shop")
    await await_health(hosts[1], 2)
    assert await names(hosts[0]) == ["kept"]


@test
async def a_fleet_that_was_made_anew_is_not_taken_for_the_old_one(world):
    old, = await start_fleet(world, 1)
    await world.database.sql(f"DROP SCHEMA {world.schema} CASCADE")
    await world.hosts[1].join()
    await await_refusal(old, "was made anew")


@test_each("no primary", "no free connection")
async def a_host_waits_at_its_start_when_there_is(world, lack):
    database = world.database
    host = world.hosts[0]
    await start_database(world, has_replica=lack == "no primary")
    if lack == "no primary":
        host.uri = database.uri([database.places[1]] * 3)
    else:
        await database.sql("ALTER ROLE timerd CONNECTION LIMIT 0")
    host.start()
    await await_refusal(host, "waiting for a primary")
    refusal = await host.refusal()
    assert re.search("read-only|hot standby" if lack == "no primary" else "too many", refusal)
    assert "password" not in refusal
    if lack == "no primary":
        await database.promote_replica()
    else:
        await database.sql("ALTER ROLE timerd CONNECTION LIMIT -1")
    await host.await_service()


@test
async def a_proxy_that_drops_the_idle_connection_causes_no_failure(world):
    database = world.database
    await start_database(world)
    connections = {}

    async def copy(reader, writer):
        with contextlib.suppress(OSError):
            while data := await reader.read(65536):
                if b"SELECT save(" in data:
                    connections["store"] = writer
                writer.write(data)

    async def carry(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(database.address, database.ports[0])
        connections[far_writer] = writer
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    await asyncio.start_server(carry, database.address, database.ports[1])
    world.hosts[0].uri = database.uri([f"{database.address}:{database.ports[1]}"])
    host, = await start_fleet(world, 1)
    async with Link(host.socket) as link:
        for name in "abc":
            # The server's half stays open, so its backend lives on until the host ends it.
            connections[connections.pop("store")].transport.abort()
            await link.call("timer.set", name=name, after="1d")
        assert (await link.call("daemon.info"))["fleet"]["epoch"] == 1
    assert await database.sql("SELECT string_agg(name, '' ORDER BY id) FROM overview") == "abc"


@test
async def the_default_sslmode_verifies_the_server_unless_it_is_on_this_machine(world):
    need_network(world)
    database = world.database
    host = world.hosts[0]
    await start_database(world)

    async def expect(query, cause=None):
        host.uri = database.uri(query=query)
        host.start()
        await (await_refusal(host, cause) if cause else host.await_service())
        await host.end()

    async def certify(address):
        key, certificate = (world.folder / f"{address}.{kind}" for kind in ("key", "crt"))
        await command("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                      "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={address}",
                      "-keyout", key, "-out", certificate)
        database.give_away(key)
        await database.end(0)
        database.settings = ["ssl=on", f"ssl_key_file={key}", f"ssl_cert_file={certificate}"]
        await database.serve(0)
        return f"sslrootcert={certificate}"

    await expect("", "server does not support SSL")
    await expect("sslmode=prefer")
    (world.folder / "services").write_text("[shop]\nsslmode=disable\n")
    inside = host.inside
    for setting, query in ("PGSSLMODE=disable", ""), ("PGSERVICEFILE=services", "service=shop"):
        host.inside = [*inside, "env", setting]
        await expect(query)
    host.inside = inside
    await expect(await certify("192.0.2.2"), "does not match host name")
    await expect(await certify(database.address))


@test_each("IPv6", "local")
async def a_wildcard_is_advertised_as_an_address_that_others_reach_when_the_database_is(world, way):
    need_network(world)
    database = world.database
    first, second = world.hosts[:2]
    database.settings = ["listen_addresses=*"]
    await command("ip", "address", "add", "2001:db8::1/64", "dev", "hub", "nodad")
    await command(*first.inside, "ip", "address", "add", "2001:db8::a/64", "dev", "eth0", "nodad")
    await start_database(world)
    first.flags = ["--listen", "0.0.0.0:7400"]
    first.uri = (database.uri([f"[2001:db8::1]:{database.ports[0]}"]) if way == "IPv6" else
                 f"host={database.folders[0]} port={database.ports[0]} user=timerd dbname=postgres")
    await start_fleet(world, 2)
    assert (await second.await_service())["members"][0]["address"] == "192.0.2.10:7400"
    assert await is_active(first)

    await first.end()
    await command(*first.inside, "ip", "address", "add", "192.0.2.99/24", "dev", "eth0")
    first.start()
    assert await ended(first.process) == 1
    await until("advice", lambda: "add --advertise HOST:7400" in world.read_log())

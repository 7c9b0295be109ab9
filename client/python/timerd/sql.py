"""Sets and cancels a fleet's timers inside your own PostgreSQL transaction.

A request takes effect once if the transaction commits, and never if it does not. Both functions
give the request's id, by which a refused one is found in the view `timerd_FLEET.refused`.
"""

import re
from typing import Any, Literal

from ._link import encode, wire_params

Method = Literal["timer.set", "timer.edit", "timer.cancel", "timer.pause", "timer.resume"]


def _statement(fleet: str, method: Method, params: dict[str, Any]) -> tuple[str, tuple[str, str]]:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,48}", fleet):
        raise ValueError(f"{fleet!r} cannot be the name of a fleet")
    return (f'SELECT "timerd_{fleet}".request(%s, %s::jsonb) AS id',
            (method, encode(wire_params(params))))


def _id_in(row: Any) -> int:
    return int(row["id"] if isinstance(row, dict) else row[0])


def request(connection: Any, fleet: str, method: Method, /, **params: Any) -> int:
    """`connection` is psycopg's, or one like it."""
    statement = _statement(fleet, method, params)
    with connection.cursor() as cursor:
        cursor.execute(*statement)
        return _id_in(cursor.fetchone())


async def request_async(connection: Any, fleet: str, method: Method, /, **params: Any) -> int:
    """`connection` is psycopg's AsyncConnection."""
    statement = _statement(fleet, method, params)
    async with connection.cursor() as cursor:
        await cursor.execute(*statement)
        return _id_in(await cursor.fetchone())

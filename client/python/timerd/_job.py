"""What a handler is given, and what it can raise."""

from __future__ import annotations

import asyncio
import threading
from typing import Any, Callable

from .protocol import Duration, JobMembers


class GiveUp(Exception):
    """Fails the job for good, whatever attempts it has left. Its argument is the run's result."""


class Skip(Exception):
    """Declines the job, which is recorded as a skip and not as a failure."""


class Later(Exception):
    """Gives the job back for a while, using no attempt."""

    def __init__(self, after: Duration) -> None:
        super().__init__(after)
        self.after = after


class Job(JobMembers):
    """One attempt at a job. Its attributes are the members of `job.assigned`."""

    revoked: str | None = None
    """Why the job is no longer wanted: "aborted", "lease_expired", "cancelled" or "replaced"."""

    def __init__(self, members: dict[str, Any], report: Callable[[Job, Any], None]) -> None:
        vars(self).update(members)
        self._report = report
        self._flag = threading.Event()
        self._async_flag = asyncio.Event()

    def __repr__(self) -> str:
        return f"<Job {self.name!r} seq {self.seq}, attempt {self.attempt}>"

    def progress(self, value: Any) -> None:
        """Shows any small JSON value in `timerctl ps`. It does not wait, and suits any thread."""
        self._report(self, value)

    def wait_revoked(self, timeout: float | None = None) -> bool:
        """Sleeps, but returns True as soon as the job is revoked."""
        return self._flag.wait(timeout)

    async def until_revoked(self) -> None:
        await self._async_flag.wait()

    def _revoke(self, reason: str) -> None:
        self.revoked = self.revoked or reason
        self._flag.set()
        self._async_flag.set()

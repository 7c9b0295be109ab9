"""Durable timers and jobs, through the timerd daemon. `timerd.aio` has the same for asyncio."""

from ._blocking import Client, Subscription, Worker, connect
from ._job import GiveUp, Job, Later, Skip
from ._link import socket_path
from ._subscription import Event
from .errors import (BulkError, Busy, Denied, Error, Exists, InvalidParams, JobFailed, Limit,
                     NotFound, NotSaved, OutcomeUnknown, StoreUnavailable, Unreachable)

__all__ = [
    "BulkError", "Busy", "Client", "Denied", "Error", "Event", "Exists", "GiveUp", "InvalidParams",
    "Job", "JobFailed", "Later", "Limit", "NotFound", "NotSaved", "OutcomeUnknown", "Skip",
    "StoreUnavailable", "Subscription", "Unreachable", "Worker", "connect", "socket_path",
]

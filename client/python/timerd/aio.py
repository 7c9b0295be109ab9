"""The client and the worker for asyncio."""

from ._client import Client, connect
from ._subscription import Subscription
from ._worker import Worker

__all__ = ["Client", "Subscription", "Worker", "connect"]

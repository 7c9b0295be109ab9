"""The fixture `timerd_daemon`, which pytest finds once this package is installed."""

from typing import Iterator

import pytest

from .testing import Daemon


@pytest.fixture
def timerd_daemon(monkeypatch: pytest.MonkeyPatch) -> Iterator[Daemon]:
    """A private daemon on fake time, which `timerd.connect()` and workers then use by default."""
    with Daemon() as daemon:
        monkeypatch.setenv("TIMERD_SOCKET", daemon.socket)
        yield daemon

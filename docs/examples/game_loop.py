#!/usr/bin/env python3
"""Five seconds of a game at 30 frames a second, on a clock that moves only when it is ticked."""

from collections import Counter

from timerd_client import Timerd

timerd = Timerd()
# The clock and its timers end with the connection, even if the game crashes.
timerd.call("clock.create", name="game", manual=True, lifetime="connection")
timerd.call("subscribe", match="game/*")
timerd.call("timer.set", name="game/physics", clock="game", every=0.1, missed="all")
timerd.call("timer.set", name="game/spawn", clock="game", after=1, every=0.5, times=3)
timerd.call("timer.set", name="game/draw", clock="game", every=0, priority=100)

fired: Counter[str] = Counter()
for frame in range(150):
    # A real game passes the time since its last frame. The reply follows the frame's firings.
    timerd.call("clock.tick", name="game", delta=1 / 30, frame=frame)
    while timerd.events:
        fired[timerd.next_event()["params"]["name"]] += 1

for name, count in sorted(fired.items()):
    print(name, count)

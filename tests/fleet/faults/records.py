"""What the clients saw, and the promises that it must keep. Times are this program's own, and its
clock is the database's."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass

from link import Json

LEASE = 0.6
# A wait is timed from the hosts' estimates of the database's clock, which a takeover moves.
CLOCK_DOUBT = 0.05


@dataclass
class Timer:
    """Each name is set once. So a request in doubt, which may take effect at any later time, cannot
    be mistaken for a timer that has come back."""

    kind: str  # kept, plain, job, repeating or memory
    earliest: float = 0
    id: int | None = None  # once it is confirmed
    confirmed: float = 0
    cancel_sent: bool = False
    cancelled: float = 0  # when a cancel was confirmed
    cancel_count: int = 0


@dataclass(order=True)
class Attempt:
    job: int
    due: float
    received: float


class Records:
    def __init__(self) -> None:
        self.violations: list[str] = []
        self.counts: Counter[str] = Counter()
        self.timers: dict[str, Timer] = {}
        self.name_of_id: dict[int, str] = {}
        self.firing_of_serial: dict[int, tuple[str, int]] = {}
        self.serial_of_occurrence: dict[tuple[str, int], int] = {}
        self.job_numbers: set[int] = set()
        self.attempts: defaultdict[tuple[str, int], list[Attempt]] = defaultdict(list)
        self.acknowledged: dict[tuple[str, int], int] = {}

    def expect(self, holds: bool, violation: str) -> None:
        if not holds:
            self.violations.append(f"{violation} (at {time.time():.3f})")

    def note_id(self, name: str, number: int) -> None:
        first = self.name_of_id.setdefault(number, name)
        self.expect(first == name, f"the id {number} of {first} was reused for {name}")

    def note_set(self, name: str, number: int) -> None:
        self.note_id(name, number)
        self.timers[name].id = number
        self.timers[name].confirmed = time.time()
        self.counts["confirmed sets"] += 1

    def note_cancel(self, name: str, count: int, is_first_try: bool) -> None:
        timer = self.timers[name]
        timer.cancelled, timer.cancel_count = time.time(), count
        self.counts["confirmed cancels"] += 1
        was_there = count == 1 or not is_first_try or timer.kind not in ("kept", "repeating")
        self.expect(was_there, f"{name} was confirmed, but a cancel found it lost")

    def note_firing(self, firing: Json) -> None:
        """For a notification or a job. Several clients may hear one, under one serial."""
        name, serial, seq = firing["name"], firing["serial"], firing["seq"]
        timer = self.timers[name]
        self.note_id(name, firing["id"])
        self.expect(time.time() >= max(firing["due"], timer.earliest), f"it came early: {firing}")
        first = self.firing_of_serial.setdefault(serial, (name, seq))
        self.expect(first == (name, seq), f"the serial of {first} was reused: {firing}")
        for occurrence in range(seq - firing["count"] + 1, seq + 1):
            earlier = self.serial_of_occurrence.setdefault((name, occurrence), serial)
            self.expect(earlier == serial, f"announced twice, first as {earlier}: {firing}")
        self.expect(not timer.cancelled or firing["time"] <= timer.cancelled,
                    f"a cancelled timer fired: {firing}")

    def note_job(self, job: Json) -> None:
        self.note_firing(job)
        number = int(job["job"])
        self.expect(number not in self.job_numbers, f"a job's number was reused: {job}")
        self.job_numbers.add(number)
        attempt = Attempt(number, job["due"], time.time())
        self.attempts[job["name"], job["seq"]].append(attempt)

    def note_ack(self, job: Json) -> None:
        key = job["name"], job["seq"]
        self.expect(key not in self.acknowledged, f"it was acknowledged twice: {job}")
        self.acknowledged[key] = int(job["job"])

    def check_listing(self, listed: dict[str, Json], began: float) -> None:
        """Only what was confirmed before the listing began can be held against it."""
        self.counts["audits"] += 1
        for name, found in listed.items():
            timer = self.timers[name]
            self.note_id(name, found["id"])
            self.expect(found["payload"] == name, f"{name} has another's payload: {found}")
            self.expect(not 0 < timer.cancelled < began, f"{name} was cancelled, and is back")
        for name, timer in self.timers.items():
            if timer.kind in ("kept", "repeating") and 0 < timer.confirmed < began:
                self.expect(name in listed or timer.cancel_sent, f"{name} was confirmed, and lost")

    def jobs_not_yet_run(self) -> list[str]:
        return [
            name for name, timer in self.timers.items()
            if timer.kind == "job" and timer.id and not timer.cancel_sent
            and (name, 1) not in self.attempts
        ]

    def check_all(self) -> None:
        for key, attempts in self.attempts.items():
            last = max(attempt.job for attempt in attempts)
            self.expect(self.acknowledged.get(key, last) == last,
                        f"{key} was acknowledged, and ran again: {attempts}")
            # No worker here hands a job back or hangs up, so only a whole lease ends an attempt.
            for earlier, each in enumerate(sorted(attempts)):
                soonest = each.due + earlier * LEASE - CLOCK_DOUBT
                self.expect(each.received >= soonest, f"{key} went out within a lease: {attempts}")
        for name, timer in self.timers.items():
            if timer.kind == "plain" and timer.cancel_count:
                self.expect((name, 1) not in self.serial_of_occurrence,
                            f"{name} was cancelled before its time, and fired")
        self.counts["firings"] = len(self.firing_of_serial)
        self.counts["attempts"] = len(self.job_numbers)
        self.counts["acknowledged jobs"] = len(self.acknowledged)
        for what in "confirmed sets", "confirmed cancels", "firings", "acknowledged jobs":
            self.expect(self.counts[what] > 0, f"there were no {what} to check")

    def summary(self) -> str:
        return ", ".join(f"{count} {what}" for what, count in sorted(self.counts.items()))

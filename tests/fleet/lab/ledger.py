"""Stand-in commands that write down what they do, to be held against what the fleet says."""

from collections import Counter
from dataclasses import dataclass

# A second run at the same time cannot take the lock. Every process of a run holds it.
SCRIPT = """exec 9>>"ledger/$TIMERD_NAME"
note() { echo "$1 $TIMERD_SEQ $TIMERD_ATTEMPT $(uname -n)" >&9; }
flock -n 9 || note overlap
note start
eval "$1"
note end
"""


@dataclass(frozen=True)
class Entry:
    what: str  # start, end or overlap
    seq: int
    attempt: int
    host: str


class Ledger:
    def __init__(self, world):
        self.folder = world.folder / "ledger"
        self.folder.mkdir()

    def argv(self, work):
        """`work` is shell text, which is done between the start and the end."""
        return ["sh", "-c", SCRIPT, "sh", work]

    def params(self, work):
        """Those of timer.set."""
        return {"queue": "run", "history": 200, "retain": "1d", "attempts": 1,
                "payload": {"argv": self.argv(work), "cwd": str(self.folder.parent)}}

    def entries(self, name):
        path = self.folder / name
        lines = path.read_text().splitlines() if path.exists() else []
        return [Entry(what, int(seq), int(attempt), host)
                for what, seq, attempt, host in map(str.split, lines)]

    def story(self, name):
        return [entry.what for entry in self.entries(name)]

    def audit(self, timer, history):
        """Gives the ways in which a finished timer, its timer.runs and its entries disagree."""
        entries = self.entries(timer["name"])
        runs, skips = history["runs"], history["skips"]
        recorded = Counter((run["seq"], run["attempt"]) for run in runs)
        starts = Counter((each.seq, each.attempt) for each in entries if each.what == "start")
        # A runner answers a later attempt with the success of one that was taken for lost.
        ends = {(each.seq, each.host) for each in entries if each.what == "end"}
        faults = [f"two runs at once: {each}" for each in entries if each.what == "overlap"]
        faults += [f"{key} started with no run" for key in starts - recorded]
        faults += [f"{key} was recorded twice" for key, count in recorded.items() if count > 1]
        faults += [f"{key} is past its attempts" for key in recorded if key[1] > timer["attempts"]]

        endings = [run for run in runs if run["ok"] or run["attempt"] == timer["attempts"]]
        faults += [f"a success with no end: {run}" for run in runs if run["ok"] and not any(
            seq == run["seq"] and host == run.get("host", host) for seq, host in ends)]
        covered = Counter(seq for each in endings + skips
                          for seq in range(each["seq"] - each["count"] + 1, each["seq"] + 1))
        due = Counter(range(1, timer.get("times", 1) + 1))
        faults += [f"occurrence {seq} is not accounted for" for seq in due - covered]
        faults += [f"occurrence {seq} ended twice, or never came" for seq in covered - due]
        return [f"{timer['name']}: {fault}, in {history}" for fault in faults]

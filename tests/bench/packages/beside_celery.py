"""Has the Python package and Celery work off the same jobs, with eight handlers at once.

Each is timed from its first job until its last, or for a few seconds if that is sooner. So starting
up does not count, and a slow disk does not make the run long. Celery acknowledges late, as timerd
does, and keeps no results.
"""

import os
import queue
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator

from celery import Celery
from redis import Redis

import timerd

JOBS = 5000
SECONDS = 3
HANDLERS = 8
PAYLOAD = {"text": "x" * 100}

app = Celery("beside_celery", broker="redis+socket://" + os.environ["REDIS_SOCKET"])
app.conf.update(task_acks_late=True, task_ignore_result=True, worker_redirect_stdouts=False)


@app.task(name="chore")
def chore(number, payload):
    os.write(1, b"%f\n" % time.monotonic())


def rate_of(times: Iterable[float]) -> float:
    later: Iterator[float] = iter(times)
    first = next(later)
    for count, moment in enumerate(later, 1):
        if count == JOBS - 1 or moment - first > SECONDS:
            return count / (moment - first)
    raise RuntimeError("the worker has ended")


def celery_rate():
    redis = Redis(unix_socket_path=os.environ["REDIS_SOCKET"])
    # Celery sends one job at a time. That is not measured, so it need not wait for the disk.
    redis.config_set("appendfsync", "no")
    with app.producer_or_acquire() as producer:
        for number in range(JOBS):
            chore.apply_async((number, PAYLOAD), producer=producer)
    redis.config_set("appendfsync", "always")
    command = ["setpriv", "--pdeathsig", "KILL", sys.executable, "-m", "celery", "--quiet",
               "--app", "beside_celery", "worker", "--concurrency", str(HANDLERS),
               "--without-gossip", "--without-mingle"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          start_new_session=True) as worker:
        try:
            rate = rate_of(map(float, worker.stdout))
        finally:
            os.killpg(worker.pid, signal.SIGKILL)
    redis.flushall()
    return rate


def timerd_rate():
    times = queue.SimpleQueue()
    with timerd.connect() as timers:
        timers.set_many({"name": f"chore/{number}", "after": 0, "queue": "chores",
                         "payload": [number, PAYLOAD]} for number in range(JOBS))
        with timerd.Worker("chores", lambda job: times.put(time.monotonic()), concurrency=HANDLERS):
            rate = rate_of(iter(times.get, None))
        timers.group_delete("chore")
    return rate


if __name__ == "__main__":
    own, peer = zip(*((timerd_rate(), celery_rate()) for _ in range(int(sys.argv[1]))))
    ratios = [one / other for one, other in zip(own, peer)]
    print(f"Python, jobs worked a second: {statistics.median(own):.0f}, beside Celery's "
          f"{statistics.median(peer):.0f}: {statistics.median(ratios):.2f}x "
          f"({min(ratios):.2f}-{max(ratios):.2f})")

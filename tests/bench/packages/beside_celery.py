"""Has the Python package and Celery work off the same jobs, with eight handlers at once.

Each is timed from its first job to its last, so that starting up does not count. Celery
acknowledges late, as timerd does, and keeps no results.
"""

import os
import statistics
import subprocess
import sys
import threading
import time

from celery import Celery

import timerd

JOBS = 5000
HANDLERS = 8
PAYLOAD = {"text": "x" * 100}

app = Celery("beside_celery", broker="redis+socket://" + os.environ["REDIS_SOCKET"])
app.conf.update(task_acks_late=True, task_ignore_result=True, worker_redirect_stdouts=False)


@app.task(name="chore")
def chore(number, payload):
    if number in (0, JOBS - 1):
        print("at", time.monotonic(), flush=True)


def celery_rate():
    with app.producer_or_acquire() as producer:
        for number in range(JOBS):
            chore.apply_async((number, PAYLOAD), producer=producer)
    command = [sys.executable, "-m", "celery", "--quiet", "--app", "beside_celery", "worker",
               "--concurrency", str(HANDLERS), "--without-gossip", "--without-mingle"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as worker:
        times = (float(line.split()[1]) for line in worker.stdout if line.startswith("at "))
        first, last = next(times), next(times)
        worker.terminate()
    return JOBS / (last - first)


def timerd_rate():
    times, is_over = [], threading.Event()

    def handle(job):
        if job.payload[0] in (0, JOBS - 1):
            times.append(time.monotonic())
        if len(times) == 2:
            is_over.set()

    with timerd.connect() as timers:
        timers.set_many({"name": f"chore/{number}", "after": 0, "queue": "chores",
                         "payload": [number, PAYLOAD]} for number in range(JOBS))
    with timerd.Worker("chores", handle, concurrency=HANDLERS):
        is_over.wait()
    return JOBS / (times[1] - times[0])


if __name__ == "__main__":
    own, peer = zip(*((timerd_rate(), celery_rate()) for _ in range(int(sys.argv[1]))))
    ratios = [one / other for one, other in zip(own, peer)]
    print(f"Python, jobs worked a second: {statistics.median(own):.0f}, beside Celery's "
          f"{statistics.median(peer):.0f}: {statistics.median(ratios):.2f}x "
          f"({min(ratios):.2f}-{max(ratios):.2f})")

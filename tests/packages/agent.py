"""Uses the Python package as the scenarios tell it to. agent.js is its twin.

Each line of input is a command. Each line of output is an answer, or news of a job or an event.
"""

import json
import signal
import sys
import threading
from collections import defaultdict

import timerd

printing = threading.Lock()
gates = defaultdict(threading.Event)
workers = []
timers = None


def say(**message):
    with printing:
        print(json.dumps(message), flush=True)


def handle(job):
    orders = job.payload or {}
    say(began=job.name, attempt=job.attempt, seq=job.seq, key=job.key)
    if "progress" in orders:
        job.progress(orders["progress"])
    if orders.get("until") == "revoked":
        job.wait_revoked()
        say(revoked=job.name, reason=job.revoked)
    if orders.get("until"):
        gates[job.name].wait()
    if orders.get("raise") == "give_up":
        raise timerd.GiveUp(orders["result"])
    if orders.get("raise") == "later":
        raise timerd.Later("1h")
    if orders.get("raise") == "skip":
        raise timerd.Skip()
    if orders.get("raise") and job.attempt == 1:
        raise RuntimeError(orders["raise"])
    if orders.get("return") == "unsendable":
        return object()
    return "x" * 2**21 if orders.get("return") == "huge" else orders.get("result")


def relay(events):
    for event in events:
        say(event=event.method, **{key: getattr(event, key, None) for key in ("name", "count")})


def obey(do, **args):
    global timers
    if do == "connect":
        timers = timerd.connect(**args)
    elif do == "call":
        return timers.call(args["method"], **args["params"])
    elif do == "set_many":
        return timers.set_many(args["timers"])
    elif do == "names":
        return [timer["name"] for timer in timers.each(**args)]
    elif do in ("result", "run"):
        return getattr(timers, do)(**args)
    elif do == "subscribe":
        threading.Thread(target=relay, args=[timers.subscribe(**args)], daemon=True).start()
    elif do == "work":
        workers.append(timerd.Worker(handler=handle, **args))
        workers[-1].run()
    elif do == "open":
        gates[args["name"]].set()


def answer(number, command):
    try:
        say(answers=number, result=obey(**command))
    except TimeoutError:
        say(answers=number, kind="timeout")
    except timerd.Error as error:
        outcomes = [getattr(each, "kind", "ok") for each in getattr(error, "outcomes", [])]
        say(answers=number, kind=error.kind, param=error.param,
            reason=getattr(error, "reason", None), outcomes=outcomes)


def listen(main_work):
    for line in sys.stdin:
        number, command = json.loads(line)
        if command["do"] == "work":
            main_work.append((number, command))
            has_work.set()
        else:
            threading.Thread(target=answer, args=[number, command], daemon=True).start()


# Only the main thread can hear signals, so the worker runs there. The agent ends when that does.
signal.signal(signal.SIGINT, signal.SIG_DFL)
has_work, work = threading.Event(), []
threading.Thread(target=listen, args=[work], daemon=True).start()
has_work.wait()
answer(*work[0])

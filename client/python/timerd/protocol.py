"""The protocol's types and methods."""
# Written by client/describe-protocol from proto/openrpc.json. Do not edit.

from __future__ import annotations

from abc import ABC, abstractmethod
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, List, Literal, TypedDict, Union

if TYPE_CHECKING:
    from typing_extensions import Unpack

Duration = Union[float, str, timedelta]
Instant = Union[float, str, datetime]


class TimerSetOptions(TypedDict, total=False):
    after: Duration
    at: Instant
    every: Duration
    rest: Duration
    cron: str | List[str]
    calendar: str | List[str]
    rrule: str | List[str]
    exclude: str | List[str]
    boot: Duration
    tz: str
    times: int
    until: Instant
    clock: str
    missed: Literal["coalesce", "all", "skip"]
    grace: Duration
    jitter: Duration
    priority: int
    wake: bool
    paused: bool
    payload: Any
    if_exists: Literal["replace", "update", "keep", "ensure", "error", "throttle"]
    dry_run: bool
    lifetime: Literal["durable", "memory", "connection"]
    retain: Duration
    queue: str
    lease: Duration
    attempts: int
    backoff: Duration
    retry_jitter: Duration
    history: int
    failure_queue: str
    follows: str
    start: Instant
    fixed_jitter: bool
    max_wait: Duration
    description: str
    source: str
    key: str
    runs_on: str
    overlap: int
    max_age: Duration
    alert_after: int
    alert_every: Duration
    alert_recovery: bool


class _TimerSetReply(TypedDict):
    id: int | None
    outcome: Literal["created", "replaced", "updated", "kept"]
    remaining: float | None


class TimerSetReply(_TimerSetReply, total=False):
    ignored: List[str]


class TimerEditOptions(TypedDict, total=False):
    id: int
    unset: List[str]
    after: Duration
    at: Instant
    every: Duration
    rest: Duration
    cron: str | List[str]
    calendar: str | List[str]
    rrule: str | List[str]
    exclude: str | List[str]
    boot: Duration
    tz: str
    times: int
    until: Instant
    clock: str
    missed: Literal["coalesce", "all", "skip"]
    grace: Duration
    jitter: Duration
    priority: int
    wake: bool
    paused: bool
    payload: Any
    if_exists: Literal["replace", "update", "keep", "ensure", "error", "throttle"]
    dry_run: bool
    lifetime: Literal["durable", "memory", "connection"]
    retain: Duration
    queue: str
    lease: Duration
    attempts: int
    backoff: Duration
    retry_jitter: Duration
    history: int
    failure_queue: str
    if_payload: Any
    follows: str
    start: Instant
    fixed_jitter: bool
    max_wait: Duration
    description: str
    source: str
    key: str
    runs_on: str
    overlap: int
    max_age: Duration
    alert_after: int
    alert_every: Duration
    alert_recovery: bool


class _TimerLastRun(TypedDict):
    started: float
    ended: float
    ok: bool


class TimerLastRun(_TimerLastRun, total=False):
    result: Any
    failure: Literal["retry", "lease_expired", "worker_lost", "failed", "aborted", "interrupted"]
    result_dropped: bool
    count: int
    host: str


class _Job(TypedDict):
    state: Literal["queued", "assigned", "backoff"]
    since: float
    seq: int
    attempt: int


class Job(_Job, total=False):
    next_attempt: float
    host: str
    held_by: Literal["paused", "concurrency", "rate", "key"]
    holder: str
    progress: Any
    unserved: bool


class Skip(TypedDict):
    id: int
    seq: int
    count: int
    due: float
    reason: Literal["paused", "late", "busy", "not_started", "declined", "upstream"]


class CountsSkipped(TypedDict):
    paused: int
    late: int
    busy: int
    not_started: int
    declined: int
    upstream: int


class Counts(TypedDict):
    ok: int
    failed: int
    skipped: CountsSkipped


class _Timer(TypedDict):
    name: str
    id: int
    state: Literal["running", "paused", "waiting", "failed", "done"]
    paused: bool
    clock: str
    remaining: float | None
    elapsed: float
    due: float | None
    seq: int
    lifetime: Literal["durable", "memory", "connection"]
    missed: Literal["coalesce", "all", "skip"]


class Timer(_Timer, total=False):
    delay: float
    nominal: float
    after: float
    at: float
    every: float
    cron: str | List[str]
    calendar: str | List[str]
    rrule: str
    dtstart: str
    exclude: List[str]
    tz: str
    times: int
    until: float
    grace: float
    jitter: float
    priority: int
    payload: Any
    retain: float
    queue: str
    lease: float
    attempts: int
    backoff: float
    attempt: int
    group_paused: bool
    skipped: int
    last_run: TimerLastRun
    rest: float
    boot: float
    wake: bool
    retry_jitter: float
    history: int
    failure_queue: str
    zone_missing: bool
    failures: int
    last_ok: float
    job: Job
    follows: str
    start: float
    fixed_jitter: bool
    max_wait: float
    description: str
    source: str
    key: str
    runs_on: str
    overlap: int
    max_age: float
    alert_after: int
    alert_every: float
    alert_recovery: bool
    jobs: List[Job]
    last_skip: Skip
    overdue: bool
    not_started: bool
    head_missing: bool
    withdrawn: Literal["cancelled", "replaced"]
    counts: Counts


class TimerCancelOptions(TypedDict, total=False):
    match: str
    id: int
    queue: str
    state: Literal["running", "paused", "waiting", "failed", "done"]


class Cancelled(TypedDict):
    count: int
    running: int


class TimerPauseOptions(TypedDict, total=False):
    match: str
    id: int


class Count(TypedDict):
    count: int


class TimerResumeOptions(TypedDict, total=False):
    match: str
    id: int
    skip: bool


class Resumed(TypedDict):
    count: int
    skipped: int


class TimerRestartOptions(TypedDict, total=False):
    id: int


class TimerShiftOptions(TypedDict, total=False):
    id: int


class TimerTriggerOptions(TypedDict, total=False):
    id: int


class TimerAbortOptions(TypedDict, total=False):
    id: int


class TimerRetryOptions(TypedDict, total=False):
    match: str
    id: int
    queue: str
    state: Literal["running", "paused", "waiting", "failed", "done"]


class TimerGetOptions(TypedDict, total=False):
    id: int


class TimerRunsOptions(TypedDict, total=False):
    limit: int


class _Run(TypedDict):
    id: int
    seq: int
    attempt: int
    due: float
    started: float
    ended: float
    ok: bool


class Run(_Run, total=False):
    result: Any
    failure: Literal["retry", "lease_expired", "worker_lost", "failed", "aborted", "interrupted"]
    result_dropped: bool
    count: int
    host: str


class TimerRunsReply(TypedDict):
    runs: List[Run]
    skips: List[Skip]


class TimerListOptions(TypedDict, total=False):
    match: str
    state: Literal["running", "paused", "waiting", "failed", "done"]
    queue: str
    clock: str
    failing: bool
    history: bool
    zone_missing: bool
    limit: int
    cursor: str
    soonest: bool
    unserved: bool
    overdue: bool
    troubled: bool
    withdrawn: bool
    counts: bool
    follows: str
    key: str


class TimerListReply(TypedDict):
    timers: List[Timer]
    cursor: str | None


class GroupPauseOptions(TypedDict, total=False):
    lifetime: Literal["durable", "memory", "connection"]


class GroupResumeOptions(TypedDict, total=False):
    skip: bool


class GroupListOptions(TypedDict, total=False):
    limit: int
    cursor: str


class GroupListReplyGroupsItem(TypedDict):
    name: str
    paused: bool
    timers: int


class GroupListReply(TypedDict):
    groups: List[GroupListReplyGroupsItem]
    cursor: str | None


class ClockCreateOptions(TypedDict, total=False):
    manual: bool
    scale: float
    paused: bool
    lifetime: Literal["durable", "memory", "connection"]


class Clock(TypedDict):
    name: str
    now: float
    manual: bool
    scale: float
    paused: bool
    frame: int | None
    lifetime: Literal["durable", "memory", "connection"]
    timers: int


class ClockTickOptions(TypedDict, total=False):
    frame: int


class _ClockTickReply(TypedDict):
    now: float
    frame: int | None
    fired: int
    duplicate: bool


class ClockTickReply(_ClockTickReply, total=False):
    skipped_frames: int


class ClockListOptions(TypedDict, total=False):
    cursor: str


class _ClockListReply(TypedDict):
    clocks: List[Clock]


class ClockListReply(_ClockListReply, total=False):
    cursor: str | None


class JobAckOptions(TypedDict, total=False):
    result: Any
    ran_for: Duration


class _Answered(TypedDict):
    count: int


class Answered(_Answered, total=False):
    result_dropped: bool


class JobRetryOptions(TypedDict, total=False):
    after: Duration
    result: Any
    ran_for: Duration


class JobFailOptions(TypedDict, total=False):
    result: Any
    ran_for: Duration


class JobSkipOptions(TypedDict, total=False):
    result: Any
    ran_for: Duration


class JobReleaseOptions(TypedDict, total=False):
    after: Duration


class JobTouchOptions(TypedDict, total=False):
    progress: Any


class _JobTouchReply(TypedDict):
    count: int


class JobTouchReply(_JobTouchReply, total=False):
    progress_dropped: bool


class QueueListOptions(TypedDict, total=False):
    cursor: str


class _Queue(TypedDict):
    name: str
    waiting: int
    assigned: int
    failed: int
    workers: int
    failing: int
    oldest: float
    paused: bool
    succeeded: int
    attempts_failed: int
    given_up: int
    skipped: int
    wait_sum: float
    run_sum: float


class Queue(_Queue, total=False):
    until: float
    concurrency: int
    rate: int
    per: float
    burst: int
    key_concurrency: int


class _QueueListReply(TypedDict):
    queues: List[Queue]


class QueueListReply(_QueueListReply, total=False):
    cursor: str | None


class QueueSetOptions(TypedDict, total=False):
    concurrency: int
    rate: int
    per: Duration
    burst: int
    key_concurrency: int
    unset: List[str]
    dry_run: bool


class QueuePauseOptions(TypedDict, total=False):
    until: Instant
    resume_after: Duration


class SchedulePreviewOptions(TypedDict, total=False):
    after: Duration
    at: Instant
    every: Duration
    cron: str | List[str]
    calendar: str | List[str]
    rrule: str | List[str]
    exclude: str | List[str]
    boot: Duration
    times: int
    start: Instant
    until: Instant
    jitter: Duration
    fixed_jitter: bool
    tz: str
    from_: Instant
    count: int


class SchedulePreviewReply(TypedDict):
    times: List[float]


class _Namespace(TypedDict):
    timers: int


class Namespace(_Namespace, total=False):
    uid: int
    gid: int
    account: str
    held: bool


class NamespaceListReply(TypedDict):
    namespaces: List[Namespace]


class NamespaceReleaseOptions(TypedDict, total=False):
    discard: bool


class NamespaceExportOptions(TypedDict, total=False):
    match: str
    cursor: str


class NamespaceExportReply(TypedDict):
    records: List[dict[str, Any]]
    cursor: str | None


class NamespaceImportOptions(TypedDict, total=False):
    dry_run: bool


class DaemonInfoReplyFleetActive(TypedDict):
    host: str
    pid: int


class _FleetMember(TypedDict):
    host: str
    pid: int
    version: str
    address: str
    active: bool
    ready: bool


class FleetMember(_FleetMember, total=False):
    problem: str


class _DaemonInfoReplyFleet(TypedDict):
    name: str
    active: DaemonInfoReplyFleetActive
    epoch: int
    hosts: int


class DaemonInfoReplyFleet(_DaemonInfoReplyFleet, total=False):
    refused: int
    members: List[FleetMember]


class _DaemonInfoReply(TypedDict):
    version: str
    protocol: int
    pid: int
    uptime: float
    limits: dict[str, Any]
    now: float


class DaemonInfoReply(_DaemonInfoReply, total=False):
    fleet: DaemonInfoReplyFleet
    shared: bool
    held: bool


class DaemonStatsReplyLatenessBucketsItem(TypedDict):
    le: float
    count: int


class DaemonStatsReplyLateness(TypedDict):
    p50: float
    p99: float
    max: float
    count: int
    sum: float
    buckets: List[DaemonStatsReplyLatenessBucketsItem]


class DaemonStatsReply(TypedDict):
    timers: int
    fired: int
    dropped: int
    unheard: int
    forgotten: int
    memory: int
    connections: int
    lateness: DaemonStatsReplyLateness
    store: str


class DaemonAdvanceOptions(TypedDict, total=False):
    by: Duration
    to: Instant


class DaemonAdvanceReply(TypedDict):
    now: float
    fired: int


class Cause(TypedDict):
    name: str
    seq: int


class _TimerFired(TypedDict):
    name: str
    id: int
    seq: int
    count: int
    due: float
    late: float
    time: float
    serial: int
    last: bool


class TimerFired(_TimerFired, total=False):
    payload: Any
    skipped: int
    clock: str
    frame: int
    cause: Cause


class TimerChanged(TypedDict):
    name: str
    id: int
    time: float
    change: Literal[
        "created", "replaced", "updated", "paused", "resumed", "cancelled", "expired", "failed"]


class _JobAssigned(TypedDict):
    name: str
    id: int
    seq: int
    count: int
    due: float
    late: float
    time: float
    serial: int
    last: bool
    queue: str
    job: str
    attempt: int
    lease: float


class JobAssigned(_JobAssigned, total=False):
    payload: Any
    skipped: int
    clock: str
    frame: int
    cause: Cause
    key: str


class JobRevoked(TypedDict):
    job: str
    reason: Literal["aborted", "lease_expired", "cancelled", "replaced"]


class JobStarted(TypedDict):
    name: str
    id: int
    seq: int
    attempt: int
    time: float


class JobProgress(TypedDict):
    name: str
    id: int
    seq: int
    attempt: int
    progress: Any


class _JobEnded(TypedDict):
    name: str
    id: int
    seq: int
    attempt: int
    due: float
    started: float
    ended: float
    ok: bool
    final: bool


class JobEnded(_JobEnded, total=False):
    result: Any
    failure: Literal["retry", "lease_expired", "worker_lost", "failed", "aborted", "interrupted"]
    result_dropped: bool
    unanswered: bool
    count: int
    host: str


class JobSkipped(TypedDict):
    name: str
    id: int
    seq: int
    count: int
    due: float
    reason: Literal["paused", "late", "busy", "not_started", "declined", "upstream"]


class EventsDropped(TypedDict):
    count: int


class JobMembers:
    name: str
    id: int
    seq: int
    count: int
    due: float
    late: float
    time: float
    serial: int
    last: bool
    queue: str
    job: str
    attempt: int
    lease: float
    payload: Any = None
    skipped: int = 0
    clock: str | None = None
    frame: int | None = None
    cause: Cause | None = None
    key: str | None = None


class Methods(ABC):
    @abstractmethod
    def call(self, method: str, /, **params: Any) -> Any:
        """Calls any method of the protocol."""

    def set(
        self, name: str, **options: Unpack[TimerSetOptions]
    ) -> TimerSetReply:
        """Create a timer, or set it again."""
        result: TimerSetReply = self.call(
            "timer.set", name=name, **options)
        return result

    def edit(
        self, name: str, **options: Unpack[TimerEditOptions]
    ) -> Timer:
        """Change only the params that are given."""
        result: Timer = self.call(
            "timer.edit", name=name, **options)
        return result

    def cancel(
        self, name: str | None = None, **options: Unpack[TimerCancelOptions]
    ) -> Cancelled:
        """Remove timers. An absent one is no error."""
        result: Cancelled = self.call(
            "timer.cancel", name=name, **options)
        return result

    def pause(
        self, name: str | None = None, **options: Unpack[TimerPauseOptions]
    ) -> Count:
        """Set the timers' own pause flag."""
        result: Count = self.call(
            "timer.pause", name=name, **options)
        return result

    def resume(
        self, name: str | None = None, **options: Unpack[TimerResumeOptions]
    ) -> Resumed:
        """Clear the timers' own pause flag."""
        result: Resumed = self.call(
            "timer.resume", name=name, **options)
        return result

    def restart(
        self, name: str, **options: Unpack[TimerRestartOptions]
    ) -> Timer:
        """Begin the wait for the next firing again."""
        result: Timer = self.call(
            "timer.restart", name=name, **options)
        return result

    def shift(
        self, name: str, by: Duration, **options: Unpack[TimerShiftOptions]
    ) -> Timer:
        """Move the next firing."""
        result: Timer = self.call(
            "timer.shift", name=name, by=by, **options)
        return result

    def trigger(
        self, name: str, **options: Unpack[TimerTriggerOptions]
    ) -> Count:
        """Fire now, as one occurrence."""
        result: Count = self.call(
            "timer.trigger", name=name, **options)
        return result

    def abort(
        self, name: str, **options: Unpack[TimerAbortOptions]
    ) -> Count:
        """Give up the current job. The schedule goes on."""
        result: Count = self.call(
            "timer.abort", name=name, **options)
        return result

    def retry(
        self, name: str | None = None, **options: Unpack[TimerRetryOptions]
    ) -> Count:
        """End a backoff now, or run a job that was given up again."""
        result: Count = self.call(
            "timer.retry", name=name, **options)
        return result

    def get(
        self, name: str, **options: Unpack[TimerGetOptions]
    ) -> Timer:
        """Read one timer."""
        result: Timer = self.call(
            "timer.get", name=name, **options)
        return result

    def runs(
        self, name: str, **options: Unpack[TimerRunsOptions]
    ) -> TimerRunsReply:
        """Read a timer's finished attempts and its skips, newest first."""
        result: TimerRunsReply = self.call(
            "timer.runs", name=name, **options)
        return result

    def list(
        self, **options: Unpack[TimerListOptions]
    ) -> TimerListReply:
        """Read a page of timers."""
        result: TimerListReply = self.call(
            "timer.list", **options)
        return result

    def group_pause(
        self, group: str, **options: Unpack[GroupPauseOptions]
    ) -> Count:
        """Stop a group's timers, and those set into it later."""
        result: Count = self.call(
            "group.pause", group=group, **options)
        return result

    def group_resume(
        self, group: str, **options: Unpack[GroupResumeOptions]
    ) -> Resumed:
        """Clear a group's pause."""
        result: Resumed = self.call(
            "group.resume", group=group, **options)
        return result

    def group_delete(
        self, group: str
    ) -> Cancelled:
        """Cancel a group's timers and clear its pause."""
        result: Cancelled = self.call(
            "group.delete", group=group)
        return result

    def group_list(
        self, **options: Unpack[GroupListOptions]
    ) -> GroupListReply:
        """Read a page of groups."""
        result: GroupListReply = self.call(
            "group.list", **options)
        return result

    def clock_create(
        self, name: str, **options: Unpack[ClockCreateOptions]
    ) -> Clock:
        """Create an own clock, which starts at 0."""
        result: Clock = self.call(
            "clock.create", name=name, **options)
        return result

    def clock_pause(
        self, name: str
    ) -> Clock:
        """Stop an own clock."""
        result: Clock = self.call(
            "clock.pause", name=name)
        return result

    def clock_resume(
        self, name: str
    ) -> Clock:
        """Start an own clock again."""
        result: Clock = self.call(
            "clock.resume", name=name)
        return result

    def clock_get(
        self, name: str
    ) -> Clock:
        """Read one clock."""
        result: Clock = self.call(
            "clock.get", name=name)
        return result

    def clock_scale(
        self, name: str, scale: float
    ) -> Clock:
        """Change an own clock's speed."""
        result: Clock = self.call(
            "clock.scale", name=name, scale=scale)
        return result

    def clock_tick(
        self, name: str, delta: Duration, **options: Unpack[ClockTickOptions]
    ) -> ClockTickReply:
        """Advance a manual clock, and fire all that is then due."""
        result: ClockTickReply = self.call(
            "clock.tick", name=name, delta=delta, **options)
        return result

    def clock_delete(
        self, name: str
    ) -> Cancelled:
        """Remove an own clock and cancel its timers."""
        result: Cancelled = self.call(
            "clock.delete", name=name)
        return result

    def clock_list(
        self, **options: Unpack[ClockListOptions]
    ) -> ClockListReply:
        """Read all clocks, the kernel's included."""
        result: ClockListReply = self.call(
            "clock.list", **options)
        return result

    def job_ack(
        self, job: str, **options: Unpack[JobAckOptions]
    ) -> Answered:
        """Finish a job."""
        result: Answered = self.call(
            "job.ack", job=job, **options)
        return result

    def job_retry(
        self, job: str, **options: Unpack[JobRetryOptions]
    ) -> Answered:
        """Fail this attempt."""
        result: Answered = self.call(
            "job.retry", job=job, **options)
        return result

    def job_fail(
        self, job: str, **options: Unpack[JobFailOptions]
    ) -> Answered:
        """Give a job up, whatever attempts are left."""
        result: Answered = self.call(
            "job.fail", job=job, **options)
        return result

    def job_skip(
        self, job: str, **options: Unpack[JobSkipOptions]
    ) -> Answered:
        """Decline a job, whose occurrences become a skip."""
        result: Answered = self.call(
            "job.skip", job=job, **options)
        return result

    def job_release(
        self, job: str, **options: Unpack[JobReleaseOptions]
    ) -> Count:
        """Hand a job back without using an attempt."""
        result: Count = self.call(
            "job.release", job=job, **options)
        return result

    def job_touch(
        self, job: str, **options: Unpack[JobTouchOptions]
    ) -> JobTouchReply:
        """Start a job's lease again."""
        result: JobTouchReply = self.call(
            "job.touch", job=job, **options)
        return result

    def queue_list(
        self, **options: Unpack[QueueListOptions]
    ) -> QueueListReply:
        """Read all queues."""
        result: QueueListReply = self.call(
            "queue.list", **options)
        return result

    def queue_set(
        self, queue: str, **options: Unpack[QueueSetOptions]
    ) -> Queue:
        """Change a queue's limits."""
        result: Queue = self.call(
            "queue.set", queue=queue, **options)
        return result

    def queue_pause(
        self, queue: str, **options: Unpack[QueuePauseOptions]
    ) -> Queue:
        """Stop handing out its jobs."""
        result: Queue = self.call(
            "queue.pause", queue=queue, **options)
        return result

    def queue_resume(
        self, queue: str
    ) -> Queue:
        """End its pause."""
        result: Queue = self.call(
            "queue.resume", queue=queue)
        return result

    def schedule_preview(
        self, name: str | None = None, **options: Unpack[SchedulePreviewOptions]
    ) -> SchedulePreviewReply:
        """The next dates of a schedule, or of a timer."""
        result: SchedulePreviewReply = self.call(
            "schedule.preview", name=name, **options)
        return result

    def namespace_list(
        self
    ) -> NamespaceListReply:
        """For root: all namespaces that have timers or are held."""
        result: NamespaceListReply = self.call(
            "namespace.list")
        return result

    def namespace_release(
        self, **options: Unpack[NamespaceReleaseOptions]
    ) -> Count:
        """For root: end the hold on the namespace in use."""
        result: Count = self.call(
            "namespace.release", **options)
        return result

    def namespace_export(
        self, **options: Unpack[NamespaceExportOptions]
    ) -> NamespaceExportReply:
        """Read a page of timers with all their progress, and the clocks and pauses that they
        need."""
        result: NamespaceExportReply = self.call(
            "namespace.export", **options)
        return result

    def namespace_import(
        self, records: List[dict[str, Any]], **options: Unpack[NamespaceImportOptions]
    ) -> Count:
        """Put exported records back, replacing what has the same name."""
        result: Count = self.call(
            "namespace.import", records=records, **options)
        return result

    def daemon_info(
        self
    ) -> DaemonInfoReply:
        """Describe the daemon."""
        result: DaemonInfoReply = self.call(
            "daemon.info")
        return result

    def daemon_stats(
        self
    ) -> DaemonStatsReply:
        """The namespace's statistics."""
        result: DaemonStatsReply = self.call(
            "daemon.stats")
        return result

    def daemon_advance(
        self, **options: Unpack[DaemonAdvanceOptions]
    ) -> DaemonAdvanceReply:
        """Move fake time on. With no param, to the next deadline."""
        result: DaemonAdvanceReply = self.call(
            "daemon.advance", **options)
        return result

    def rpc_discover(
        self
    ) -> dict[str, Any]:
        """This document."""
        result: dict[str, Any] = self.call(
            "rpc.discover")
        return result


class AsyncMethods(ABC):
    @abstractmethod
    async def call(self, method: str, /, **params: Any) -> Any:
        """Calls any method of the protocol."""

    async def set(
        self, name: str, **options: Unpack[TimerSetOptions]
    ) -> TimerSetReply:
        """Create a timer, or set it again."""
        result: TimerSetReply = await self.call(
            "timer.set", name=name, **options)
        return result

    async def edit(
        self, name: str, **options: Unpack[TimerEditOptions]
    ) -> Timer:
        """Change only the params that are given."""
        result: Timer = await self.call(
            "timer.edit", name=name, **options)
        return result

    async def cancel(
        self, name: str | None = None, **options: Unpack[TimerCancelOptions]
    ) -> Cancelled:
        """Remove timers. An absent one is no error."""
        result: Cancelled = await self.call(
            "timer.cancel", name=name, **options)
        return result

    async def pause(
        self, name: str | None = None, **options: Unpack[TimerPauseOptions]
    ) -> Count:
        """Set the timers' own pause flag."""
        result: Count = await self.call(
            "timer.pause", name=name, **options)
        return result

    async def resume(
        self, name: str | None = None, **options: Unpack[TimerResumeOptions]
    ) -> Resumed:
        """Clear the timers' own pause flag."""
        result: Resumed = await self.call(
            "timer.resume", name=name, **options)
        return result

    async def restart(
        self, name: str, **options: Unpack[TimerRestartOptions]
    ) -> Timer:
        """Begin the wait for the next firing again."""
        result: Timer = await self.call(
            "timer.restart", name=name, **options)
        return result

    async def shift(
        self, name: str, by: Duration, **options: Unpack[TimerShiftOptions]
    ) -> Timer:
        """Move the next firing."""
        result: Timer = await self.call(
            "timer.shift", name=name, by=by, **options)
        return result

    async def trigger(
        self, name: str, **options: Unpack[TimerTriggerOptions]
    ) -> Count:
        """Fire now, as one occurrence."""
        result: Count = await self.call(
            "timer.trigger", name=name, **options)
        return result

    async def abort(
        self, name: str, **options: Unpack[TimerAbortOptions]
    ) -> Count:
        """Give up the current job. The schedule goes on."""
        result: Count = await self.call(
            "timer.abort", name=name, **options)
        return result

    async def retry(
        self, name: str | None = None, **options: Unpack[TimerRetryOptions]
    ) -> Count:
        """End a backoff now, or run a job that was given up again."""
        result: Count = await self.call(
            "timer.retry", name=name, **options)
        return result

    async def get(
        self, name: str, **options: Unpack[TimerGetOptions]
    ) -> Timer:
        """Read one timer."""
        result: Timer = await self.call(
            "timer.get", name=name, **options)
        return result

    async def runs(
        self, name: str, **options: Unpack[TimerRunsOptions]
    ) -> TimerRunsReply:
        """Read a timer's finished attempts and its skips, newest first."""
        result: TimerRunsReply = await self.call(
            "timer.runs", name=name, **options)
        return result

    async def list(
        self, **options: Unpack[TimerListOptions]
    ) -> TimerListReply:
        """Read a page of timers."""
        result: TimerListReply = await self.call(
            "timer.list", **options)
        return result

    async def group_pause(
        self, group: str, **options: Unpack[GroupPauseOptions]
    ) -> Count:
        """Stop a group's timers, and those set into it later."""
        result: Count = await self.call(
            "group.pause", group=group, **options)
        return result

    async def group_resume(
        self, group: str, **options: Unpack[GroupResumeOptions]
    ) -> Resumed:
        """Clear a group's pause."""
        result: Resumed = await self.call(
            "group.resume", group=group, **options)
        return result

    async def group_delete(
        self, group: str
    ) -> Cancelled:
        """Cancel a group's timers and clear its pause."""
        result: Cancelled = await self.call(
            "group.delete", group=group)
        return result

    async def group_list(
        self, **options: Unpack[GroupListOptions]
    ) -> GroupListReply:
        """Read a page of groups."""
        result: GroupListReply = await self.call(
            "group.list", **options)
        return result

    async def clock_create(
        self, name: str, **options: Unpack[ClockCreateOptions]
    ) -> Clock:
        """Create an own clock, which starts at 0."""
        result: Clock = await self.call(
            "clock.create", name=name, **options)
        return result

    async def clock_pause(
        self, name: str
    ) -> Clock:
        """Stop an own clock."""
        result: Clock = await self.call(
            "clock.pause", name=name)
        return result

    async def clock_resume(
        self, name: str
    ) -> Clock:
        """Start an own clock again."""
        result: Clock = await self.call(
            "clock.resume", name=name)
        return result

    async def clock_get(
        self, name: str
    ) -> Clock:
        """Read one clock."""
        result: Clock = await self.call(
            "clock.get", name=name)
        return result

    async def clock_scale(
        self, name: str, scale: float
    ) -> Clock:
        """Change an own clock's speed."""
        result: Clock = await self.call(
            "clock.scale", name=name, scale=scale)
        return result

    async def clock_tick(
        self, name: str, delta: Duration, **options: Unpack[ClockTickOptions]
    ) -> ClockTickReply:
        """Advance a manual clock, and fire all that is then due."""
        result: ClockTickReply = await self.call(
            "clock.tick", name=name, delta=delta, **options)
        return result

    async def clock_delete(
        self, name: str
    ) -> Cancelled:
        """Remove an own clock and cancel its timers."""
        result: Cancelled = await self.call(
            "clock.delete", name=name)
        return result

    async def clock_list(
        self, **options: Unpack[ClockListOptions]
    ) -> ClockListReply:
        """Read all clocks, the kernel's included."""
        result: ClockListReply = await self.call(
            "clock.list", **options)
        return result

    async def job_ack(
        self, job: str, **options: Unpack[JobAckOptions]
    ) -> Answered:
        """Finish a job."""
        result: Answered = await self.call(
            "job.ack", job=job, **options)
        return result

    async def job_retry(
        self, job: str, **options: Unpack[JobRetryOptions]
    ) -> Answered:
        """Fail this attempt."""
        result: Answered = await self.call(
            "job.retry", job=job, **options)
        return result

    async def job_fail(
        self, job: str, **options: Unpack[JobFailOptions]
    ) -> Answered:
        """Give a job up, whatever attempts are left."""
        result: Answered = await self.call(
            "job.fail", job=job, **options)
        return result

    async def job_skip(
        self, job: str, **options: Unpack[JobSkipOptions]
    ) -> Answered:
        """Decline a job, whose occurrences become a skip."""
        result: Answered = await self.call(
            "job.skip", job=job, **options)
        return result

    async def job_release(
        self, job: str, **options: Unpack[JobReleaseOptions]
    ) -> Count:
        """Hand a job back without using an attempt."""
        result: Count = await self.call(
            "job.release", job=job, **options)
        return result

    async def job_touch(
        self, job: str, **options: Unpack[JobTouchOptions]
    ) -> JobTouchReply:
        """Start a job's lease again."""
        result: JobTouchReply = await self.call(
            "job.touch", job=job, **options)
        return result

    async def queue_list(
        self, **options: Unpack[QueueListOptions]
    ) -> QueueListReply:
        """Read all queues."""
        result: QueueListReply = await self.call(
            "queue.list", **options)
        return result

    async def queue_set(
        self, queue: str, **options: Unpack[QueueSetOptions]
    ) -> Queue:
        """Change a queue's limits."""
        result: Queue = await self.call(
            "queue.set", queue=queue, **options)
        return result

    async def queue_pause(
        self, queue: str, **options: Unpack[QueuePauseOptions]
    ) -> Queue:
        """Stop handing out its jobs."""
        result: Queue = await self.call(
            "queue.pause", queue=queue, **options)
        return result

    async def queue_resume(
        self, queue: str
    ) -> Queue:
        """End its pause."""
        result: Queue = await self.call(
            "queue.resume", queue=queue)
        return result

    async def schedule_preview(
        self, name: str | None = None, **options: Unpack[SchedulePreviewOptions]
    ) -> SchedulePreviewReply:
        """The next dates of a schedule, or of a timer."""
        result: SchedulePreviewReply = await self.call(
            "schedule.preview", name=name, **options)
        return result

    async def namespace_list(
        self
    ) -> NamespaceListReply:
        """For root: all namespaces that have timers or are held."""
        result: NamespaceListReply = await self.call(
            "namespace.list")
        return result

    async def namespace_release(
        self, **options: Unpack[NamespaceReleaseOptions]
    ) -> Count:
        """For root: end the hold on the namespace in use."""
        result: Count = await self.call(
            "namespace.release", **options)
        return result

    async def namespace_export(
        self, **options: Unpack[NamespaceExportOptions]
    ) -> NamespaceExportReply:
        """Read a page of timers with all their progress, and the clocks and pauses that they
        need."""
        result: NamespaceExportReply = await self.call(
            "namespace.export", **options)
        return result

    async def namespace_import(
        self, records: List[dict[str, Any]], **options: Unpack[NamespaceImportOptions]
    ) -> Count:
        """Put exported records back, replacing what has the same name."""
        result: Count = await self.call(
            "namespace.import", records=records, **options)
        return result

    async def daemon_info(
        self
    ) -> DaemonInfoReply:
        """Describe the daemon."""
        result: DaemonInfoReply = await self.call(
            "daemon.info")
        return result

    async def daemon_stats(
        self
    ) -> DaemonStatsReply:
        """The namespace's statistics."""
        result: DaemonStatsReply = await self.call(
            "daemon.stats")
        return result

    async def daemon_advance(
        self, **options: Unpack[DaemonAdvanceOptions]
    ) -> DaemonAdvanceReply:
        """Move fake time on. With no param, to the next deadline."""
        result: DaemonAdvanceReply = await self.call(
            "daemon.advance", **options)
        return result

    async def rpc_discover(
        self
    ) -> dict[str, Any]:
        """This document."""
        result: dict[str, Any] = await self.call(
            "rpc.discover")
        return result

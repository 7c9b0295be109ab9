// Written by client/describe-protocol from proto/openrpc.json. Do not edit.

/** Seconds, or text such as "1h30m". */
export type Duration = number | string;
/** Unix seconds, RFC 3339 text, or a Date. */
export type Instant = number | string | Date;

export interface TimerSetOptions {
  after?: Duration;
  at?: Instant;
  every?: Duration;
  rest?: Duration;
  cron?: string | Array<string>;
  calendar?: string | Array<string>;
  rrule?: string | Array<string>;
  exclude?: string | Array<string>;
  boot?: Duration;
  tz?: string;
  times?: number;
  until?: Instant;
  clock?: string;
  missed?: "coalesce" | "all" | "skip";
  grace?: Duration;
  jitter?: Duration;
  priority?: number;
  wake?: boolean;
  paused?: boolean;
  payload?: any;
  if_exists?: "replace" | "update" | "keep" | "ensure" | "error" | "throttle";
  dry_run?: boolean;
  lifetime?: "durable" | "memory" | "connection";
  retain?: Duration;
  queue?: string;
  lease?: Duration;
  attempts?: number;
  backoff?: Duration;
  retry_jitter?: Duration;
  history?: number;
  failure_queue?: string;
  follows?: string;
  start?: Instant;
  fixed_jitter?: boolean;
  max_wait?: Duration;
  description?: string;
  source?: string;
  key?: string;
  runs_on?: string;
  overlap?: number;
  max_age?: Duration;
  alert_after?: number;
  alert_every?: Duration;
  alert_recovery?: boolean;
}

export interface TimerSetReply {
  id: number | null;
  outcome: "created" | "replaced" | "updated" | "kept";
  remaining: number | null;
  ignored?: Array<string>;
}

export interface TimerEditOptions {
  id?: number;
  unset?: Array<string>;
  after?: Duration;
  at?: Instant;
  every?: Duration;
  rest?: Duration;
  cron?: string | Array<string>;
  calendar?: string | Array<string>;
  rrule?: string | Array<string>;
  exclude?: string | Array<string>;
  boot?: Duration;
  tz?: string;
  times?: number;
  until?: Instant;
  clock?: string;
  missed?: "coalesce" | "all" | "skip";
  grace?: Duration;
  jitter?: Duration;
  priority?: number;
  wake?: boolean;
  paused?: boolean;
  payload?: any;
  if_exists?: "replace" | "update" | "keep" | "ensure" | "error" | "throttle";
  dry_run?: boolean;
  lifetime?: "durable" | "memory" | "connection";
  retain?: Duration;
  queue?: string;
  lease?: Duration;
  attempts?: number;
  backoff?: Duration;
  retry_jitter?: Duration;
  history?: number;
  failure_queue?: string;
  if_payload?: any;
  follows?: string;
  start?: Instant;
  fixed_jitter?: boolean;
  max_wait?: Duration;
  description?: string;
  source?: string;
  key?: string;
  runs_on?: string;
  overlap?: number;
  max_age?: Duration;
  alert_after?: number;
  alert_every?: Duration;
  alert_recovery?: boolean;
}

export interface TimerLastRun {
  started: number;
  ended: number;
  ok: boolean;
  result?: any;
  failure?: "retry" | "lease_expired" | "worker_lost" | "failed" | "aborted" | "interrupted";
  result_dropped?: boolean;
  count?: number;
  host?: string;
}

export interface Job {
  state: "queued" | "assigned" | "backoff";
  since: number;
  seq: number;
  attempt: number;
  next_attempt?: number;
  host?: string;
  held_by?: "paused" | "concurrency" | "rate" | "key";
  holder?: string;
  progress?: any;
  unserved?: boolean;
}

export interface Skip {
  id: number;
  seq: number;
  count: number;
  due: number;
  reason: "paused" | "late" | "busy" | "not_started" | "declined" | "upstream";
}

export interface CountsSkipped {
  paused: number;
  late: number;
  busy: number;
  not_started: number;
  declined: number;
  upstream: number;
}

export interface Counts {
  ok: number;
  failed: number;
  skipped: CountsSkipped;
}

export interface Timer {
  name: string;
  id: number;
  state: "running" | "paused" | "waiting" | "failed" | "done";
  paused: boolean;
  clock: string;
  remaining: number | null;
  elapsed: number;
  due: number | null;
  delay?: number;
  nominal?: number;
  seq: number;
  lifetime: "durable" | "memory" | "connection";
  missed: "coalesce" | "all" | "skip";
  after?: number;
  at?: number;
  every?: number;
  cron?: string | Array<string>;
  calendar?: string | Array<string>;
  rrule?: string;
  dtstart?: string;
  exclude?: Array<string>;
  tz?: string;
  times?: number;
  until?: number;
  grace?: number;
  jitter?: number;
  priority?: number;
  payload?: any;
  retain?: number;
  queue?: string;
  lease?: number;
  attempts?: number;
  backoff?: number;
  attempt?: number;
  group_paused?: boolean;
  skipped?: number;
  last_run?: TimerLastRun;
  rest?: number;
  boot?: number;
  wake?: boolean;
  retry_jitter?: number;
  history?: number;
  failure_queue?: string;
  zone_missing?: boolean;
  failures?: number;
  last_ok?: number;
  job?: Job;
  follows?: string;
  start?: number;
  fixed_jitter?: boolean;
  max_wait?: number;
  description?: string;
  source?: string;
  key?: string;
  runs_on?: string;
  overlap?: number;
  max_age?: number;
  alert_after?: number;
  alert_every?: number;
  alert_recovery?: boolean;
  jobs?: Array<Job>;
  last_skip?: Skip;
  overdue?: boolean;
  not_started?: boolean;
  head_missing?: boolean;
  withdrawn?: "cancelled" | "replaced";
  counts?: Counts;
}

export interface TimerCancelOptions {
  match?: string;
  id?: number;
  queue?: string;
  state?: "running" | "paused" | "waiting" | "failed" | "done";
}

export interface Cancelled {
  count: number;
  running: number;
}

export interface TimerPauseOptions {
  match?: string;
  id?: number;
}

export interface Count {
  count: number;
}

export interface TimerResumeOptions {
  match?: string;
  id?: number;
  skip?: boolean;
}

export interface Resumed {
  count: number;
  skipped: number;
}

export interface TimerRestartOptions {
  id?: number;
}

export interface TimerShiftOptions {
  id?: number;
}

export interface TimerTriggerOptions {
  id?: number;
}

export interface TimerAbortOptions {
  id?: number;
}

export interface TimerRetryOptions {
  match?: string;
  id?: number;
  queue?: string;
  state?: "running" | "paused" | "waiting" | "failed" | "done";
}

export interface TimerGetOptions {
  id?: number;
}

export interface TimerRunsOptions {
  limit?: number;
}

export interface Run {
  id: number;
  seq: number;
  attempt: number;
  due: number;
  started: number;
  ended: number;
  ok: boolean;
  result?: any;
  failure?: "retry" | "lease_expired" | "worker_lost" | "failed" | "aborted" | "interrupted";
  result_dropped?: boolean;
  count?: number;
  host?: string;
}

export interface TimerRunsReply {
  runs: Array<Run>;
  skips: Array<Skip>;
}

export interface TimerListOptions {
  match?: string;
  state?: "running" | "paused" | "waiting" | "failed" | "done";
  queue?: string;
  clock?: string;
  failing?: boolean;
  history?: boolean;
  zone_missing?: boolean;
  limit?: number;
  cursor?: string;
  soonest?: boolean;
  unserved?: boolean;
  overdue?: boolean;
  troubled?: boolean;
  withdrawn?: boolean;
  counts?: boolean;
  follows?: string;
  key?: string;
}

export interface TimerListReply {
  timers: Array<Timer>;
  cursor: string | null;
}

export interface GroupPauseOptions {
  lifetime?: "durable" | "memory" | "connection";
}

export interface GroupResumeOptions {
  skip?: boolean;
}

export interface GroupListOptions {
  limit?: number;
  cursor?: string;
}

export interface GroupListReplyGroupsItem {
  name: string;
  paused: boolean;
  timers: number;
}

export interface GroupListReply {
  groups: Array<GroupListReplyGroupsItem>;
  cursor: string | null;
}

export interface ClockCreateOptions {
  manual?: boolean;
  scale?: number;
  paused?: boolean;
  lifetime?: "durable" | "memory" | "connection";
}

export interface Clock {
  name: string;
  now: number;
  manual: boolean;
  scale: number;
  paused: boolean;
  frame: number | null;
  lifetime: "durable" | "memory" | "connection";
  timers: number;
}

export interface ClockTickOptions {
  frame?: number;
}

export interface ClockTickReply {
  now: number;
  frame: number | null;
  fired: number;
  duplicate: boolean;
  skipped_frames?: number;
}

export interface ClockListOptions {
  cursor?: string;
}

export interface ClockListReply {
  clocks: Array<Clock>;
  cursor?: string | null;
}

export interface JobAckOptions {
  result?: any;
  ran_for?: Duration;
}

export interface Answered {
  count: number;
  result_dropped?: boolean;
}

export interface JobRetryOptions {
  after?: Duration;
  result?: any;
  ran_for?: Duration;
}

export interface JobFailOptions {
  result?: any;
  ran_for?: Duration;
}

export interface JobSkipOptions {
  result?: any;
  ran_for?: Duration;
}

export interface JobReleaseOptions {
  after?: Duration;
}

export interface JobTouchOptions {
  progress?: any;
}

export interface JobTouchReply {
  count: number;
  progress_dropped?: boolean;
}

export interface QueueListOptions {
  cursor?: string;
}

export interface Queue {
  name: string;
  waiting: number;
  assigned: number;
  failed: number;
  workers: number;
  failing: number;
  oldest: number;
  paused: boolean;
  until?: number;
  concurrency?: number;
  rate?: number;
  per?: number;
  burst?: number;
  key_concurrency?: number;
  succeeded: number;
  attempts_failed: number;
  given_up: number;
  skipped: number;
  wait_sum: number;
  run_sum: number;
}

export interface QueueListReply {
  queues: Array<Queue>;
  cursor?: string | null;
}

export interface QueueSetOptions {
  concurrency?: number;
  rate?: number;
  per?: Duration;
  burst?: number;
  key_concurrency?: number;
  unset?: Array<string>;
  dry_run?: boolean;
}

export interface QueuePauseOptions {
  until?: Instant;
  resume_after?: Duration;
}

export interface SchedulePreviewOptions {
  after?: Duration;
  at?: Instant;
  every?: Duration;
  cron?: string | Array<string>;
  calendar?: string | Array<string>;
  rrule?: string | Array<string>;
  exclude?: string | Array<string>;
  boot?: Duration;
  times?: number;
  start?: Instant;
  until?: Instant;
  jitter?: Duration;
  fixed_jitter?: boolean;
  tz?: string;
  from?: Instant;
  count?: number;
}

export interface SchedulePreviewReply {
  times: Array<number>;
}

export interface Namespace {
  timers: number;
  uid?: number;
  gid?: number;
  account?: string;
  held?: boolean;
}

export interface NamespaceListReply {
  namespaces: Array<Namespace>;
}

export interface NamespaceReleaseOptions {
  discard?: boolean;
}

export interface NamespaceExportOptions {
  match?: string;
  cursor?: string;
}

export interface NamespaceExportReply {
  records: Array<Record<string, unknown>>;
  cursor: string | null;
}

export interface NamespaceImportOptions {
  dry_run?: boolean;
}

export interface DaemonInfoReplyFleetActive {
  host: string;
  pid: number;
}

export interface FleetMember {
  host: string;
  pid: number;
  version: string;
  address: string;
  active: boolean;
  ready: boolean;
  problem?: string;
}

export interface DaemonInfoReplyFleet {
  name: string;
  active: DaemonInfoReplyFleetActive;
  epoch: number;
  hosts: number;
  refused?: number;
  members?: Array<FleetMember>;
}

export interface DaemonInfoReply {
  version: string;
  protocol: number;
  pid: number;
  uptime: number;
  limits: Record<string, unknown>;
  now: number;
  fleet?: DaemonInfoReplyFleet;
  shared?: boolean;
  held?: boolean;
}

export interface DaemonStatsReplyLatenessBucketsItem {
  le: number;
  count: number;
}

export interface DaemonStatsReplyLateness {
  p50: number;
  p99: number;
  max: number;
  count: number;
  sum: number;
  buckets: Array<DaemonStatsReplyLatenessBucketsItem>;
}

export interface DaemonStatsReply {
  timers: number;
  fired: number;
  dropped: number;
  unheard: number;
  forgotten: number;
  memory: number;
  connections: number;
  lateness: DaemonStatsReplyLateness;
  store: string;
}

export interface DaemonAdvanceOptions {
  by?: Duration;
  to?: Instant;
}

export interface DaemonAdvanceReply {
  now: number;
  fired: number;
}

export interface Cause {
  name: string;
  seq: number;
}

export interface TimerFired {
  name: string;
  id: number;
  seq: number;
  count: number;
  due: number;
  late: number;
  time: number;
  serial: number;
  last: boolean;
  payload?: any;
  skipped?: number;
  clock?: string;
  frame?: number;
  cause?: Cause;
}

export interface TimerChanged {
  name: string;
  id: number;
  time: number;
  change: "created" | "replaced" | "updated" | "paused" | "resumed" | "cancelled" | "expired" | "failed";
}

export interface JobAssigned {
  name: string;
  id: number;
  seq: number;
  count: number;
  due: number;
  late: number;
  time: number;
  serial: number;
  last: boolean;
  queue: string;
  job: string;
  attempt: number;
  lease: number;
  payload?: any;
  skipped?: number;
  clock?: string;
  frame?: number;
  cause?: Cause;
  key?: string;
}

export interface JobRevoked {
  job: string;
  reason: "aborted" | "lease_expired" | "cancelled" | "replaced";
}

export interface JobStarted {
  name: string;
  id: number;
  seq: number;
  attempt: number;
  time: number;
}

export interface JobProgress {
  name: string;
  id: number;
  seq: number;
  attempt: number;
  progress: any;
}

export interface JobEnded {
  name: string;
  id: number;
  seq: number;
  attempt: number;
  due: number;
  started: number;
  ended: number;
  ok: boolean;
  final: boolean;
  result?: any;
  failure?: "retry" | "lease_expired" | "worker_lost" | "failed" | "aborted" | "interrupted";
  result_dropped?: boolean;
  unanswered?: boolean;
  count?: number;
  host?: string;
}

export interface JobSkipped {
  name: string;
  id: number;
  seq: number;
  count: number;
  due: number;
  reason: "paused" | "late" | "busy" | "not_started" | "declined" | "upstream";
}

export interface EventsDropped {
  count: number;
}

export interface Methods {
  /** Create a timer, or set it again. */
  set(name: string, options?: TimerSetOptions): Promise<TimerSetReply>;
  /** Change only the params that are given. */
  edit(name: string, options?: TimerEditOptions): Promise<Timer>;
  /** Remove timers. An absent one is no error. */
  cancel(name: string | null, options?: TimerCancelOptions): Promise<Cancelled>;
  /** Set the timers' own pause flag. */
  pause(name: string | null, options?: TimerPauseOptions): Promise<Count>;
  /** Clear the timers' own pause flag. */
  resume(name: string | null, options?: TimerResumeOptions): Promise<Resumed>;
  /** Begin the wait for the next firing again. */
  restart(name: string, options?: TimerRestartOptions): Promise<Timer>;
  /** Move the next firing. */
  shift(name: string, by: Duration, options?: TimerShiftOptions): Promise<Timer>;
  /** Fire now, as one occurrence. */
  trigger(name: string, options?: TimerTriggerOptions): Promise<Count>;
  /** Give up the current job. The schedule goes on. */
  abort(name: string, options?: TimerAbortOptions): Promise<Count>;
  /** End a backoff now, or run a job that was given up again. */
  retry(name: string | null, options?: TimerRetryOptions): Promise<Count>;
  /** Read one timer. */
  get(name: string, options?: TimerGetOptions): Promise<Timer>;
  /** Read a timer's finished attempts and its skips, newest first. */
  runs(name: string, options?: TimerRunsOptions): Promise<TimerRunsReply>;
  /** Read a page of timers. */
  list(options?: TimerListOptions): Promise<TimerListReply>;
  /** Stop a group's timers, and those set into it later. */
  groupPause(group: string, options?: GroupPauseOptions): Promise<Count>;
  /** Clear a group's pause. */
  groupResume(group: string, options?: GroupResumeOptions): Promise<Resumed>;
  /** Cancel a group's timers and clear its pause. */
  groupDelete(group: string): Promise<Cancelled>;
  /** Read a page of groups. */
  groupList(options?: GroupListOptions): Promise<GroupListReply>;
  /** Create an own clock, which starts at 0. */
  clockCreate(name: string, options?: ClockCreateOptions): Promise<Clock>;
  /** Stop an own clock. */
  clockPause(name: string): Promise<Clock>;
  /** Start an own clock again. */
  clockResume(name: string): Promise<Clock>;
  /** Read one clock. */
  clockGet(name: string): Promise<Clock>;
  /** Change an own clock's speed. */
  clockScale(name: string, scale: number): Promise<Clock>;
  /** Advance a manual clock, and fire all that is then due. */
  clockTick(name: string, delta: Duration, options?: ClockTickOptions): Promise<ClockTickReply>;
  /** Remove an own clock and cancel its timers. */
  clockDelete(name: string): Promise<Cancelled>;
  /** Read all clocks, the kernel's included. */
  clockList(options?: ClockListOptions): Promise<ClockListReply>;
  /** Finish a job. */
  jobAck(job: string, options?: JobAckOptions): Promise<Answered>;
  /** Fail this attempt. */
  jobRetry(job: string, options?: JobRetryOptions): Promise<Answered>;
  /** Give a job up, whatever attempts are left. */
  jobFail(job: string, options?: JobFailOptions): Promise<Answered>;
  /** Decline a job, whose occurrences become a skip. */
  jobSkip(job: string, options?: JobSkipOptions): Promise<Answered>;
  /** Hand a job back without using an attempt. */
  jobRelease(job: string, options?: JobReleaseOptions): Promise<Count>;
  /** Start a job's lease again. */
  jobTouch(job: string, options?: JobTouchOptions): Promise<JobTouchReply>;
  /** Read all queues. */
  queueList(options?: QueueListOptions): Promise<QueueListReply>;
  /** Change a queue's limits. */
  queueSet(queue: string, options?: QueueSetOptions): Promise<Queue>;
  /** Stop handing out its jobs. */
  queuePause(queue: string, options?: QueuePauseOptions): Promise<Queue>;
  /** End its pause. */
  queueResume(queue: string): Promise<Queue>;
  /** The next dates of a schedule, or of a timer. */
  schedulePreview(name: string | null, options?: SchedulePreviewOptions): Promise<SchedulePreviewReply>;
  /** For root: all namespaces that have timers or are held. */
  namespaceList(): Promise<NamespaceListReply>;
  /** For root: end the hold on the namespace in use. */
  namespaceRelease(options?: NamespaceReleaseOptions): Promise<Count>;
  /** Read a page of timers with all their progress, and the clocks and pauses that they need. */
  namespaceExport(options?: NamespaceExportOptions): Promise<NamespaceExportReply>;
  /** Put exported records back, replacing what has the same name. */
  namespaceImport(records: Array<Record<string, unknown>>, options?: NamespaceImportOptions): Promise<Count>;
  /** Describe the daemon. */
  daemonInfo(): Promise<DaemonInfoReply>;
  /** The namespace's statistics. */
  daemonStats(): Promise<DaemonStatsReply>;
  /** Move fake time on. With no param, to the next deadline. */
  daemonAdvance(options?: DaemonAdvanceOptions): Promise<DaemonAdvanceReply>;
  /** This document. */
  rpcDiscover(): Promise<Record<string, unknown>>;
}

export type Notification =
  | ({ method: "timer.fired" } & TimerFired)
  | ({ method: "timer.changed" } & TimerChanged)
  | ({ method: "job.assigned" } & JobAssigned)
  | ({ method: "job.revoked" } & JobRevoked)
  | ({ method: "job.started" } & JobStarted)
  | ({ method: "job.progress" } & JobProgress)
  | ({ method: "job.ended" } & JobEnded)
  | ({ method: "job.skipped" } & JobSkipped)
  | ({ method: "events.dropped" } & EventsDropped);

import * as protocol from "./protocol";

export * from "./protocol";

export interface ConnectOptions {
  /** The default is that of `socketPath`. */
  socket?: string;
  /** Another namespace than your own. */
  uid?: number;
  gid?: number;
  /** Each call's limit, in seconds (30). */
  timeout?: number;
}

export interface SubscribeOptions {
  changes?: boolean;
  runs?: boolean;
  since?: protocol.Instant;
  resume?: number;
  /** Closes the subscription. */
  signal?: AbortSignal;
}

export interface WaitOptions {
  /** In seconds. The job goes on if the wait ends. */
  timeout: number;
  signal?: AbortSignal;
}

/** A `count` of null stands where a lost connection may have cost some. */
export type Event = protocol.Notification | { method: "events.dropped"; count: null };

/** It resumes by itself after a lost connection. Leaving a `for await` closes it. */
export interface Subscription extends AsyncIterableIterator<Event> {
  /** Of the latest firing that was received. */
  readonly serial: number | undefined;
  close(): void;
}

export type SetResult = Awaited<ReturnType<protocol.Methods["set"]>>;

/** What a client has beside one function for each method of the protocol. */
export interface ClientBase {
  /** Calls any method of the protocol. */
  call(method: string, params?: object, options?: { signal?: AbortSignal }): Promise<any>;
  /**
   * Sets timers without waiting for one before sending the next, and gives their results in order.
   * If any fails, the others are still set: see BulkError.
   */
  setMany(timers: Iterable<protocol.TimerSetOptions & { name: string }>): Promise<SetResult[]>;
  /** Every timer that `list` would give, over all its pages. */
  each(filters?: protocol.TimerListOptions): AsyncIterableIterator<protocol.Timer>;
  /** Resolves once the daemon has the subscription, so that nothing later is missed. */
  subscribe(match?: string | string[], options?: SubscribeOptions): Promise<Subscription>;
  /**
   * Waits for the timer's open or next job, and gives its result. See JobFailed. A timer that has
   * already ended must have been retained.
   */
  result(name: string, options: WaitOptions): Promise<any>;
  /** Sets a timer that has a queue, and gives the result of its job. See JobFailed. */
  run(name: string, options: protocol.TimerSetOptions & WaitOptions): Promise<any>;
  close(): Promise<void>;
}

/** It reconnects by itself, and keeps the process alive only while a call is under way. */
export interface Client extends ClientBase, protocol.Methods {}

export function connect(options?: string | ConnectOptions): Promise<Client>;

/** $TIMERD_SOCKET, or else your own daemon's socket if you have one, or else the system's. */
export function socketPath(): string;

/**
 * Makes a request of a fleet inside your own PostgreSQL transaction, so that it takes effect only if
 * that commits. `connection` is a client of `pg`, or one like it. Gives the request's id.
 */
export function sqlRequest(
  connection: { query(text: string, values: string[]): Promise<{ rows: any[] }> },
  fleet: string,
  method: "timer.set" | "timer.edit" | "timer.cancel" | "timer.pause" | "timer.resume",
  params: protocol.TimerSetOptions & protocol.TimerEditOptions & { name: string },
): Promise<number>;

export class TimerdError extends Error {
  /**
   * The protocol's word for it. `unreachable` means that nothing was changed, and
   * `outcome_unknown` that a request was sent but no answer came.
   */
  kind: string;
  /** The param to blame, if one is. */
  param?: string;
}

/** A job that was waited for did not succeed. */
export class JobFailed extends TimerdError {
  reason: string;
  result: any;
}

/** Some of many sets failed. */
export class BulkError extends TimerdError {
  outcomes: Array<SetResult | Error>;
}

/** One attempt at a job, with the members of `job.assigned`. */
export interface Job extends protocol.JobAssigned {
  /** Aborted when the job is revoked. Its reason is a TimerdError whose `kind` says why. */
  readonly signal: AbortSignal;
  /** Shows any small JSON value in `timerctl ps`. */
  progress(value: unknown): void;
}

export interface WorkerOptions extends ConnectOptions {
  concurrency?: number;
  /** Begin a job only once that is saved, so that it starts no more often than its attempts. */
  confirm?: boolean;
  labels?: string[];
  /** Whether SIGTERM and SIGINT close it (true). */
  handleSignals?: boolean;
  /** Told of failed handlers and lost connections. The default prints them. */
  onError?: (error: unknown, job?: Job) => void;
}

/**
 * Runs the handler for each job of a queue. What it returns is the job's result, and an exception
 * fails the attempt. See also GiveUp, Later and Skip.
 */
export class Worker {
  constructor(queue: string, handler: (job: Job) => unknown, options?: WorkerOptions);
  /** Resolves once the daemon knows of it, and rejects if the daemon refuses it. */
  readonly ready: Promise<void>;
  /** Takes no more jobs, finishes those that it has begun, and gives back the others. */
  close(): Promise<void>;
}

/** Fails the job for good, whatever attempts it has left. */
export class GiveUp extends Error {
  constructor(result?: unknown);
}

/** Gives the job back for a while, using no attempt. */
export class Later extends Error {
  constructor(after: protocol.Duration);
}

/** Declines the job, which is recorded as a skip and not as a failure. */
export class Skip extends Error {}

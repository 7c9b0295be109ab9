// Calls to the server, which passes them on to the daemon.

/**
 * @import { Count, DaemonInfoReply, DaemonStatsReply, JobProgress, Queue, QueueListReply,
 *   Run as PlainRun, SchedulePreviewReply, Skip, Timer as PlainTimer, TimerListOptions
 * } from '../../node/protocol.js'
 */
/**
 * The server adds `words`, and gives a payload as JSON text, without the values of its variables.
 * @typedef {Omit<PlainTimer, 'payload'> & {payload?: string | null,
 *   words: {state: string, schedule: string, last_run: string, trouble: string}}} Timer
 * @typedef {PlainRun & {words: {outcome: string}}} Run
 * @typedef {{runs: Run[], skips: Skip[]}} History
 * @typedef {{problem: string, name?: string, message: string}} Problem
 * @typedef {{
 *   'daemon.info': DaemonInfoReply, 'daemon.stats': DaemonStatsReply,
 *   'queue.list': QueueListReply, 'schedule.preview': SchedulePreviewReply,
 *   'timer.get': Timer, 'timer.list': {timers: Timer[], cursor: string | null},
 *   'timer.runs': History, 'web.problems': {problems: Problem[], more: boolean},
 *   'web.progress': {events: JobProgress[], next: number},
 *   'web.session': {namespace: string, zone?: string, read_only?: boolean},
 *   'queue.pause': Queue, 'queue.resume': Queue,
 *   'timer.abort': Count, 'timer.cancel': Count, 'timer.pause': Count,
 *   'timer.resume': Count, 'timer.retry': Count, 'timer.trigger': Count,
 * }} Results
 */

const PATIENCE_MS = 30000;

/** What the page knows of its server. Its `zone` and `now` may not be the browser's. */
export const session = { namespace: '', zone: '', readOnly: true, now: 0 };

export class Refusal extends Error {
  /** @param {number} status of HTTP, or 0 with no reply @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Moves the token from the address bar to storage, which no other port can read. */
export function adoptToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  localStorage.setItem('token', token);
  history.replaceState(null, '', location.pathname + location.search);
}

/**
 * @template {keyof Results} M
 * @param {M} method @param {object} params
 * @returns {Promise<Results[M]>}
 */
export async function call(method, params = {}) {
  const reply = await fetch(`/api/${method}`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${localStorage.getItem('token')}` },
    body: JSON.stringify(params),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new Refusal(0, 'timerctl web does not answer');
  });
  if (!reply.ok) throw new Refusal(reply.status, await reply.text());
  return reply.json();
}

/** For catch(): a timer may end at any moment. @param {unknown} error */
export function ifAbsent(error) {
  if (error instanceof Refusal && error.status === 404) return undefined;
  throw error;
}

/** For catch(), where any refusal by the daemon is no failure. @param {unknown} error */
export function ifRefused(error) {
  return error instanceof Refusal && error.status === 409 ? undefined : ifAbsent(error);
}

/**
 * Up to `most` timers that pass the filters, by name unless the soonest are asked for.
 * @param {TimerListOptions} filters @param {number} most @param {AbortSignal} [signal]
 */
export async function findTimers(filters, most, signal) {
  /** @type {Timer[]} */
  const timers = [];
  /** @type {string | null} */
  let cursor = null;
  do {
    signal?.throwIfAborted();
    /** @type {Results['timer.list']} */
    const page = await call('timer.list', { ...filters, limit: most + 1 - timers.length, cursor });
    timers.push(...page.timers);
    cursor = page.cursor;
  } while (cursor && timers.length <= most);
  const found = timers.slice(0, most);
  return { timers: filters.soonest ? found : found.sort(byName), more: timers.length > most };
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {{name: string}} a @param {{name: string}} b */
export function byName(a, b) {
  return collator.compare(a.name, b.name);
}

export async function listQueues() {
  let page = await call('queue.list');
  const queues = page.queues;
  while (page.cursor) {
    page = await call('queue.list', { cursor: page.cursor });
    queues.push(...page.queues);
  }
  return queues.sort(byName);
}

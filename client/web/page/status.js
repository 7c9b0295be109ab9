// How timers, jobs, runs and skips stand. Each tone has a sign and words as well as a colour.

import { h } from './dom.js';
import { count, moment, relative, span, visible } from './format.js';

/** @import { Job, Skip } from '../../node/protocol' */
/** @import { Timer } from './api.js' */

const SIGNS = { good: '✓', bad: '✕', warn: '◇', busy: '▸', held: '‖', plain: '○' };

/** @type {Record<string, keyof SIGNS>} */
const STATE_TONES = {
  executing: 'busy', queued: 'warn', retrying: 'warn', paused: 'held', failed: 'bad', done: 'good',
};

/** @type {Record<string, string>} */
export const SKIP_REASONS = {
  paused: 'the timer was paused',
  late: 'it was too late to run',
  busy: 'the job before it had not ended',
  not_started: 'no worker began it in time',
  declined: 'its condition or its worker said no',
  upstream: 'the timer that it follows did not succeed',
};

/** @param {keyof SIGNS} tone @param {string} text */
export function badge(tone, text) {
  return h(`span.badge.${tone}`, {}, h('span.sign', { 'aria-hidden': 'true' }, SIGNS[tone]),
    visible(text));
}

/** @param {Timer} timer */
export function stateBadges({ words, paused, group_paused: groupPaused }) {
  return h('span.badges', {},
    !(words.trouble && words.state === 'scheduled') &&
      badge(STATE_TONES[words.state] ?? 'plain', words.state),
    (paused || groupPaused) && words.state !== 'paused' && badge('held', 'paused'),
    words.trouble && badge('bad', words.trouble));
}

/** @param {Timer} timer */
export function lastRun({ last_run: run, words }) {
  return run && h('span', {}, badge(run.ok ? 'good' : 'bad', words.last_run), ' ',
    when(run.ended));
}

/** @param {number} time */
export function when(time) {
  return h('span.soft.whole', { title: moment(time) }, relative(time));
}

/** @param {Timer} timer @returns {string} */
export function nextInWords(timer) {
  if (timer.group_paused) return 'when its group is resumed';
  if (timer.paused) return 'when it is resumed';
  if (timer.remaining === null) {
    if (timer.follows) return `after ${visible(timer.follows)}`;
    if (timer.rest !== undefined && timer.job) return `${span(timer.rest)} after this run`;
    return timer.boot === undefined ? 'no more dates' : 'after the next boot';
  }
  if (timer.remaining > 0) return `in ${span(Math.ceil(timer.remaining))}`;
  return timer.job ? 'after its open job' : 'now';
}

/** @param {Skip} skip */
export function skipInWords(skip) {
  return `${skip.count > 1 ? `${skip.count} ` : ''}skipped (${skip.reason.replace('_', ' ')})`;
}

/** @param {Timer} timer */
export function jobsOf(timer) {
  return timer.jobs ?? (timer.job ? [timer.job] : []);
}

/** @param {string | undefined} queue */
export function workerWord(queue) {
  return queue === 'run' || queue === 'run-failures' ? 'runner' : 'worker';
}

/** What a job is doing, or why it waits. @param {Timer} timer @param {Job} job */
export function jobInWords(timer, job) {
  const worker = workerWord(timer.queue);
  if (job.state === 'assigned') return `Running${job.host ? ` on ${visible(job.host)}` : ''}`;
  if (timer.paused || timer.group_paused) return 'Its timer is paused';
  if (job.state === 'backoff') {
    return `Tries again ${relative(job.next_attempt ?? 0)}, after ${count(job.attempt, 'attempt')}`;
  }
  if (job.held_by === 'paused') return 'Its queue is paused';
  if (job.unserved) {
    return `There is no ${worker}${timer.runs_on ? ` on ${visible(timer.runs_on)}` : ''}`;
  }
  if (job.held_by === 'concurrency') return 'Its queue is running as many as it may';
  if (job.held_by === 'rate') return 'Its queue is at its rate limit';
  if (job.held_by === 'key') {
    return visible(`${job.holder ?? 'Another job'} holds the key ${timer.key}`);
  }
  return `Every ${worker} is busy`;
}

// The queues, and for one of them why its jobs wait and which have failed.

import { buttons, retryAction } from './actions.js';
import { findTimers, listQueues } from './api.js';
import { survey } from './cache.js';
import { card, h, table } from './dom.js';
import { count, digits, moment, span, visible } from './format.js';
import { queueLink, timerLink } from './route.js';
import { lastLine } from './runs.js';
import { badge, jobInWords, jobsOf, lastRun, when, workerWord } from './status.js';

/** @import { Queue } from '../../node/protocol' */
/** @import { Timer } from './api.js' */

const MOST_JOBS = 50;
const MOST_QUEUES = 500;

/** @param {Queue} queue */
function stateOf({ name, paused, until, workers, waiting, assigned }) {
  if (paused) return badge('held', until ? `paused until ${moment(until)}` : 'paused');
  if (workers === 0) return badge(waiting > 0 ? 'bad' : 'plain', `no ${workerWord(name)}`);
  return assigned > 0 ? badge('busy', 'working') : badge('good', waiting > 0 ? 'ready' : 'idle');
}

/** @param {Queue} queue */
function limitsOf({ concurrency, rate, per = 1, burst = 1, key_concurrency: perKey }) {
  return [concurrency && `${digits(concurrency)} at once`,
    rate && `${digits(rate)} per ${span(per)}`, burst > 1 && `bursts of ${digits(burst)}`,
    perKey && `${digits(perKey)} per key`].filter(Boolean).join(', ') || 'none';
}

/** @param {Queue[]} queues */
function queueTable(queues) {
  return h('div.card', { 'data-key': 'queues' }, table(
    ['Queue', 'State', 'Waiting', 'Running', 'Given up', 'Workers', 'Limits', 'Oldest wait'],
    queues.map((queue) => ({
      key: queue.name,
      cells: [queueLink(queue.name), stateOf(queue),
        ...[queue.waiting, queue.assigned, queue.failed, queue.workers].map(digits),
        limitsOf(queue), queue.oldest > 0 && span(Math.ceil(queue.oldest))],
    }))));
}

/** @param {import('../../node/protocol').TimerListOptions} filters @param {number} total */
function timersIn(filters, total) {
  return total === 0 ? { timers: [], more: false }
    : survey(JSON.stringify(filters), () => findTimers(filters, MOST_JOBS));
}

/** @param {ReturnType<timersIn>} found @param {string} ifNone */
function remark(found, ifNone) {
  const text = !found ? 'Looking…' : found.timers.length === 0 ? ifNone
    : found.more && `Only ${MOST_JOBS} are shown.`;
  return text && h('p.soft', {}, text);
}

/** @param {Queue} queue */
function openJobs(queue) {
  const found = timersIn({ queue: queue.name, state: 'waiting' }, queue.waiting + queue.assigned);
  const rows = (found?.timers ?? []).flatMap((timer) => jobsOf(timer).map((job) => ({
    key: `${timer.name} ${job.seq}`,
    cells: [timerLink(timer.name), jobInWords(timer, job), when(job.since)],
  })));
  return card('Open jobs', rows.length > 0 && table(['Timer', 'Status', 'Since'], rows),
    remark(found, 'No job is waiting or running.'));
}

/** Discarding cancels the timer, so it is offered only for one with no date to come.
 * @param {Timer} timer */
function failedRow(timer) {
  const { name, id, last_run: run } = timer;
  const isSpent = timer.remaining === null && !timer.follows && timer.boot === undefined;
  return {
    key: name,
    cells: [timerLink(name), [lastRun(timer), lastLine(run)],
      buttons(retryAction(timer), isSpent && {
        label: 'Discard', method: 'timer.cancel', params: { name, id }, done: `Discarded ${name}.`,
        question: { title: `Discard ${name}?`, detail: 'The job and its timer are removed.' },
      })],
  };
}

/** @param {Queue} queue */
function failedJobs({ name, failed, failing }) {
  const found = timersIn({ queue: name, failing: true }, failing);
  const rows = (found?.timers ?? []).map(failedRow);
  const params = { queue: name, state: 'failed' };
  const all = count(failed, 'job');
  return card('Failed jobs', rows.length > 0 && table(['Timer', 'Last run', ''], rows),
    remark(found, 'No job has failed.'),
    failed > 1 && buttons(
      { label: `Retry the ${all} given up`, method: 'timer.retry', params, done: 'Retrying them.' },
      {
        label: 'Discard them', method: 'timer.cancel', params, done: 'Discarded them.',
        question: {
          title: `Discard the ${all} that ${name} has given up?`,
          detail: 'Their timers are removed for good.',
        },
      }));
}

/** @param {Queue} queue */
function queuePage(queue) {
  const params = { queue: queue.name };
  return [
    h('div.toolbar', { 'data-key': 'tools' }, h('h1', {}, `Queue ${visible(queue.name)}`),
      buttons(queue.paused
        ? { label: 'Resume', method: 'queue.resume', params, done: `Resumed ${queue.name}.` }
        : { label: 'Pause', method: 'queue.pause', params, done: `Paused ${queue.name}.` })),
    queueTable([queue]), openJobs(queue), failedJobs(queue),
  ];
}

/** @type {import('./route.js').View} */
export async function queueView(route) {
  const queues = await listQueues();
  const chosen = queues.find(({ name }) => name === route.queue);
  if (chosen) return { title: `Queue ${visible(chosen.name)}`, content: queuePage(chosen) };
  const note = route.queue ? `There is no queue ${visible(route.queue)}.`
    : queues.length === 0 ? 'There are none yet. A timer with a command or a --queue makes one.'
      : queues.length > MOST_QUEUES && `These are the first ${MOST_QUEUES}.`;
  return {
    title: 'Queues',
    content: [h('h1', {}, 'Queues'), note && h('p.lead', {}, note),
      queues.length > 0 && queueTable(queues.slice(0, MOST_QUEUES))],
  };
}

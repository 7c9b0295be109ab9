// The first screen: what is wrong, what is running, and what comes next.

import { call, ifAbsent, ifRefused, listQueues } from './api.js';
import { knownProblems } from './cache.js';
import { card, h } from './dom.js';
import { capital, count, digits, visible } from './format.js';
import { queueLink, timerLink, urlOf } from './route.js';
import { lastLine } from './runs.js';
import { scheduleInWords } from './schedule.js';
import { badge, nextInWords } from './status.js';

/** @import { Problem, Timer } from './api.js' */
/** @import { Queue } from '../../node/protocol' */

const MOST_EXPLAINED = 12;
const MOST_COMING = 8;

export function howToBegin() {
  return card('There are no timers yet',
    h('p', {}, 'Set one in a terminal, and it appears here at once.'),
    h('pre', {}, 'timerctl set tea 3m\ntimerctl set backup --cron \'0 3 * * *\' -- ./backup.sh'));
}

/** @param {Problem} problem @param {Timer} [timer] */
function problemRow({ problem, name, message }, timer) {
  const queue = ['no_worker', 'not_started'].includes(problem) && timer?.queue;
  return h('li', { 'data-key': `${problem} ${name}` },
    badge('bad', problem.replace(/_/g, ' ')),
    h('div', {}, name ? timerLink(name) : h('strong', {}, 'timerd'),
      h('p', {}, visible(capital(message)), queue && ['. See the queue ', queueLink(queue)], '.'),
      problem === 'failed' && lastLine(timer?.last_run)));
}

/** @param {Problem[]} problems */
async function problemList(problems) {
  const timers = await Promise.all(problems.slice(0, MOST_EXPLAINED)
    .map(({ name }) => name ? call('timer.get', { name }).catch(ifAbsent) : undefined));
  return h('ul.card.problems', {}, problems.map((problem, i) => problemRow(problem, timers[i])));
}

/** @param {number} timers @param {Queue[]} queues */
function figures(timers, queues) {
  const total = (/** @type {'assigned' | 'waiting' | 'failed'} */ key) =>
    queues.reduce((sum, queue) => sum + queue[key], 0);
  /** @type {[number, string, import('./route.js').Route][]} */
  const all = [
    [timers, 'Timers', { view: 'timers' }],
    [total('assigned'), 'Jobs running', { view: 'timers', show: 'waiting' }],
    [total('waiting'), 'Jobs waiting', { view: 'queues' }],
    [total('failed'), 'Jobs given up', { view: 'timers', show: 'failed' }],
  ];
  return h('div.figures', {}, all.map(([number, label, route]) =>
    h('a.card', { href: urlOf(route) }, h('strong', {}, digits(number)), ' ', label)));
}

/** @param {Timer[]} timers */
function coming(timers) {
  return timers.length > 0 && card('Coming up', h('ul.rows', {}, timers.map((timer) =>
    h('li', { 'data-key': timer.name }, timerLink(timer.name),
      h('span.soft.grow', {}, scheduleInWords(timer)), h('span.whole', {}, nextInWords(timer))))));
}

async function summary() {
  const [stats, queues, soonest] = await Promise.all([call('daemon.stats'), listQueues(),
    call('timer.list', { soonest: true, limit: MOST_COMING })]);
  return stats.timers === 0 ? [howToBegin()]
    : [figures(stats.timers, queues), coming(soonest.timers.filter(({ due }) => due !== null))];
}

/** @type {import('./route.js').View} */
export async function overview() {
  const found = knownProblems();
  const problems = found?.problems ?? [];
  const heading = !found ? 'Looking for problems…' : problems.length === 0 ? 'All is well'
    : `${found.more ? 'At least ' : ''}${count(problems.length, 'problem')}`;
  const top = [
    h('h1', {}, heading),
    problems.length > 0 ? await problemList([...problems].sort((a, b) =>
      (a.name ?? '').localeCompare(b.name ?? '')))
      : found && h('p.lead', {}, badge('good', 'Nothing has failed, is overdue or lacks a worker')),
  ];
  // A namespace that is held refuses these, and its problem says why.
  const rest = await summary().catch(ifRefused);
  return { title: 'Overview', content: [...top, ...rest ?? []] };
}

// One timer's page.

import { timerButtons } from './actions.js';
import { call, findTimers, ifAbsent } from './api.js';
import { datesOf, historyOf, knownProblems, survey } from './cache.js';
import { card, facts, h } from './dom.js';
import { capital, moment, span, visible } from './format.js';
import { liveJobs } from './live.js';
import { queueLink, timerLink } from './route.js';
import { durations, runList } from './runs.js';
import { scheduleInWords } from './schedule.js';
import { badge, lastRun, nextInWords, stateBadges, when } from './status.js';

/** @import { Timer } from './api.js' */

const NEXT_DATES = 5;
const MOST_LINKS = 12;

/** @param {string | string[] | false | null | undefined} text */
function code(text) {
  return text && h('code', {}, visible([text].flat().join('\n')));
}

/** @param {unknown} word */
function quoted(word) {
  const text = String(word);
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replace(/'/g, '\'\\\'\'')}'`;
}

/** @param {Timer} timer @returns {[string, import('./dom.js').Child][]} */
function payloadFacts(timer) {
  if (timer.queue !== 'run' || !timer.payload) return [['Payload', code(timer.payload)]];
  const { argv, exec, script, cwd, env, ...rest } = JSON.parse(timer.payload);
  const words = argv ?? exec;
  return [
    ['Command', code(Array.isArray(words) ? words.map(quoted).join(' ') : script)],
    ['Folder', code(cwd)],
    ['Variables', Array.isArray(env) && code(env.join(', '))],
    ...Object.entries(rest).map(([key, value]) => /** @type {[string, import('./dom.js').Child]} */
      ([capital(visible(key).replace(/_/g, ' ')),
        key === 'kill_after' && typeof value === 'number' ? span(value)
          : code(typeof value === 'string' ? value : JSON.stringify(value))])),
  ];
}

/** @param {Timer} timer */
function details(timer) {
  return card('Details', facts([
    ...payloadFacts(timer),
    ['Queue', timer.queue && queueLink(timer.queue)],
    ['Attempts', timer.attempts === 0 ? 'no limit' : timer.attempts?.toString()],
    ['Key', code(timer.key)],
    ['Runs on', code(timer.runs_on)],
    ['Overdue after', timer.max_age !== undefined && `${span(timer.max_age)} with no success`],
    ['Last success', timer.last_ok !== undefined && moment(timer.last_ok)],
    ['Lifetime', timer.lifetime],
    ['From file', code(timer.source)],
  ]));
}

/** @param {Timer} timer @param {number[]} dates */
function schedule(timer, dates) {
  return card('Schedule', h('p.lead', {}, scheduleInWords(timer)),
    facts([
      ['Expression', code(timer.cron ?? timer.calendar ?? timer.rrule)],
      ['Except', code(timer.exclude)],
      ['Jitter', timer.jitter !== undefined && `up to ${span(timer.jitter)}`],
      ['Until', timer.until !== undefined && moment(timer.until)],
      ['Next', dates.length === 0 && !timer.follows && nextInWords(timer)],
    ]),
    dates.length > 0 && h('ol.rows.dates', { 'aria-label': 'Next dates' }, dates.map((time) =>
      h('li', {}, h('span.grow', {}, moment(time)), when(time)))));
}

/** The timers that it follows, itself, and those that follow it, each with its depth.
 * @param {Timer} timer */
async function chainOf(timer) {
  /** @type {{name: string, timer?: Timer}[]} */
  const line = [{ name: timer.name, timer }];
  for (let name; (name = line[0].timer?.follows) && line.length < MOST_LINKS;) {
    line.unshift({ name, timer: await call('timer.get', { name }).catch(ifAbsent) });
  }
  const links = line.map((link, depth) => ({ ...link, depth }));
  for (let i = links.length - 1; i < links.length && links.length < 2 * MOST_LINKS; i++) {
    const { name, depth } = links[i];
    const found = survey(`follows ${name}`, () => findTimers({ follows: name }, MOST_LINKS));
    links.splice(i + 1, 0, ...(found?.timers ?? []).map((follower) =>
      ({ name: follower.name, timer: follower, depth: depth + 1 })));
  }
  return links;
}

/** An old success must not hide what is going on now. @param {Timer} timer */
function standing(timer) {
  const isQuiet = timer.words.state === 'scheduled' && !timer.words.trouble;
  return (isQuiet && lastRun(timer)) || stateBadges(timer);
}

/** @param {Timer} own */
async function chain(own) {
  const links = own.queue || own.follows ? await chainOf(own) : [];
  return links.length > 1 && card('Chain', h('ol.rows.chain', {}, links.map(
    ({ name, timer, depth }) => h('li', { 'data-key': name },
      h('span.grow', { style: `padding-left: ${Math.max(depth - 1, 0)}em` }, depth > 0 && '↳ ',
        name === own.name ? h('strong', {}, visible(name)) : timerLink(name)),
      timer ? standing(timer) : badge('bad', 'missing')))));
}

/** @type {import('./route.js').View} */
export async function timerPage(route) {
  const name = route.timer ?? '';
  const title = visible(name);
  const timer = await call('timer.get', { name }).catch(ifAbsent);
  if (!timer) {
    const why = 'There is no such timer. It may have ended, or been cancelled.';
    return { title, content: [h('h1', {}, title), h('p.lead', {}, why)] };
  }
  const problems = knownProblems()?.problems.filter((problem) => problem.name === name) ?? [];
  const [history, dates, links, jobs] = await Promise.all(
    [historyOf(timer), datesOf(timer, NEXT_DATES), chain(timer), liveJobs(timer)]);
  return {
    title,
    content: [
      h('div.toolbar', { 'data-key': 'tools' },
        h('div.title', {}, h('h1', {}, title), stateBadges(timer)), timerButtons(timer)),
      timer.description && h('p.lead', {}, visible(timer.description)),
      problems.length > 0 && h('ul.card.problems', {}, problems.map(({ problem, message }) =>
        h('li', {}, badge('bad', problem.replace(/_/g, ' ')), `${visible(capital(message))}.`))),
      h('div.columns', { 'data-key': name },
        timer.queue && h('div', { 'data-key': 'runs' }, jobs, durations(timer, history.runs),
          runList(timer, history, route)),
        h('div', {}, schedule(timer, dates), links, details(timer))),
    ],
  };
}

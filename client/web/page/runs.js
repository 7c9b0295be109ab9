// A timer's past: the plot of its durations, and its runs and skips with their output.

import { card, h } from './dom.js';
import { capital, count, moment, printed, span, visible } from './format.js';
import { entryKey, urlOf } from './route.js';
import { badge, SKIP_REASONS, skipInWords } from './status.js';

/** @import { Skip, TimerLastRun } from '../../node/protocol' */
/** @import { History, Run, Timer } from './api.js' */
/** @import { Route } from './route.js' */

const MOST_BARS = 60;
const FIRST_ROWS = 20;

/** @param {number} bytes */
export function gapNote(bytes) {
  return `\n[${count(bytes, 'byte')} not shown: 'timerctl output' has all]\n`;
}

/** What a command printed, or any other worker's result. @param {TimerLastRun} run */
function outputOf({ result, result_dropped: dropped }) {
  if (result === undefined || result === null) {
    return dropped ? '[The result was too large to keep]' : '';
  }
  if (typeof result === 'string') return result;
  if (typeof result.exit !== 'number') return JSON.stringify(result);
  const head = String(result.output_head ?? '');
  const missing = Number(result.offset ?? 0) - new TextEncoder().encode(head).length;
  return `${head}${missing > 0 ? gapNote(missing) : ''}${result.output ?? ''}`;
}

/** Which is most often where a failure says why. @param {TimerLastRun | undefined} run */
export function lastLine(run) {
  const line = run && printed(outputOf(run)).trimEnd().split('\n').pop();
  return line && h('code.last-line', {}, line);
}

/** @param {Run} run */
function lengthOf(run) {
  return Math.max(run.ended - (run.started ?? run.ended), 0);
}

/** @param {Timer} timer @param {Run[]} all */
export function durations({ name }, all) {
  const runs = all.slice(0, MOST_BARS).reverse();
  const lengths = runs.map(lengthOf).sort((a, b) => a - b);
  const longest = lengths[lengths.length - 1];
  if (runs.length < 2 || longest === 0) return undefined;
  const median = (lengths[lengths.length >> 1] + lengths[(lengths.length - 1) >> 1]) / 2;
  return card('Durations',
    h('p.soft', {}, `Of the last ${runs.length} runs, the median (dashed) took ${span(median)} ` +
      `and the longest ${span(longest)}.`),
    h('div.plot', {}, h('span.median', { style: `bottom: ${100 * median / longest}%` }),
      runs.map((run) => h(`a.bar.${run.ok ? 'ok' : 'failed'}`, {
        href: urlOf({ timer: name, run: entryKey(run) }), tabindex: -1,
        title: visible(`${moment(run.ended)}: ${run.words.outcome}, ${span(lengthOf(run))}`),
        style: `height: ${100 * lengthOf(run) / longest}%`,
      }))),
    h('div.ends.soft', {}, [runs[0], runs[runs.length - 1]].map((run) =>
      h('span', {}, moment(run.started ?? run.ended)))));
}

/** @param {Run} run */
function runEntry(run) {
  const notes = [`#${run.seq}`, run.attempt > 1 && `attempt ${run.attempt}`,
    (run.count ?? 1) > 1 && `for ${run.count} dates`, run.host && `on ${visible(run.host)}`];
  return {
    key: entryKey(run), time: run.started ?? run.ended,
    outcome: badge(run.ok ? 'good' : 'bad', run.words.outcome), length: span(lengthOf(run)),
    notes: notes.filter(Boolean).join(', '),
    body: () => outputOf(run) ? h('pre', { tabindex: 0 }, printed(outputOf(run)))
      : h('p.soft', {}, 'It left no output.'),
  };
}

/** @param {Skip} skip */
function skipEntry(skip) {
  return {
    key: entryKey(skip), time: skip.due,
    outcome: badge('warn', skipInWords(skip)), length: '',
    notes: skip.count > 1 ? `#${skip.seq - skip.count + 1} to #${skip.seq}` : `#${skip.seq}`,
    body: () => h('p', {}, `${capital(SKIP_REASONS[skip.reason] ?? skip.reason)}.`),
  };
}

/** @param {Timer} timer @param {History} history @param {Route} route */
export function runList(timer, { runs, skips }, route) {
  const all = [...runs.map(runEntry), ...skips.map(skipEntry)].sort((a, b) => b.time - a.time);
  const chosen = all.findIndex(({ key }) => key === route.run);
  const shown = route.show === 'all' ? all : all.slice(0, Math.max(FIRST_ROWS, chosen + 3));
  // A problem leads here, so its cause is already unfolded.
  const opened = route.run ?? (runs[0]?.ok === false && entryKey(runs[0]));
  return card('Runs',
    all.length === 0 && h('p.soft', {}, 'It has not run yet.'),
    shown.map(({ key, time, outcome, length, notes, body }) => h('details', {
      id: key, 'data-key': `${key} ${key === route.run}`, open: key === opened,
    }, h('summary', {}, h('span.when', {}, moment(time)), outcome, h('span.soft.grow', {}, notes),
      h('span.whole', {}, length)), body())),
    shown.length < all.length && h('div.pages', {},
      h('a.button', { href: urlOf({ ...route, show: 'all' }) }, `Show all ${all.length}`)),
    all.length > 0 && !timer.history &&
      h('p.soft', {}, 'Only the last run is kept. Give the timer a --history to keep more.'));
}

// One timer's lane of the timeline. Short marks of one kind that would touch are drawn as one. That
// bounds a lane's elements, and never hides a failure under a success.

import { session } from './api.js';
import { datesOf, historyOf } from './cache.js';
import { h } from './dom.js';
import { count, moment, span, visible } from './format.js';
import { entryKey, timerLink, urlOf } from './route.js';
import { scheduleInWords } from './schedule.js';
import { badge, jobInWords, jobsOf, skipInWords, stateBadges } from './status.js';

/**
 * @import { History, Timer } from './api.js'
 * @typedef {{from: number, to: number}} Period
 * @typedef {keyof typeof KINDS} Kind
 * @typedef {Period & {kind: Kind, text: string, run?: string, note?: string, many?: number}} Mark
 */

export const KINDS = {
  ok: 'succeeded', failed: 'failed', skipped: 'skipped', running: 'running', waiting: 'waiting',
  coming: 'to come',
};

const MOST_DATES = 200;
/** Marks that are closer than this part of the lane are joined. */
const TOUCHING = 1 / 250;
const NOTE_PIXELS = 96;

/** @param {Period} period @param {number} time */
export function percent({ from, to }, time) {
  return Math.min(Math.max((time - from) / (to - from), 0), 1) * 100;
}

/** @param {Timer} timer @param {History} history @returns {Mark[]} */
function pastMarks(timer, { runs, skips }) {
  return [
    ...runs.map((run) => /** @type {Mark} */ ({
      kind: run.ok ? 'ok' : 'failed', from: run.started ?? run.ended, to: run.ended,
      run: entryKey(run),
      text: `${run.words.outcome}, ${span(run.ended - (run.started ?? run.ended))}`,
    })),
    ...skips.map((skip) => /** @type {Mark} */ ({
      kind: 'skipped', from: skip.due, to: skip.due, run: entryKey(skip),
      text: skipInWords(skip),
      note: `${skip.reason.replace('_', ' ')}${skip.count > 1 ? ` ×${skip.count}` : ''}`,
    })),
    ...jobsOf(timer).map((job) => /** @type {Mark} */ ({
      kind: job.state === 'assigned' ? 'running' : 'waiting', from: job.since, to: session.now,
      text: jobInWords(timer, job),
    })),
  ];
}

/** @param {Timer} timer @param {Period} period @returns {Promise<Mark[]>} */
async function comingMarks(timer, period) {
  const dates = period.to > session.now ? await datesOf(timer, MOST_DATES, period.from) : [];
  /** @type {Mark[]} */
  const marks = dates.map((time) => ({ kind: 'coming', from: time, to: time, text: 'due' }));
  const last = dates[MOST_DATES - 1];
  if (last < period.to) {
    const to = Math.min(period.to, timer.until ?? Infinity);
    marks.push({ kind: 'coming', from: last, to, text: 'too many dates to draw', many: Infinity });
  }
  return marks;
}

/** @param {Mark[]} marks @param {Period} period */
function joined(marks, period) {
  /** @type {Mark[]} */
  const all = [];
  /** @type {Map<string, Mark>} */
  const latest = new Map();
  const near = (period.to - period.from) * TOUCHING;
  const inside = marks.filter(({ from, to }) => to >= period.from && from <= period.to);
  for (const mark of inside.sort((a, b) => a.from - b.from)) {
    const sort = `${mark.kind} ${mark.note}`;
    const last = latest.get(sort);
    const isShort = mark.to - mark.from < near;
    if (last && isShort && mark.from - last.to < near) {
      last.to = Math.max(last.to, mark.to);
      last.many = (last.many ?? 1) + (mark.many ?? 1);
    } else {
      all.push(mark);
      if (isShort) latest.set(sort, mark);
    }
  }
  return all;
}

/** @param {Mark} mark */
function labelOf({ kind, from, to, text, note, many }) {
  if (!many) return `${moment(from)}: ${text}`;
  const what = many === Infinity ? 'too many dates to draw'
    : `${count(many, 'time')} ${KINDS[kind]}${note ? ` (${note})` : ''}`;
  return `${moment(from)} to ${moment(to)}: ${what}`;
}

/** Left and right go from a lane's name through its marks. @param {KeyboardEvent} event */
function stepThroughMarks(event) {
  const step = event.key === 'ArrowRight' ? 1 : event.key === 'ArrowLeft' ? -1 : 0;
  if (!step || event.altKey) return;
  const links = [.../** @type {HTMLElement} */ (event.currentTarget).querySelectorAll('a')];
  const at = links.findIndex((link) => link === document.activeElement);
  links.at((at + step) % links.length)?.focus();
  event.preventDefault();
}

/** The time before which runs have been forgotten. @param {Timer} timer @param {History} history */
function horizonOf(timer, { runs }) {
  const oldest = runs.at(-1);
  const isFull = runs.length >= Math.max(timer.history ?? 0, 1);
  return oldest && isFull && oldest.seq > 1 ? oldest.started ?? oldest.ended : 0;
}

/** @param {Timer} timer @param {Period} period */
export async function lane(timer, period) {
  const [history, coming] = await Promise.all([historyOf(timer), comingMarks(timer, period)]);
  const forgotten = percent(period, horizonOf(timer, history));
  const noteWidth = 100 * NOTE_PIXELS / Math.min(innerWidth, 1000);
  let freeFrom = 0;
  const marks = joined([...pastMarks(timer, history), ...coming], period).map((mark) => {
    const left = percent(period, mark.from);
    const showsNote = mark.note && left >= freeFrom;
    if (showsNote) freeFrom = left + noteWidth;
    return h(`a.mark.${mark.kind}${mark.many ? '.many' : ''}${left > 50 ? '.late' : ''}`, {
      'data-key': `${mark.kind} ${mark.run ?? Math.round(mark.from)}`, tabindex: -1,
      href: urlOf({ timer: timer.name, run: mark.run }), 'aria-label': visible(labelOf(mark)),
      style: `left: ${left}%; width: ${percent(period, mark.to) - left}%`,
    }, showsNote && h('span.note', {}, mark.note));
  });
  const isOrdinary = timer.words.state === 'scheduled' && !timer.words.trouble;
  // The failure itself may lie outside the period.
  const standing = timer.last_run?.ok === false
    ? h('span.badges', {}, badge('bad', timer.words.last_run))
    : h('span.soft', {}, scheduleInWords(timer));
  return h('li.lane', { 'data-key': timer.name, onkeydown: stepThroughMarks },
    h('div.label', {}, timerLink(timer.name),
      isOrdinary ? standing : stateBadges(timer)),
    h('div.track', {},
      forgotten > 0 && h('span.forgotten', { style: `width: ${forgotten}%` },
        forgotten > 2 * noteWidth && 'older runs are not kept'),
      marks));
}

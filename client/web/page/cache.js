// What keeps an open page cheap for the daemon. A timer's runs and dates are asked for again only
// when the timer has changed. A question that searches every timer is put after the screen is
// drawn, and the longer it takes, the longer it rests.

import { call, ifAbsent, ifRefused, session } from './api.js';

/** @import { History, Timer } from './api.js' */

const MOST_KEPT = 200;
const REST_FOR_EACH_MS = 10;

/** @type {Map<string, {version: string, value: any}>} */
const kept = new Map();
/** @type {Map<string, {value?: any, staleAt: number, load: () => Promise<any>}>} */
const surveys = new Map();
/** @type {Set<string>} */
const wanted = new Set();

/**
 * @template T
 * @param {string} key @param {unknown[]} marks @param {() => Promise<T>} load
 * @returns {Promise<T>}
 */
async function untilChanged(key, marks, load) {
  const version = JSON.stringify(marks);
  const known = kept.get(key);
  const entry = known?.version === version ? known : { version, value: await load() };
  kept.delete(key);
  kept.set(key, entry);
  if (kept.size > MOST_KEPT) kept.delete([...kept.keys()][0]);
  return entry.value;
}

/** @param {Timer} timer @returns {Promise<History>} */
export async function historyOf({ name, id, history, last_run: run, last_skip: skip }) {
  const none = { runs: [], skips: [] };
  if (!run && !skip) return none;
  return untilChanged(`runs ${name}`, [id, history, run, skip],
    async () => await call('timer.runs', { name }).catch(ifAbsent) ?? none);
}

/**
 * Its next dates, at most `count`, after `from` if that is still to come.
 * @param {Timer} timer @param {number} count @param {number} from
 * @returns {Promise<number[]>}
 */
export async function datesOf(timer, count, from = 0) {
  if (timer.due === null || !['realtime', 'boottime', 'monotonic'].includes(timer.clock)) return [];
  const params = { name: timer.name, count, from: from > session.now ? from : undefined };
  // The minute stands for edits that change only later dates.
  const minute = Math.floor(Date.now() / 60000);
  const marks = [timer.id, Math.round(timer.due), timer.words, params, minute];
  return untilChanged(`dates ${timer.name}`, marks,
    async () => (await call('schedule.preview', params).catch(ifRefused))?.times ?? []);
}

/**
 * The latest answer to a costly question, if there has been one.
 * @template T
 * @param {string} key @param {() => Promise<T>} load
 * @returns {T | undefined}
 */
export function survey(key, load) {
  wanted.add(key);
  if (!surveys.has(key)) surveys.set(key, { staleAt: 0, load });
  return surveys.get(key)?.value;
}

/** Puts the questions of the last drawing again, and says whether an answer has changed. */
export async function renewSurveys() {
  const keys = new Set(wanted);
  wanted.clear();
  let changed = false;
  for (const [key, entry] of surveys) {
    if (!keys.has(key)) surveys.delete(key);
    if (!keys.has(key) || performance.now() < entry.staleAt) continue;
    const began = performance.now();
    entry.staleAt = Infinity;
    const value = await entry.load();
    entry.staleAt = performance.now() + REST_FOR_EACH_MS * (performance.now() - began);
    changed = changed || JSON.stringify(value) !== JSON.stringify(entry.value);
    entry.value = value;
  }
  return changed;
}

/** After a change of our own, or a loss of the daemon. */
export function distrustCache() {
  kept.clear();
  for (const entry of surveys.values()) entry.staleAt = 0;
}

export function knownProblems() {
  return survey('problems', () => call('web.problems'));
}

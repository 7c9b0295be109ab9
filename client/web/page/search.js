// The search, the filter and the pages that the list and the timeline share.

import { call, findTimers } from './api.js';
import { h } from './dom.js';
import { count, digits } from './format.js';
import { howToBegin } from './overview.js';
import { currentRoute, go, urlOf } from './route.js';

/** @import { Route } from './route.js' */

const MOST_FOUND = 500;
const PAGE_ROWS = 50;

/** @type {Map<string, [string, import('../../node/protocol').TimerListOptions]>} */
const FILTERS = new Map([
  ['', ['All timers', {}]],
  ['troubled', ['In trouble', { troubled: true }]],
  ['waiting', ['With an open job', { state: 'waiting' }]],
  ['failed', ['Given up', { state: 'failed' }]],
  ['paused', ['Paused', { state: 'paused' }]],
  ['history', ['With a history', { history: true }]],
]);

/** @param {Route} change @param {boolean} replaces */
function narrow(change, replaces) {
  go(urlOf({ ...currentRoute(), ...change, page: '' }), replaces);
}

/** @param {Route} route */
export function searchControls({ q = '', show = '' }) {
  return [
    h('input', {
      id: 'search', type: 'search', value: q, maxlength: 80, placeholder: 'Search names',
      'aria-label': 'Search names', autocapitalize: 'none', spellcheck: 'false',
      // Back leaves a search in one step, and not a letter at a time.
      oninput: (event) => narrow({ q: event.target.value }, Boolean(currentRoute().q)),
    }),
    h('select', {
      'aria-label': 'Filter', onchange: (event) => narrow({ show: event.target.value }, false),
    }, [...FILTERS].map(([value, [label]]) =>
      h('option', { value, selected: value === show }, label))),
  ];
}

/**
 * One page of the timers that the route asks for, and what to put under them.
 * @param {Route} route @param {AbortSignal} signal
 */
export async function search(route, signal) {
  const text = route.q?.trim() ?? '';
  const match = text.includes('*') ? text : `*${text}*`;
  const total = (await call('daemon.stats')).timers;
  if (total === 0) return { timers: [], footer: howToBegin() };
  const soonest = total > MOST_FOUND && !text && !route.show;
  const { timers, more } = await findTimers(
    soonest ? { soonest } : { match, ...FILTERS.get(route.show ?? '')?.[1] }, MOST_FOUND, signal);

  const pages = Math.ceil(timers.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(Math.floor(Number(route.page)) || 1, pages));
  const turn = (/** @type {number} */ to, /** @type {string} */ label) => to >= 1 && to <= pages &&
    h('a.button', { 'data-key': label, href: urlOf({ ...route, page: String(to) }) }, label);
  const summary = timers.length === 0 ? 'No timer matches. Capital letters count.'
    : soonest ? `The ${timers.length} soonest of ${digits(total)} timers. Search to see others.`
      : more ? `More than ${MOST_FOUND} timers match. Narrow the search to see the others.`
        : `${count(timers.length, 'timer')}.`;
  return {
    timers: timers.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS),
    footer: h('div.pages', {},
      h('span.soft.grow', {}, summary, pages > 1 && ` Page ${page} of ${pages}.`),
      turn(page - 1, 'Previous'), turn(page + 1, 'Next')),
  };
}

// All that says what is shown is in the URL's query, so reload, Back and bookmarks work.

import { h } from './dom.js';
import { visible } from './format.js';

/**
 * @typedef {Partial<Record<'view' | 'timer' | 'run' | 'queue' | 'q' | 'show' | 'span' | 'at' |
 *   'page', string>>} Route
 * @typedef {{title: string, content: import('./dom.js').Child[]}} Screen
 * @typedef {(route: Route, signal: AbortSignal) => Promise<Screen>} View
 */

/** @returns {Route} */
export function currentRoute() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/** @param {Route} route */
export function urlOf(route) {
  const query = new URLSearchParams(Object.entries(route).filter(([, value]) => value)).toString();
  return query ? `/?${query}` : '/';
}

export function requestRedraw() {
  dispatchEvent(new Event('redraw'));
}

/** @param {string} url @param {boolean} replaces the current entry of the browser's history */
export function go(url, replaces = false) {
  history[replaces ? 'replaceState' : 'pushState'](null, '', url);
  requestRedraw();
}

/**
 * What a URL calls one of a timer's runs or skips, whose `id` is only the timer's.
 * @param {{seq: number, due: number, ended?: number, attempt?: number}} entry
 */
export function entryKey({ seq, due, ended, attempt }) {
  return ended === undefined ? `skip-${seq}-${Math.floor(due)}` : `run-${seq}-${attempt}-${ended}`;
}

/** @param {string} name */
export function timerLink(name) {
  return h('a.name', { href: urlOf({ timer: name }) }, visible(name));
}

/** @param {string} name */
export function queueLink(name) {
  return h('a.name', { href: urlOf({ view: 'queues', queue: name }) }, visible(name));
}

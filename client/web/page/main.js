// The page polls: it draws the view that the URL names, rests, and draws it again. So it costs the
// same however many timers fire, and has nothing to restore after a loss. A slow drawing earns a
// longer rest, and a hidden page asks for nothing.

import { adoptToken, call, Refusal, session } from './api.js';
import { distrustCache, knownProblems, renewSurveys } from './cache.js';
import { byId, h, patch } from './dom.js';
import { capital, moment, visible, zone } from './format.js';
import { overview } from './overview.js';
import { queueView } from './queues.js';
import { currentRoute, go, urlOf } from './route.js';
import { timeline } from './timeline.js';
import { timerPage } from './timer.js';
import { timerList } from './timers.js';

/** @import { Route } from './route.js' */

const LEAST_REST_MS = 1000;
const MOST_REST_MS = 30000;
const REST_FOR_EACH_MS = 4;

const TABS = [
  { name: '', label: 'Overview', view: overview },
  { name: 'timeline', label: 'Timeline', view: timeline },
  { name: 'timers', label: 'Timers', view: timerList },
  { name: 'queues', label: 'Queues', view: queueView },
];

let drawing = new AbortController();
let restTimer = 0;
/** @type {Route | undefined} */
let shown;

/** @param {Route} route */
function tabOf(route) {
  return TABS.find(({ name }) => name === (route.timer ? 'timers' : route.view)) ?? TABS[0];
}

/** @param {Route} route @param {boolean} isLive */
function drawHeader(route, isLive) {
  const found = knownProblems();
  const problems = found?.problems.length ? `${found.problems.length}${found.more ? '+' : ''}` : '';
  patch(byId('top'),
    h('a.brand', { href: '/' }, h('img', { src: '/icon.svg', alt: '' }), 'timerd'),
    h('nav', {}, TABS.map((tab) => h('a', {
      href: urlOf({ view: tab.name }), 'aria-current': tab === tabOf(route) && 'page',
    }, tab.label, tab.view === overview && problems &&
      h('span.count', { 'aria-label': `, ${problems} wrong` }, problems)))),
    h('span.soft.pulse', {}, session.namespace && session.readOnly && 'Read-only · ',
      isLive ? 'Live' : 'Not live'));
  return problems;
}

/** Takes the reader to the top of a new page, or to the run that a link named.
 * @param {Route} route */
function arrive(route) {
  if (shown && (shown.view !== route.view || shown.timer !== route.timer ||
    shown.queue !== route.queue || shown.page !== route.page)) {
    byId('view').focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  if (route.run && route.run !== shown?.run) {
    const run = document.getElementById(route.run);
    run?.scrollIntoView({ block: 'center' });
    run?.querySelector('summary')?.focus();
  }
  shown = route;
}

/** @param {AbortSignal} signal */
async function draw(signal) {
  const route = currentRoute();
  const [own, info] = await Promise.all([call('web.session'), call('daemon.info')]);
  Object.assign(session,
    { namespace: own.namespace, zone: own.zone ?? '', readOnly: !!own.read_only, now: info.now });
  const { title, content } = await (route.timer ? timerPage : tabOf(route).view)(route, signal);
  signal.throwIfAborted();
  const problems = drawHeader(route, true);
  document.title = `${problems ? `(${problems}) ` : ''}${title} · timerd`;
  document.body.classList.remove('stale');
  patch(byId('banner'));
  patch(byId('view'), ...content);
  const place = info.fleet
    ? `fleet ${info.fleet.name}, active on ${info.fleet.active?.host}` : session.namespace;
  patch(byId('foot'), visible(`Times are in ${zone} · ${place} · timerd ${info.version}`));
  arrive(route);
}

/** @param {unknown} error */
function drawFailure(error) {
  const status = error instanceof Refusal ? error.status : undefined;
  const message = visible(capital(/** @type {Error} */ (error).message));
  const [what, advice] =
    status === 401 ? ['This page needs its token.', 'Open the URL that timerctl web printed.']
      : status === 0 ? ['Lost the server.', 'Is timerctl web still running? Trying again.']
        : status === 503 ? ['Lost the daemon.', `${message}. Trying again.`]
          : [status === 409 ? 'The daemon refuses.' : 'This cannot be shown.', `${message}.`];
  drawHeader(currentRoute(), false);
  document.body.classList.add('stale');
  patch(byId('banner'), h('p', {}, h('strong', {}, what), ` ${advice}`,
    shown && ` What you see is from ${moment(session.now)}.`));
}

async function refresh() {
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  clearTimeout(restTimer);
  let rest = LEAST_REST_MS;
  try {
    const began = performance.now();
    await draw(signal);
    // A timer's page searches nothing, and its live output should not lag.
    if (!shown?.timer) rest += REST_FOR_EACH_MS * (performance.now() - began);
    if (await renewSurveys()) await draw(signal);
  } catch (error) {
    if (error instanceof Refusal) distrustCache();
    if (!signal.aborted) drawFailure(error);
  }
  if (!signal.aborted && !document.hidden) {
    restTimer = setTimeout(refresh, Math.min(rest, MOST_REST_MS));
  }
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element && event.target.closest('a');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href, link.href === location.href);
}

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const search = document.getElementById('search');
  if (event.key !== '/' || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
}

function start() {
  adoptToken();
  // A search box that has the focus keeps its text, which would be wrong after Back.
  document.getElementById('search')?.blur();
  refresh();
}

addEventListener('click', followLink);
addEventListener('keydown', focusSearch);
addEventListener('redraw', refresh);
addEventListener('popstate', start);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
start();

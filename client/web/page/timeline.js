// The timeline: a lane for each timer, over an hour, a day or a week.

import { session } from './api.js';
import { h } from './dom.js';
import { clockTime, DAY, HOUR, MINUTE, moment, weekday, zone } from './format.js';
import { KINDS, lane, percent } from './lanes.js';
import { urlOf } from './route.js';
import { search, searchControls } from './search.js';

/** @import { Period } from './lanes.js' */
/** @import { Route } from './route.js' */

const SPANS = [
  { name: 'hour', length: HOUR, tick: 10 * MINUTE },
  { name: 'day', length: DAY, tick: 3 * HOUR },
  { name: 'week', length: 7 * DAY, tick: DAY },
];
const PART_PAST = 0.75;
const LATEST = Date.UTC(2199, 0) / 1000;

/** Round times on the local clock, whose days may not have 24 hours.
 * @param {Period} period @param {number} tick */
function ticksOf({ from, to }, tick) {
  const step = Math.min(tick, 15 * MINUTE);
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time < to; time += step) {
    const local = new Date(time * 1000);
    const ofDay = local.getHours() * HOUR + local.getMinutes() * MINUTE;
    if (tick === step || ofDay % tick === 0) {
      ticks.push({ time, label: ofDay === 0 ? weekday(time) : clockTime(time) });
    }
  }
  return ticks;
}

/** @param {Period} period @param {number} tick */
function axis(period, tick) {
  const at = (/** @type {number} */ time) => ({ style: `left: ${percent(period, time)}%` });
  const hasNow = session.now >= period.from && session.now <= period.to;
  return h('div.axis', { 'aria-hidden': 'true' },
    h('div.future', at(session.now)),
    ticksOf(period, tick).map(({ time, label }) =>
      h('div.tick', at(time), percent(period, time) < 95 && h('span', {}, label))),
    hasNow && h('div.now', at(session.now), h('span', {}, 'now')));
}

/** @param {Route} route @param {typeof SPANS[0]} span @param {number} at */
function periodControls(route, span, at) {
  /** @param {string} label @param {Route} change @param {boolean} isCurrent */
  const link = (label, change, isCurrent = false) => h('a.button',
    { href: urlOf({ ...route, ...change }), 'aria-current': isCurrent && 'true' }, label);
  const moved = (/** @type {number} */ by) => ({ at: String(Math.round(at + by * span.length)) });
  return [
    h('div.segments', { role: 'group', 'aria-label': 'Length' }, SPANS.map(({ name }) =>
      link(name[0].toUpperCase() + name.slice(1), { span: name }, name === span.name))),
    h('div.segments', { role: 'group', 'aria-label': 'Time' },
      link('Earlier', moved(-0.5)), link('Now', { at: '' }, !route.at), link('Later', moved(0.5))),
  ];
}

/** @type {import('./route.js').View} */
export async function timeline(route, signal) {
  const span = SPANS.find(({ name }) => name === route.span) ?? SPANS[1];
  const at = Number(route.at) > 0 && Number(route.at) < LATEST ? Number(route.at) : session.now;
  const period = { from: at - PART_PAST * span.length, to: at + (1 - PART_PAST) * span.length };
  const { timers, footer } = await search(route, signal);
  signal.throwIfAborted();
  const lanes = await Promise.all(timers.map((timer) => lane(timer, period)));
  const minute = (/** @type {number} */ time) => moment(time - time % MINUTE);
  return {
    title: 'Timeline',
    content: [
      h('div.toolbar', { 'data-key': 'tools' }, h('h1', {}, 'Timeline'), searchControls(route),
        periodControls(route, span, at)),
      lanes.length > 0 && h('div.card', { 'data-key': 'chart' },
        h('div.caption', {},
          h('span.grow', {}, `${minute(period.from)} to ${minute(period.to)}, ${zone}`),
          h('ul.legend', {}, Object.entries(KINDS).map(([kind, label]) =>
            h('li', {}, h('span.sample', {}, h(`span.mark.${kind}`)), label)))),
        h('div.chart', {}, axis(period, span.tick), h('ul', {}, lanes))),
      footer,
    ],
  };
}

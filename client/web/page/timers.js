// The list of timers.

import { h, table } from './dom.js';
import { timerLink } from './route.js';
import { scheduleInWords } from './schedule.js';
import { search, searchControls } from './search.js';
import { lastRun, nextInWords, stateBadges } from './status.js';

/** @type {import('./route.js').View} */
export async function timerList(route, signal) {
  const { timers, footer } = await search(route, signal);
  const rows = timers.map((timer) => ({
    key: timer.name,
    cells: [timerLink(timer.name), stateBadges(timer), scheduleInWords(timer), nextInWords(timer),
      lastRun(timer)],
  }));
  return {
    title: 'Timers',
    content: [
      h('div.toolbar', { 'data-key': 'tools' }, h('h1', {}, 'Timers'), searchControls(route)),
      rows.length > 0 && h('div.card', { 'data-key': 'list' },
        table(['Name', 'State', 'Schedule', 'Next', 'Last run'], rows)),
      footer,
    ],
  };
}

'use strict';
// bench.js [TIMERS]: how long the page takes among a million timers, in a browser that is running.
/* global globalThis */

const net = require('net');
const readline = require('readline');
const { performance } = require('perf_hooks');

const { PATIENCE_MS, Site, launchBrowser } = require('./support');

const TIMERS = Number(process.argv[2] ?? 1e6);
const AT_ONCE = 5000;
const ROUNDS = 5;

const nameOf = (number) => `order/${String(number).padStart(10, '0')}`;

async function fill(site) {
  const socket = net.connect(site.env.TIMERD_SOCKET);
  const replies = readline.createInterface({ input: socket })[Symbol.asyncIterator]();
  const send = (method, params, id) =>
    `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
  for (let set = 0; set < TIMERS;) {
    let lines = '';
    for (let i = 0; i < AT_ONCE && set < TIMERS; i++, set++) {
      lines += send('timer.set',
        { name: nameOf(set), after: 86400 + set, queue: 'orders', lifetime: 'memory' });
    }
    socket.write(lines + send('daemon.info', {}, 1));
    await replies.next();
  }
  socket.end();
  if (site.call('daemon.stats').timers !== TIMERS) throw new Error('not all timers were set');
}

async function measure(site, browser) {
  const web = await site.startWeb();
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const figures = {};
  let began;
  // Playwright's own waits look only every half second.
  const note = async (what, text) => {
    await page.waitForFunction((wanted) => globalThis.document.body.textContent.includes(wanted),
      text, { polling: 10 });
    figures[what] = [...figures[what] ?? [], Math.round(performance.now() - began)];
  };
  for (let round = 0; round < ROUNDS; round++) {
    await page.goto('about:blank');
    began = performance.now();
    await page.goto(web.url.href, { waitUntil: 'commit' });
    await note('the first screen', 'Coming up');
    await note('the same, with every timer checked', 'All is well');
    began = performance.now();
    await page.goto(`${web.url.origin}/?view=timeline`, { waitUntil: 'commit' });
    await note('the timeline', 'soonest of');
    began = performance.now();
    await page.fill('#search', nameOf(TIMERS - 1 - round).slice(-7));
    await note('a search through all', nameOf(TIMERS - 1 - round));
  }
  for (const [what, times] of Object.entries(figures)) {
    times.sort((a, b) => a - b);
    console.log(`${what}: ${times[ROUNDS >> 1]} ms (${times[0]}–${times[ROUNDS - 1]})`);
  }
}

async function main() {
  const site = new Site();
  const browser = await launchBrowser();
  try {
    await site.startDaemon();
    await fill(site);
    await measure(site, browser);
  } finally {
    await browser.close();
    await site.end();
  }
}

main();

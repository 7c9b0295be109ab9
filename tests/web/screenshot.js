'use strict';
// Makes docs/web.png from the demo's week:
//   tests/web/run build/daemon/timerd build/client/cli/timerctl screenshot.js

const path = require('path');

const { firstLine, launchBrowser, start } = require('./support');

const ZONE = 'Europe/Berlin';
const docs = path.join(__dirname, '../../docs');

async function main() {
  const demo = start(path.join(docs, 'demo-web'), ['2027-03-10T12:40:00+01:00'], { TZ: ZONE });
  try {
    const url = new URL(await firstLine(demo));
    url.search = 'view=timeline';
    const browser = await launchBrowser();
    const viewport = { width: 1200, height: 800 };
    const page = await browser.newPage({ timezoneId: ZONE, viewport });
    await page.goto(url.href);
    await page.waitForSelector('nav .count');
    await page.screenshot({ path: path.join(docs, 'web.png') });
    await browser.close();
  } finally {
    await demo.stop();
  }
}

main();

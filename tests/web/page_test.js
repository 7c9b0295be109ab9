'use strict';
// The page in Chromium, with a real daemon and runner. The tests share them, and go in order.

const assert = require('assert/strict');
const fs = require('fs');
const path = require('path');

const { Site, openPage, requireChromium, runTests, test, until } = require('./support');

requireChromium();

const MARKUP = '<img src=x onerror=alert(1)> & "é"';
const site = new Site();
let page, web;

const open = (query) => page.goto(`${web.url.origin}/?${new URLSearchParams(query)}`);
const see = (text, within) => page.see(text, within);
const press = (name, within = 'main') =>
  page.locator(within).getByRole('button', { name, exact: true }).press('Enter');
const follow = (name) => page.getByRole('link', { name }).first().press('Enter');
const timer = (name) => site.call('timer.get', { name });
const seeRows = (names) => until(async () =>
  String(await page.locator('td a.name').allTextContents()) === String(names));
const flag = (name) => path.join(site.folder, name);

test('it asks for the token, takes it out of the address bar, and says how to begin', async () => {
  await page.goto(web.url.origin);
  await see('This page needs its token');
  await page.goto(web.url.href);
  await see('timerctl set tea 3m');
  assert.equal(page.url(), `${web.url.origin}/`);
  assert.deepEqual(await page.context().cookies(), []);
  await see('Times are in Asia/Tehran');
});

test('a problem appears by itself and leads to its cause, all as text', async () => {
  site.ctl('set', MARKUP, '--cron', '0 3 1 * *', '--tz', 'Europe/Berlin', '--env', 'KEY=hunter2',
    '--description', MARKUP, '--', 'sh', '-c', 'echo "<b>disk full</b>"; test -e "$0"',
    flag('mended'));
  site.call('timer.set', { name: 'next', follows: MARKUP, queue: 'mail', history: 5 });
  site.ctl('trigger', MARKUP);
  await see('<b>disk full</b>', '.problems');
  await follow(MARKUP);
  await see('<b>disk full</b>', 'details');
  await see('At 03:00 on day 1 of each month (Europe/Berlin)');
  await see('next', '.chain');
  await see('KEY', '.facts');
  assert.equal(await page.locator('.dates li').count(), 5);
  assert.equal(await page.locator('main img, main b').count(), 0);
  assert.doesNotMatch(await page.content(), /hunter2/);
});

test('a failing timer\'s lane says so, even in a period without the failure', async () => {
  await open({ view: 'timeline', span: 'hour', at: 1000000000 });
  await see('failed (exit 1)', '.lane .label');
  await page.goBack();
});

test('retry, pause and resume work by keyboard, which keeps its place', async () => {
  fs.writeFileSync(flag('mended'), '');
  await press('Retry');
  await see('Of the last 2 runs');
  assert.equal(timer(MARKUP).last_run.ok, true);
  assert.equal(await page.locator('details[open]').count(), 1);
  await press('Pause');
  await see('paused', '.title');
  assert.equal(timer(MARKUP).paused, true);
  await page.keyboard.press('Enter');
  await see('scheduled', '.title');
});

test('the timeline has runs, skips, jobs and dates, and its marks lead to them', async () => {
  site.ctl('set', 'hourly', '--every', '1h');
  await open({ view: 'timeline' });
  for (const kind of ['ok', 'failed', 'waiting']) await page.waitForSelector(`a.mark.${kind}`);
  await see('upstream', '.lane');
  assert.ok([5, 6].includes(await page.locator('[data-key=hourly] .coming').count()));
  await page.getByRole('link', { name: MARKUP }).press('ArrowRight');
  assert.match(await page.locator(':focus').getAttribute('aria-label'), /failed \(exit 1\)/);
  await page.keyboard.press('Enter');
  await see('failed (exit 1)', 'details[open]');
  await page.goBack();
  await follow('Hour');
  await until(async () => await page.locator('[data-key=hourly] .coming').count() === 0);
});

test('search and filters survive reload and Back', async () => {
  await follow('Timers');
  await seeRows([MARKUP, 'hourly', 'next']);
  await page.keyboard.type('/our');
  await seeRows(['hourly']);
  await page.reload();
  await seeRows(['hourly']);
  assert.equal(await page.inputValue('#search'), 'our');
  await page.goBack();
  await seeRows([MARKUP, 'hourly', 'next']);
  await page.selectOption('select', 'waiting');
  await seeRows(['next']);
});

test('output is live and whole, and kill and cancel ask first', async () => {
  site.ctl('set', 'long', '1h', '--', 'sh', '-c',
    'for word in é1 é2 é3; do echo $word; sleep 0.3; done; exec sleep 600');
  await open({ timer: 'long' });
  await press('Run now');
  await see('é3', '.live');
  assert.equal(await page.textContent('.live'), 'é1\né2\né3\n');
  await press('Kill run');
  await page.keyboard.press('Escape');
  await press('Cancel timer');
  await press('Go back', 'dialog');
  assert.equal(timer('long').job.state, 'assigned');
  await press('Kill run');
  await press('Kill run', 'dialog');
  await see('aborted', 'summary');
  await press('Cancel timer');
  await press('Cancel timer', 'dialog');
  await see('There is no such timer');
});

test('a queue says why jobs wait, and its failed ones are retried or discarded', async () => {
  for (const name of ['a', 'b']) {
    site.call('timer.set', { name, after: 0, queue: 'mail' });
    await until(() => site.call('timer.abort', { name }).count === 1);
  }
  site.call('queue.set', { queue: 'mail', concurrency: 4 });
  await open({ view: 'queues' });
  await see('4 at once');
  await follow('mail');
  await see('There is no worker');
  await press('Retry', 'tr[data-key=a]');
  await until(() => timer('a').state === 'waiting');
  await see('Retrying a');
  await press('Discard', 'tr[data-key=b]');
  await press('Discard', 'dialog');
  await see('Discarded b');
  assert.equal(site.tryTo('get', 'b').status, 3);
  await press('Pause');
  await see('Its queue is paused');
});

test('no screen is wider than a phone, and each has a dark form', async () => {
  site.ctl('set', 'w'.repeat(255), '1h', '--payload', 'p'.repeat(500));
  await page.setViewportSize({ width: 360, height: 700 });
  await page.emulateMedia({ colorScheme: 'dark' });
  for (const query of [{}, { view: 'timeline' }, { view: 'timers' }, { timer: MARKUP },
    { timer: 'w'.repeat(255) }, { view: 'queues', queue: 'mail' }]) {
    await open(query);
    await page.waitForSelector('.card');
    assert.equal(await page.locator('html').evaluate((html) => html.scrollWidth), 360);
  }
  const colour = await page.locator('body').evaluate((body) =>
    body.ownerDocument.defaultView.getComputedStyle(body).backgroundColor);
  assert.ok(colour.match(/\d+/g).every((part) => part < 64), colour);
});

test('cron is put into words only where they are exact', async () => {
  const cases = {
    '*/15 * * * *': 'every 15 minutes', '0 7 * * 1-5': 'at 07:00 on Monday to Friday',
    '5 */6 * * sun': 'every 6 hours at :05 on Sunday', '*/7 * * * *': null, '0 */5 * * *': null,
    '0 0 1 * 1': null, '0 0 1 1 *': null, '0 0 * * 5#2': null, '* 3 * * *': null,
  };
  assert.deepEqual(await page.evaluate(`import('/schedule.js').then(({ cronInWords }) =>
    ${JSON.stringify(Object.keys(cases))}.map((cron) => cronInWords(cron) ?? null))`),
  Object.values(cases));
});

test('it says when the daemon is lost, and recovers', async () => {
  await site.daemon.stop();
  await see('Lost the daemon');
  await site.startDaemon();
  await page.getByText('Lost the daemon').waitFor({ state: 'detached' });
});

test('a read-only page has no buttons, and says when its server is gone', async () => {
  web = await site.startWeb('--read-only');
  await page.goto(`${web.url.origin}/?timer=hourly${web.url.hash}`);
  await see('Every 1h');
  await see('Read-only');
  assert.equal(await page.locator('main button').count(), 0);
  assert.equal(await web.child.stop(), 0);
  await see('Lost the server');
});

test('nothing was thrown, broke the policy or was asked of another host', () => {
  assert.deepEqual(page.faults, []);
});

runTests(async () => {
  await site.startDaemon();
  site.start('timerctl', 'runner').stdout.resume();
  web = await site.startWeb();
  page = await openPage({ timezoneId: 'Asia/Tehran' });
}, async () => {
  await page?.context().browser().close();
  await site.end();
});

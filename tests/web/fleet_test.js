'use strict';
// The page of a fleet, served through a standby, in Chromium. It needs $TIMERD_DATABASE.

const assert = require('assert/strict');
const fs = require('fs');

const { Site, openPage, requireChromium, runTests, test, until } = require('./support');

requireChromium();

const [active, standby] = [new Site(), new Site()];
let page, web;

const timer = () => standby.call('timer.get', { name: 'long' });
const press = (name, within = 'main') =>
  page.locator(within).getByRole('button', { name, exact: true }).click();

test('through a standby, it shows and steers what another host has set', async () => {
  active.ctl('set', 'long', '--every', '1h', '--', 'sh', '-c',
    'echo before; until test -e "$0"; do sleep 0.1; done; echo after; exec sleep 600',
    `${standby.folder}/go-on`);
  await page.goto(`${web.url.origin}/?timer=long${web.url.hash}`);
  await page.see('fleet shop, active on');
  await press('Run now');
  await page.see('before', '.live');
});

test('after a takeover, the same page goes on with the run\'s output, and can end it', async () => {
  active.daemon.kill('SIGKILL');
  await until(() => standby.tryTo('status').stdout.includes(`pid ${standby.daemon.pid}\n`));
  fs.writeFileSync(`${standby.folder}/go-on`, '');
  await page.see('after', '.live');
  assert.equal(await page.textContent('.live'), 'before\nafter\n');
  await press('Kill run');
  await press('Kill run', 'dialog');
  await page.see('aborted', 'summary');
  assert.equal(timer().last_run.failure, 'aborted');
});

test('the overview tells of the host that has vanished', async () => {
  await page.getByRole('link', { name: 'Overview' }).click();
  await page.see(`(pid ${active.daemon.pid}) is not ready`, '.problems');
  assert.deepEqual(page.faults, []);
});

runTests(async () => {
  await active.joinFleet('shop');
  await standby.joinFleet('shop');
  assert.equal(standby.call('daemon.info').fleet.active.pid, active.daemon.pid);
  standby.start('timerctl', 'runner', '--shared').stdout.resume();
  web = await standby.startWeb();
  page = await openPage();
}, async () => {
  await page?.context().browser().close();
  standby.tryTo('kill', 'long');
  await active.end();
  await standby.end();
});

'use strict';
// What is particular to the Node package.

const assert = require('assert/strict');
const { execFileSync } = require('child_process');
const { test } = require('node:test');

const { TimerdError, Worker, connect, sqlRequest } = require('../../client/node');
const { startDaemon } = require('../../client/node/testing');

async function withDaemon(work) {
  const daemon = await startDaemon();
  try {
    await work(daemon);
  } finally {
    await daemon.close();
  }
}

test('a month passes on fake time', () => withDaemon(async ({ socket, timers, advance }) => {
  const expired = [];
  const worker = new Worker('expiry', (job) => void expired.push(job.payload), { socket });
  await worker.ready;
  await timers.set('order/1', { at: new Date('2030-01-31T00:00Z'), queue: 'expiry', payload: 1 });
  await advance('29d');
  assert.deepEqual(expired, []);
  assert.equal(await advance({ to: new Date('2030-01-31T00:00Z') }), 1);
  assert.deepEqual(expired, [1]);
  await worker.close();
}));

test('methods take what they need in order', () => withDaemon(async ({ timers }) => {
  await timers.set('g/a', { after: 60 });
  assert.equal((await timers.shift('g/a', '1m')).remaining, 120);
  assert.equal((await timers.groupPause('g')).count, 1);
  assert.equal((await timers.cancel(null, { match: 'g/*' })).count, 1);
  await assert.rejects(timers.get('g/a'), { name: 'TimerdError', kind: 'not_found' });
}));

test('a value that JSON would drop is refused', () => withDaemon(async ({ timers }) => {
  for (const until of [new Date('never'), NaN, Infinity]) {
    const refusal = { kind: 'invalid_params', param: 'until' };
    await assert.rejects(timers.set('a', { every: 60, until }), refusal);
    await assert.rejects(sqlRequest(null, 'shop', 'timer.set', { name: 'a', until }), refusal);
  }
  await timers.set('a', { every: 60, until: null });
}));

test('a signal ends a subscription and a wait', () => withDaemon(async ({ timers, advance }) => {
  const stop = new AbortController();
  const events = await timers.subscribe('*', { signal: stop.signal });
  await timers.setMany(Array.from({ length: 3000 }, (_, i) => ({ name: `t${i}`, after: 1 })));
  await advance(1);
  let heard = 0;
  const waiting = timers.run('a', { after: '1h', queue: 'q', timeout: 60, signal: stop.signal });
  const ending = assert.rejects(waiting, { name: 'AbortError' });
  for await (const event of events) {
    assert.equal(event.name, `t${heard}`);
    if (++heard === 3000) stop.abort();
  }
  await ending;
}));

test('a refused worker and a missing daemon say why', () => withDaemon(async ({ socket }) => {
  const worker = new Worker('no*name', () => {}, { socket, onError() {} });
  await assert.rejects(worker.ready, { kind: 'invalid_params', param: 'queue' });
  await assert.rejects(connect(`${socket}-none`), TimerdError);
}));

test('an idle client lets the process end', () => withDaemon(async ({ socket, timers }) => {
  const script = `require(${JSON.stringify(require.resolve('../../client/node'))}).connect()
    .then((timers) => timers.set('a', { after: 5 }).then(() => timers.set('b', { after: 5 })))`;
  execFileSync(process.execPath, ['-e', script], { env: { TIMERD_SOCKET: socket } });
  assert.equal((await timers.get('b')).remaining, 5);
}));

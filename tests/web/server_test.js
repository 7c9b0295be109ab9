'use strict';
// The server's guards, over plain HTTP.

const assert = require('assert/strict');
const { once } = require('events');
const fs = require('fs');
const net = require('net');
const path = require('path');

const { runTests, Site, test, until } = require('./support');

const site = new Site();
let web;

function connect(server = web) {
  const socket = net.connect(server.path ?? { host: '127.0.0.1', port: server.url.port });
  socket.received = '';
  socket.setEncoding('utf8').on('data', (text) => { socket.received += text; });
  socket.on('error', () => {});
  socket.gone = new Promise((resolve) => socket.on('close', resolve));
  return socket;
}

/** Every reply of every test is held to the policy. */
async function exchange(text, server) {
  const socket = connect(server);
  socket.write(text);
  await socket.gone;
  const [head, ...body] = socket.received.replace(/^HTTP\S+ 100 .*\r\n\r\n/, '').split('\r\n\r\n');
  assert.match(head, /^Content-Security-Policy: default-src 'none';/m);
  assert.doesNotMatch(head, /unsafe-|Set-Cookie|Access-Control/i);
  return { status: Number(head.split(' ')[1]), head, body: body.join('\r\n\r\n') };
}

function request(line, headers = {}, body = '', server = web) {
  const all = { Host: server.url.host, 'Content-Length': Buffer.byteLength(body), ...headers };
  const lines = Object.entries(all).filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${value}\r\n`);
  return exchange(`${line} HTTP/1.1\r\n${lines.join('')}\r\n${body}`, server);
}

function api(method, params = {}, headers = {}, server = web) {
  return request(`POST /api/${method}`, { Authorization: `Bearer ${server.token}`, ...headers },
    typeof params === 'string' ? params : JSON.stringify(params), server);
}

const statusOf = async (reply) => (await reply).status;
const resultOf = async (reply) => JSON.parse((await reply).body);

test('every file of the page is served, and nothing else', async () => {
  const folder = path.join(__dirname, '../../client/web/page');
  for (const name of fs.readdirSync(folder)) {
    assert.equal((await request(`GET /${name}`)).body,
      fs.readFileSync(path.join(folder, name), 'utf8'), name);
  }
  assert.match((await request('GET /?view=timeline')).head, /text\/html/);
  assert.equal(await statusOf(request('GET /../meson.build')), 404);
  assert.equal(await statusOf(request('POST /')), 405);
});

test('data needs the token, in its header', async () => {
  assert.match(web.token, /^[0-9a-f]{48}$/);
  assert.equal(await statusOf(api('daemon.info')), 200);
  const last = web.token.endsWith('0') ? '1' : '0';
  for (const wrong of [undefined, 'Bearer ', `Bearer ${web.token.slice(0, -1)}`,
    `Bearer ${web.token.slice(0, -1)}${last}`, `Bearer ${web.token}0`]) {
    for (const method of ['daemon.info', 'web.session', `timer.list?token=${web.token}`]) {
      assert.equal(await statusOf(api(method, {}, { Authorization: wrong })), 401);
    }
  }
});

test('Host must be loopback, on any port, and Origin must agree', async () => {
  for (const Host of ['localhost:9', '127.0.0.1', '[::1]:8400']) {
    assert.equal(await statusOf(api('daemon.info', {}, { Host, Origin: `http://${Host}` })), 200);
  }
  for (const Host of [undefined, 'other.test', 'localhost.other.test', '127.0.0.1:1.other.test']) {
    assert.equal(await statusOf(api('daemon.info', {}, { Host })), 403);
    assert.equal(await statusOf(request('GET /', { Host })), 403);
  }
  for (const Origin of ['null', 'http://other.test', 'http://127.0.0.1:9']) {
    assert.equal(await statusOf(api('daemon.info', {}, { Origin })), 403);
  }
});

test('only the listed methods pass, and read-only refuses the changes', async () => {
  const reads = ['daemon.info', 'daemon.stats', 'queue.list', 'schedule.preview', 'timer.get',
    'timer.list', 'timer.runs'];
  const changes = ['queue.pause', 'queue.resume', 'timer.abort', 'timer.cancel', 'timer.pause',
    'timer.resume', 'timer.retry', 'timer.trigger'];
  const reader = await site.startWeb('--read-only');
  assert.notEqual(reader.token, web.token);
  for (const { name } of site.call('rpc.discover').methods) {
    assert.equal(await statusOf(api(name)) !== 403, [...reads, ...changes].includes(name), name);
    assert.equal(await statusOf(api(name, {}, {}, reader)) !== 403, reads.includes(name), name);
  }
  assert.equal(await reader.child.stop(), 0);
});

test('a body is one JSON object', async () => {
  const second = '{}}\n{"jsonrpc":"2.0","method":"timer.set","params":{"name":"x","after":99}';
  for (const body of ['', '[]', '{', '{}\0', second]) {
    assert.equal(await statusOf(api('timer.list', body)), 400);
  }
  assert.equal(await statusOf(api('timer.list', '{\n"limit":\r\n1}\n')), 200);
  assert.equal(await statusOf(api('timer.list', {}, { Expect: '100-continue' })), 200);
  assert.equal(await statusOf(api('timer.get', { name: 'x' })), 404);
  assert.equal(await statusOf(api('web.progress', { name: '*' })), 409);
  assert.equal(await statusOf(api('web.progress')), 409);
});

test('problems are those of check, and no variable\'s value is shown', async () => {
  const env = { KEY: 'hunter2' };
  const job = { after: 0, queue: 'run', max_age: '1ms', failure_queue: 'run-failures' };
  site.call('timer.set', { name: 'sound', ...job, payload: { argv: ['true'], env } });
  site.call('timer.set', { name: 'malformed', after: 0, queue: 'run', payload: { args: [], env } });
  site.call('timer.set', { name: 'orphan', follows: 'nothing', queue: 'mail' });
  site.ctl('advance', '1m');
  const { problems } = await resultOf(api('web.problems'));
  assert.ok(problems.length >= 4);
  assert.deepEqual(problems, site.tryTo('check', '--json').stdout.trim().split('\n')
    .map((line) => JSON.parse(line)));
  const { timers } = await resultOf(api('timer.list'));
  assert.match(timers.find(({ name }) => name.startsWith('timerd-failure/')).payload, /"KEY"/);
  assert.doesNotMatch(JSON.stringify(timers), /hunter2/);
  for (const { name } of timers) {
    assert.doesNotMatch((await api('timer.get', { name })).body, /hunter2/);
  }
});

test('it stops looking for problems once it has enough', async () => {
  assert.equal((await resultOf(api('web.problems'))).more, false);
  const socket = connect({ path: site.env.TIMERD_SOCKET });
  for (let i = 0; i < 1000; i++) {
    const params = { name: `many/${i}`, follows: 'nothing' };
    socket.write(`${JSON.stringify({ jsonrpc: '2.0', method: 'timer.set', params })}\n`);
  }
  await socket.end().gone;
  const { problems, more } = await resultOf(api('web.problems'));
  assert.ok(more && problems.length >= 200 && problems.length < 500, String(problems.length));
});

test('oversized and malformed requests are refused', async () => {
  assert.equal(await statusOf(api('timer.list', '', { 'Content-Length': 1e9 })), 413);
  assert.equal(await statusOf(request('GET /', { Cookie: 'x'.repeat(33000) })), 400);
  assert.equal(await statusOf(exchange('nonsense\r\n\r\n')), 400);
  assert.equal(await statusOf(request('DELETE /')), 501);
});

test('slow and surplus connections are closed, and lock nobody out', async () => {
  const descriptors = () => fs.readdirSync(`/proc/${web.child.pid}/fd`).length;
  const before = descriptors();
  const idle = [];
  for (let i = 0; i < 100; i++) {
    idle.push(connect());
    await once(idle[i], 'connect');
  }
  assert.equal(await statusOf(api('daemon.info')), 200);
  assert.ok(descriptors() - before <= 65);
  await Promise.all(idle.slice(0, 36).map(({ gone }) => gone));
  const slow = connect();
  slow.write('GET / HTTP/1.1\r\nX: ');
  const drip = setInterval(() => slow.write('x'), 200);
  await Promise.all([slow, ...idle].map(({ gone }) => gone));
  clearInterval(drip);
});

test('it listens only on loopback, or on a socket for its owner', async () => {
  for (const address of ['0.0.0.0:0', '[::]:0', '127.0.0.1:65536', '127.0.0.1', '']) {
    const { status, stderr } = site.tryTo('web', '--listen', address);
    assert.equal(status, 2, address);
    assert.match(stderr, /--listen/);
  }
  assert.match(site.tryTo('web', '--listen', web.url.host).stderr, /in use/);

  const file = path.join(site.folder, 'web.sock');
  const killed = await site.startWeb('--listen', file);
  assert.equal(site.tryTo('web', '--listen', file).status, 1);
  killed.child.kill('SIGKILL');
  await killed.child.ended;
  const local = { ...await site.startWeb('--listen', file), path: file };
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  assert.equal(await statusOf(api('daemon.info', {}, {}, local)), 200);
  assert.equal(await local.child.stop(), 0);
  assert.ok(!fs.existsSync(file));

  fs.writeFileSync(file, 'mine');
  assert.equal(site.tryTo('web', '--listen', file).status, 1);
  assert.equal(fs.readFileSync(file, 'utf8'), 'mine');
});

test('it outlasts the daemon', async () => {
  assert.equal(await statusOf(api('web.progress', { name: 'sound' })), 200);
  await site.daemon.stop();
  assert.equal(await statusOf(api('daemon.info')), 503);
  assert.equal(await statusOf(api('web.problems')), 503);
  await site.startDaemon('--fake-time', '2030-01-01T00:00:00Z');
  await until(async () => await statusOf(api('timer.get', { name: 'sound' })) === 200);
  assert.equal(await web.child.stop(), 0);
});

runTests(async () => {
  await site.startDaemon('--fake-time', '2030-01-01T00:00:00Z');
  web = await site.startWeb();
}, () => site.end());

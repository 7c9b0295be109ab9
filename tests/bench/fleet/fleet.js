// Three hosts of timerd-fleet on this machine. Clients always go through a standby.
'use strict';

const assert = require('node:assert');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { setImmediate, setTimeout: sleep } = require('node:timers/promises');

const { Connection } = require('./connection');
const { URI, Tap, dropSchema } = require('./database');

const HOSTS = 3;
const QUEUE = 'bench';

// Not under $TMPDIR, which may be too long for a socket's path.
const folder = fs.mkdtempSync('/tmp/timerd-bench-');
process.on('exit', () => fs.rmSync(folder, { recursive: true }));
let hostsStarted = 0;

function paramsOf({ number, dueMs }) {
  const name = `bench/${String(number).padStart(10, '0')}`;
  return `{"name":"${name}","at":${dueMs / 1000},"queue":"${QUEUE}"}`;
}

// Makes requests on a new connection. Gives their results, or null if that fails in any way.
async function tryCalls(host, ...requests) {
  let connection;
  try {
    connection = await Connection.open(host.socket);
    return await Promise.all(requests.map((request) => connection.call(...request)));
  } catch (error) {
    return null;
  } finally {
    if (connection) connection.close();
  }
}

class Fleet {
  constructor(program, { isTapped = false } = {}) {
    this.program = program;
    this.isTapped = isTapped;
    this.isDeferred = true; // a set in SQL takes effect some time after its commit
    this.hosts = []; // the active one is first
  }

  get taps() {
    return this.hosts.map((host) => host.tap);
  }

  async start() {
    while (this.hosts.length < HOSTS) await this.addHost();
    this.connection = await Connection.open(this.hosts[1].socket);
    const { fleet } = await this.connection.call('daemon.info');
    assert.strictEqual(fleet.active.pid, this.hosts[0].process.pid, 'another host is active');
  }

  async addHost() {
    const host = { socket: `${folder}/${++hostsStarted}.sock`, log: '' };
    host.tap = this.isTapped ? await Tap.open() : null;
    const command = [this.program, 'bench', '--socket', host.socket, '--max-memory', '1G'];
    host.process = spawn('setpriv', ['--pdeathsig', 'KILL', ...command], {
      env: { ...process.env, TIMERD_DATABASE: host.tap ? host.tap.uri : URI },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    host.process.stderr.on('data', (text) => (host.log += text));
    host.ended = once(host.process, 'close');
    this.hosts.push(host);
    while (!(await tryCalls(host, ['daemon.info']))) {
      assert(host.process.exitCode === null && !host.process.signalCode, host.log);
      await sleep(10);
    }
  }

  async removeHost(host) {
    this.hosts.splice(this.hosts.indexOf(host), 1);
    host.process.kill('SIGKILL');
    await host.ended;
    if (host.tap) host.tap.close();
  }

  async stop() {
    if (this.connection) this.connection.close();
    while (this.hosts.length > 0) await this.removeHost(this.hosts[this.hosts.length - 1]);
    await dropSchema('timerd_bench');
  }

  set(job) {
    return this.setMany([job]);
  }

  setMany(jobs) {
    return this.connection.callEach('timer.set', jobs.map(paramsOf));
  }

  queryToSet(job) {
    return { text: "SELECT timerd_bench.request('timer.set', $1)", values: [paramsOf(job)] };
  }

  async count() {
    return (await this.connection.call('daemon.stats')).timers;
  }

  // Calls `handle` with the number of each job, and acknowledges those of one read in one write.
  async work(heldJobs, handle) {
    const acks = [];
    const sendAcks = () => (this.lastAck = this.connection.callEach('job.ack', acks.splice(0)));
    this.connection.onNotification = (method, { name, job }) => {
      assert.strictEqual(method, 'job.assigned');
      handle(Number(name.slice('bench/'.length)));
      if (acks.push(JSON.stringify({ job })) === 1) process.nextTick(sendAcks);
    };
    await this.connection.call('job.take', { queue: QUEUE, prefetch: heldJobs });
  }

  // Replies come in order, so the last one confirms all.
  async awaitAcknowledgements() {
    await setImmediate();
    await this.lastAck;
  }

  // Waits until the standby gets a durable set confirmed by another host than the active one.
  async awaitTakeover() {
    const [old, standby] = this.hosts;
    const set = ['timer.set', JSON.parse(paramsOf({ number: 0, dueMs: Date.now() + 3600e3 }))];
    for (;;) {
      const results = await tryCalls(standby, set, ['daemon.info']);
      const active = results && results[1].fleet.active;
      if (active && active.pid !== old.process.pid) return active.pid;
      await sleep(1);
    }
  }

  // Replaces the host that was active with a new standby.
  async mend(activePid) {
    this.connection.close();
    await this.removeHost(this.hosts[0]);
    if (this.hosts[0].process.pid !== activePid) this.hosts.reverse();
    await this.start();
  }
}

module.exports = { Fleet };

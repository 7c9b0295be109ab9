// What is measured. Each trial gets a system that has just been started, and returns its figures.
'use strict';

const assert = require('node:assert');
const { performance } = require('node:perf_hooks');
const { setTimeout: sleep } = require('node:timers/promises');

const { connect } = require('./database');
const { median } = require('./report');

const BATCH = 5000; // two are under way at once
const HELD_JOBS = 1000;
const SQL_CLIENTS = 4;
const SQL_GAP_MS = 10; // so they commit 400 a second in all
const HOUR_MS = 3600e3;

const FAULTS = {
  kill: (host) => host.process.kill('SIGKILL'),
  stop: (host) => host.process.kill('SIGTERM'),
  freeze: (host) => host.process.kill('SIGSTOP'),
  cut: (host) => (host.tap.isCut = true),
};

async function secondsOf(action) {
  const start = performance.now();
  await action();
  return (performance.now() - start) / 1000;
}

async function fill(system, count, dueMsOf) {
  let next = 0;
  const lane = async () => {
    while (next < count) {
      const jobs = [];
      for (; next < count && jobs.length < BATCH; next++) {
        jobs.push({ number: next, dueMs: dueMsOf(next) });
      }
      await system.setMany(jobs);
    }
  };
  await Promise.all([lane(), lane()]);
}

function inAnHour() {
  return Date.now() + HOUR_MS;
}

async function expectCount(system, count) {
  assert.strictEqual(await system.count(), count, 'the wrong number of timers is stored');
}

// Starts the worker. `finished` is for when each job has come once, and been acknowledged.
async function startWork(system, count, handle = () => {}) {
  const seen = new Set();
  let noteLast;
  const last = new Promise((resolve) => (noteLast = resolve));
  await system.work(HELD_JOBS, (number) => {
    handle(number);
    assert(number >= 0 && number < count && !seen.has(number), `job ${number} was not expected`);
    if (seen.add(number).size === count) noteLast();
  });
  return { finished: last.then(() => system.awaitAcknowledgements()) };
}

async function pipelinedSets(system, count) {
  const seconds = await secondsOf(() => fill(system, count, inAnHour));
  await expectCount(system, count);
  return { rate: count / seconds };
}

async function singleSets(system, count) {
  const seconds = await secondsOf(async () => {
    for (let number = 0; number < count; number++) await system.set({ number, dueMs: inAnHour() });
  });
  await expectCount(system, count);
  return { rate: count / seconds };
}

// Each is a transaction of its own. The time runs until all have taken effect.
async function setsInSql(system, count) {
  const clients = await Promise.all(Array.from({ length: SQL_CLIENTS }, connect));
  let next = 0;
  const lane = async (client) => {
    while (next < count) {
      const query = system.queryToSet({ number: next++, dueMs: inAnHour() });
      await client.query({ name: 'set', ...query });
    }
  };
  const seconds = await secondsOf(async () => {
    await Promise.all(clients.map(lane));
    while (system.isDeferred && (await system.count()) < count) await sleep(1);
  });
  await Promise.all(clients.map((client) => client.end()));
  await expectCount(system, count);
  return { rate: count / seconds };
}

// From the commit of a job that is due at once until its worker has it. Each is set a while after
// the last has come, which `gapMsOf` gives for the share that is done.
async function delayOfSql(system, count, gapMsOf) {
  const client = await connect();
  const delays = [];
  let noteArrival;
  const { finished } = await startWork(system, count, () => noteArrival(performance.now()));
  for (let number = 0; number < count; number++) {
    await sleep(gapMsOf(number / count));
    const arrivalMs = new Promise((resolve) => (noteArrival = resolve));
    await client.query(system.queryToSet({ number, dueMs: Date.now() }));
    const committedMs = performance.now();
    delays.push(Math.max((await arrivalMs) - committedMs, 0) / 1000);
  }
  await finished;
  await client.end();
  return { p50: median(delays) };
}

// One client commits rows of its own, while others each commit `queryOf(number)` at a steady pace.
async function commitsBeside([own, ...others], count, queryOf) {
  let next = 0;
  const seconds = [];
  const lane = async (client) => {
    while (next < count) await Promise.all([client.query(queryOf(next++)), sleep(SQL_GAP_MS)]);
  };
  const lanes = others.map(lane);
  while (next < count) {
    seconds.push(await secondsOf(() => own.query("INSERT INTO app.orders VALUES (DEFAULT, 'x')")));
    await sleep(1);
  }
  await Promise.all(lanes);
  return median(seconds);
}

// Any commit costs its neighbours something, so sets are compared with as many plain inserts.
async function otherCommits(system, count) {
  const clients = await Promise.all(Array.from({ length: 1 + SQL_CLIENTS }, connect));
  await clients[0].query(
    'CREATE SCHEMA app; CREATE TABLE app.orders (id bigserial PRIMARY KEY, item text)');
  const insert = (item) => ({ text: 'INSERT INTO app.orders (item) VALUES ($1)', values: [item] });
  const plain = await commitsBeside(clients, count, insert);
  const beside = await commitsBeside(clients, count, (number) =>
    system.queryToSet({ number, dueMs: inAnHour() }));
  while ((await system.count()) < count) await sleep(1);
  await clients[0].query('DROP SCHEMA app CASCADE');
  await Promise.all(clients.map((client) => client.end()));
  return { beside, multiple: beside / plain };
}

async function jobs(system, count) {
  await fill(system, count, () => Date.now() - 1000);
  await expectCount(system, count);
  const seconds = await secondsOf(async () => (await startWork(system, count)).finished);
  await expectCount(system, 0);
  return { rate: count / seconds };
}

// The wall clock has only whole milliseconds here, so a finer clock is set at its next tick. The
// best of several tries is taken, since being descheduled sets it behind.
function fineWallClock() {
  let offset = -Infinity;
  for (let tries = 0; tries < 10; tries++) {
    const tick = Date.now() + 1;
    while (Date.now() < tick);
    offset = Math.max(offset, tick - performance.now());
  }
  return () => offset + performance.now();
}

async function lateness(system, count) {
  const wallMs = fineWallClock();
  const late = [];
  let firstMs = 0;
  const dueMsOf = (number) => firstMs + 3 * number;
  const { finished } = await startWork(system, count, (number) => {
    late.push((wallMs() - dueMsOf(number)) / 1000);
  });
  firstMs = Date.now() + 1000;
  await fill(system, count, dueMsOf);
  assert(Date.now() < firstMs, 'the jobs were due before they had all been set');
  await finished;
  late.sort((a, b) => a - b);
  const percentile = (share) => late[Math.ceil(share * count) - 1];
  return { p50: percentile(0.5), p99: percentile(0.99), early: late.filter((s) => s < 0).length };
}

// The queries a second of the host that makes the most.
async function idle(system, seconds) {
  await fill(system, 1000, inAnHour);
  await startWork(system, 1000);
  await sleep(500);
  for (const tap of system.taps) tap.queries = 0;
  const watched = await secondsOf(() => sleep(1000 * seconds));
  return { queries: Math.max(...system.taps.map((tap) => tap.queries)) / watched };
}

// Gives the figures of every round, since one fleet serves for all.
async function takeovers(fleet, count, faults, rounds) {
  await fill(fleet, count, inAnHour);
  const all = [];
  for (let round = 0; round < rounds; round++) {
    const figures = {};
    for (const fault of faults) {
      // The rounds strike at different points between two heartbeats, which are 440 ms apart.
      await sleep(100 + (440 * round) / rounds);
      let activePid;
      figures[fault] = await secondsOf(async () => {
        FAULTS[fault](fleet.hosts[0]);
        activePid = await fleet.awaitTakeover();
      });
      await fleet.mend(activePid);
      await expectCount(fleet, count);
    }
    all.push(figures);
  }
  return all;
}

module.exports = {
  delayOfSql, idle, jobs, lateness, otherCommits, pipelinedSets, setsInSql, singleSets, takeovers,
};

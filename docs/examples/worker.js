#!/usr/bin/env node
// worker.js QUEUE: a timerd worker to copy. Put your own work in `handle`.
'use strict';

const net = require('node:net');
const { performance } = require('node:perf_hooks');
const { setTimeout: sleep } = require('node:timers/promises');

const SOCKET = process.env.TIMERD_SOCKET || '/run/timerd/timerd.sock';
const QUEUE = process.argv[2];
const JOBS_AT_ONCE = 4;
const LONGEST_DELAY = 2 ** 31 - 1; // Node turns a longer one into 1 ms

// Fails the job for good. After any other error it is tried again.
class GiveUp extends Error {}

// Does one job, and may see it twice. `signal` is aborted when it should stop.
async function handle(job, signal) {
  const { payload = {} } = job;
  if (typeof payload !== 'object') throw new GiveUp('the payload is not an object');
  const { seconds = 0, text = '' } = payload;
  await sleep(seconds * 1000, null, { signal });
  return { characters: [...text].length };
}

let socket = null;
let complaint = '';
let carried = new Set(); // the attempts that an earlier connection was given
const attempts = new Map();
const reports = new Map(); // the outcomes not yet confirmed

// Waits for no reply: the id says what each is about.
function send(method, params) {
  const request = { jsonrpc: '2.0', id: `${method} ${params.job || ''}`, method, params };
  if (socket && socket.writable) socket.write(`${JSON.stringify(request)}\n`);
}

function take() {
  send('job.take', { queue: QUEUE, prefetch: Math.max(JOBS_AT_ONCE - carried.size, 0) });
}

// Keeps the lease alive until the work ends, and then reports.
async function tend(job) {
  const attempt = { work: new AbortController(), renewedAt: performance.now() };
  const lease = job.lease * 1000;
  attempts.set(job.job, attempt);
  console.error('started %s', job.name);
  const toucher = setInterval(() => {
    // Once the lease has run out, another worker may have the job.
    if (performance.now() - attempt.renewedAt >= lease) attempt.work.abort();
    send('job.touch', { job: job.job });
  }, Math.min(lease / 3, LONGEST_DELAY));

  let method = 'job.ack';
  let result;
  try {
    result = await handle(job, attempt.work.signal);
    JSON.stringify(result);
  } catch (error) {
    // Work that was stopped is reported too: `timerctl kill` waits for an answer.
    method = error instanceof GiveUp ? 'job.fail' : 'job.retry';
    result = attempt.work.signal.aborted ? 'stopped' : [...String(error)].slice(0, 1000).join('');
  }
  console.error('ended %s: %s %j', job.name, method, result);
  clearInterval(toucher);
  attempts.delete(job.job);
  reports.set(job.job, { method, result });
  send(method, { job: job.job, result });
  if (carried.delete(job.job)) take();
}

function hearReply({ id, result, error }) {
  const [method, key] = String(id).split(/ (.*)/);
  const attempt = attempts.get(key);
  // A fleet without its database refuses and hangs up, so a later connection reports again.
  const isPutOff = error && error.data.kind === 'store_unavailable';
  if (method !== 'job.touch' && !isPutOff) reports.delete(key);
  if (error && !key) socket.destroy(new Error(error.message));
  else if (error) console.error('%s: %s', method, error.message);
  else if (attempt && result.count) attempt.renewedAt = performance.now();
  else if (attempt) attempt.work.abort();
}

function hear(message) {
  const { method, params } = message;
  if ('id' in message) {
    hearReply(message);
  } else if (method === 'job.assigned') {
    tend(params);
  } else if (method === 'job.revoked' && attempts.has(params.job)) {
    if (['aborted', 'lease_expired'].includes(params.reason)) attempts.get(params.job).work.abort();
  }
}

function connect() {
  let cause = 'timerd closed the connection';
  let unfinished = ''; // a line can come in many pieces
  const connection = net.createConnection({ path: SOCKET }).setEncoding('utf8');
  connection.on('connect', () => {
    socket = connection;
    // A job's string outlasts the connection, and reporting on it twice does no harm.
    for (const [job, { method, result }] of reports) send(method, { job, result });
    carried = new Set(attempts.keys());
    for (const job of carried) send('job.touch', { job });
    take();
  });
  connection.on('data', (piece) => {
    const lines = (unfinished + piece).split('\n');
    unfinished = lines.pop();
    for (const line of lines) hear(JSON.parse(line));
  });
  connection.on('error', (error) => {
    cause = error.message;
  });
  connection.on('close', () => {
    if (cause !== complaint) console.error('%s: %s; trying again', SOCKET, cause);
    complaint = cause;
    setTimeout(connect, 250);
  });
}

if (process.argv.length !== 3) {
  console.error('usage: worker.js QUEUE');
  process.exit(1);
}
connect();

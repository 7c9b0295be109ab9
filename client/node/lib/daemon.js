'use strict';
// A private daemon on fake time, for an application's own tests.

const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs/promises');
const os = require('os');
const path = require('path');
const { performance } = require('perf_hooks');
const { setTimeout: sleep } = require('timers/promises');

const { connect } = require('./client');
const { TimerdError } = require('./errors');
const { Link, targetOf } = require('./link');

const USUAL_START = '2030-01-01T00:00:00Z';
const PATIENCE = 30;
const ANSWER_PATIENCE = 5;

/** @type {typeof import('../testing').startDaemon} */
async function startDaemon({ start = USUAL_START } = {}) {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'timerd-'));
  const socket = path.join(folder, 'socket');
  const child = spawn(process.env.TIMERD_PROGRAM || 'timerd', [
    '--fake-time', typeof start === 'string' ? start : start.toISOString(),
    '--socket', socket, '--state-dir', folder, '--log-level', 'warning',
  ], { stdio: ['ignore', 'ignore', 'inherit'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const gone = new AbortController();
  const ended = once(child, 'close').then(() => 'see what it printed', (error) => error.message)
    .finally(() => gone.abort());
  const end = async () => {
    process.off('exit', kill);
    kill();
    await ended;
    await fs.rm(folder, { recursive: true });
  };

  try {
    const deadline = performance.now() + PATIENCE * 1000;
    (await Link.openBy(deadline, targetOf({ socket }), undefined, gone.signal)).close();
  } catch (error) {
    await end();
    throw new TimerdError('unreachable', `timerd did not start: ${await ended}`);
  }
  const timers = await connect({ socket, timeout: 2 * PATIENCE });
  return {
    socket,
    timers,
    async advance(time) {
      const { fired } = await timers.daemonAdvance(typeof time === 'object' ? time : { by: time });
      // The daemon waits for answers only before it moves on, and so not at the last instant.
      const deadline = performance.now() + ANSWER_PATIENCE * 1000;
      while (performance.now() < deadline &&
        (await timers.queueList()).queues.some((queue) => queue.assigned > 0)) await sleep(1);
      return fired;
    },
    async close() {
      await timers.close();
      await end();
    },
  };
}

module.exports = { startDaemon };

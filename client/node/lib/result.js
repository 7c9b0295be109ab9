'use strict';
// Waits for the result of a job.

const { JobFailed, TimerdError, isKind } = require('./errors');

/**
 * @typedef {import('../index').Timer} Timer
 * @typedef {import('../index').ClientBase} Client
 */

/**
 * @param {string} name
 * @param {{ok: boolean, failure?: string, result?: unknown}} run
 */
function resultOf(name, run) {
  if (!run.ok) throw new JobFailed(name, run.failure ?? 'failed', run.result);
  return run.result ?? null;
}

/**
 * For a timer whose job has ended.
 * @param {Timer} timer
 * @param {number} seq
 */
function resultIn(timer, seq) {
  if (timer.last_skip && timer.last_skip.seq >= seq)
    throw new JobFailed(timer.name, timer.last_skip.reason);
  if (!timer.last_run) throw new JobFailed(timer.name, 'expired');
  return resultOf(timer.name, timer.last_run);
}

/**
 * @param {Client} client
 * @param {string} name
 * @param {number} id
 * @returns {Promise<Timer>}
 */
function lookAgain(client, name, id) {
  return client.call('timer.get', { name, id }).catch((error) => {
    throw !isKind(error, 'not_found') ? error : new TimerdError('outcome_unknown',
      `${JSON.stringify(name)} ended while the connection was lost; give it a retain, so that ` +
      'its result is kept');
  });
}

/**
 * Subscribes first, so that nothing is missed. `begin` gives the id of a new timer, or nothing for
 * one that was there already.
 * @param {Client} client
 * @param {string} name
 * @param {import('../index').WaitOptions} options
 * @param {() => Promise<number | undefined>} begin
 */
async function awaitResult(client, name, { timeout, signal }, begin) {
  if (!(timeout > 0)) throw new TypeError('timeout must be a number of seconds');
  const events = await client.subscribe(name, { changes: true, runs: true, signal });
  const alarm = setTimeout(() => events.close(), Math.min(timeout * 1000, 2 ** 31 - 1));
  try {
    let id = await begin();
    let seq = 1;
    if (id === undefined) {
      /** @type {Timer} */
      const timer = await client.call('timer.get', { name });
      if (timer.state === 'done' || timer.state === 'failed') return resultIn(timer, timer.seq);
      id = timer.id;
      seq = timer.job?.seq ?? timer.seq + 1;
    }
    for await (const event of events) {
      if (event.method === 'events.dropped') {
        const timer = await lookAgain(client, name, id);
        if (timer.seq >= seq && (!timer.job || timer.job.seq > seq)) return resultIn(timer, seq);
      } else if (event.method === 'timer.changed') {
        const hasEnded = event.id === id && ['cancelled', 'expired'].includes(event.change);
        if (hasEnded || (event.change === 'replaced' && event.id > id))
          throw new JobFailed(name, event.change);
      } else if (event.method === 'job.skipped' && event.id === id && event.seq >= seq) {
        throw new JobFailed(name, event.reason);
      } else if (event.method === 'job.ended' && event.id === id && event.seq >= seq) {
        if (event.final) return resultOf(name, event);
      }
    }
    throw signal?.aborted ? signal.reason
      : new TimerdError('timeout', 'the job did not end in time; it goes on');
  } finally {
    clearTimeout(alarm);
    events.close();
  }
}

module.exports = { awaitResult };
